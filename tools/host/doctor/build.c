// SPDX-License-Identifier: GPL-2.0
/* Checks of what is needed to build the module, and of DKMS's last build. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "host/doctor/checks.h"
#include "host/kernel/kconfig.h"

#define DKMS_TREE "/var/lib/dkms/sonde"

/* The newest version that DKMS has the sources of, or NULL. */
static const char *dkms_version(struct host *host)
{
	const char *newest = NULL;
	glob_t all = {};

	glob(DKMS_TREE "/[0-9]*/source", 0, NULL, &all);
	for (size_t i = 0; i < all.gl_pathc; i++) {
		char *rest = all.gl_pathv[i] + strlen(DKMS_TREE "/");
		const char *version = strsep(&rest, "/");

		if (!newest || strverscmp(version, newest) > 0)
			newest = arena_strdup(&host->arena, version);
	}
	globfree(&all);
	return newest;
}

static bool has_module(const struct host *host)
{
	return host->file.path || host->is_loaded;
}

static bool is_prebuilt(struct host *host)
{
	return has_module(host) && !dkms_version(host);
}

/* If there is a module already, a problem affects only the next build. */
static enum verdict severity(const struct host *host)
{
	return has_module(host) ? VERDICT_WARNING : VERDICT_FAILURE;
}

static struct finding not_needed(struct host *host)
{
	return found_skipped(host, "not needed: the module is already built");
}

static const char *in_headers(struct host *host, const char *name)
{
	return host_printf(host, "/lib/modules/%s/build%s",
			   host->system.release, name);
}

struct finding check_headers(struct host *host)
{
	static const char *const parts[] = { "/Makefile", "/Module.symvers",
					     "/include/generated/autoconf.h",
					     "/scripts/mod/modpost" };
	const char *release = host->system.release;
	const char *folder = in_headers(host, "");
	const char *install = host_printf(
		host, "install the package linux-headers-%s", release);

	if (is_prebuilt(host))
		return not_needed(host);
	if (access(folder, F_OK))
		return found(
			host, severity(host),
			host_printf(host, "%s, or a prebuilt module", install),
			"the headers of Linux %s are not installed", release);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (access(in_headers(host, parts[i]), F_OK))
			return found(host, severity(host),
				     host_printf(host, "%s again", install),
				     "the kernel's headers lack %s%s", folder,
				     parts[i]);
	return found_ok(host, "%s", folder);
}

/* Returns NULL if the command succeeds, or else its first line of output. */
static const char *try_command(struct host *host, const char *const argv[])
{
	posix_spawn_file_actions_t actions;
	int ends[2], status = 0, error;
	const char *line;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return strerror(errno);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	error = posix_spawnp(&pid, argv[0], &actions, NULL, (char **)argv,
			     environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	line = host_line(host, host_printf(host, "/proc/self/fd/%d", ends[0]));
	close(ends[0]);
	if (error)
		return error == ENOENT ? "it is not installed" :
					 strerror(error);
	waitpid(pid, &status, 0);
	if (!status)
		return NULL;
	return line && *line ? line : "it fails without any output";
}

/* Debian's headers require exactly the compiler that built the kernel. */
static const char *kernel_compiler(struct host *host)
{
	const char *config =
		kconfig_read(&host->arena, in_headers(host, "/.config"));
	const char *text;

	if (!config)
		return "gcc";
	text = kconfig_value(&host->arena, config, "CC_VERSION_TEXT");
	if (text && !access(in_headers(host, "/.kernelvariables"), F_OK))
		return arena_strndup(&host->arena, text, strcspn(text, " "));
	return kconfig_value(&host->arena, config, "CC_IS_CLANG") ? "clang" :
								    "gcc";
}

struct finding check_compiler(struct host *host)
{
	const char *compiler, *program, *problem;

	if (is_prebuilt(host))
		return not_needed(host);
	program = compiler = kernel_compiler(host);
	problem = try_command(host, (const char *[]){ compiler, "-pipe", "-c",
						      "-xc", "/dev/null", "-o",
						      "/dev/null", NULL });
	if (!problem) {
		program = "make";
		problem = try_command(
			host, (const char *[]){ "make", "--version", NULL });
	}
	if (!problem)
		return found_ok(host, "%s and make work", compiler);
	return found(host, severity(host),
		     host_printf(host, "install or repair the package %s",
				 strstr(program, "gcc") ?: program),
		     "the module is built with %s, which does not work: %s",
		     program, problem);
}

/* Why a build failed: our own message if there is one, or the first error. */
static const char *cause_in_log(struct host *host, const char *log)
{
	static const char *const marks[] = { "\nsonde: ", "error: ",  "ERROR: ",
					     "not found", "No such ", "***" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		const char *at = strstr(log, marks[i]);

		if (!at)
			continue;
		if (*at == '\n')
			at += strlen(marks[i]);
		else
			while (at > log && at[-1] != '\n')
				at--;
		return arena_strndup(&host->arena, at, strcspn(at, "\n"));
	}
	return "the log ends without an error message";
}

/* DKMS leaves build/make.log behind only when a build fails. */
static struct finding check_dkms_log(struct host *host, const char *version)
{
	const char *path =
		host_printf(host, DKMS_TREE "/%s/build/make.log", version);
	const char *log = file_read(&host->arena, path);
	const char *at = log ? strstr(log, " for kernel ") : NULL;
	char release[sizeof(host->system.release)];

	if (!at || sscanf(at, " for kernel %64s", release) != 1)
		return (struct finding){};
	return found(
		host,
		strcmp(release, host->system.release) ? VERDICT_WARNING :
							severity(host),
		host_printf(
			host,
			"fix that error, and run 'dkms install sonde/%s -k %s'\n%s has the full log",
			version, release, path),
		"DKMS failed to build sonde %s for Linux %s: %s", version,
		release, cause_in_log(host, log));
}

struct finding check_dkms(struct host *host)
{
	const char *version = dkms_version(host), *link;
	const struct utsname *system = &host->system;
	struct finding failure;
	bool installed;

	if (is_prebuilt(host))
		return not_needed(host);
	if (!version)
		return found_skipped(host,
				     "DKMS does not have sonde's sources");
	link = host_printf(host, DKMS_TREE "/kernel-%s-%s", system->release,
			   system->machine);
	installed =
		!access(link, F_OK) &&
		!access(host_printf(host, DKMS_TREE "/%s/%s/%s/module", version,
				    system->release, system->machine),
			F_OK);
	failure = check_dkms_log(host, version);
	if (failure.text && (installed || failure.verdict == severity(host)))
		return failure;
	if (installed && host->file.path)
		return found_ok(host, "sonde %s is installed for this kernel",
				version);
	return found(host, severity(host),
		     host_printf(host, "run 'dkms install%s sonde/%s -k %s'",
				 installed ? " --force" : "", version,
				 system->release),
		     "DKMS has %s sonde %s for Linux %s",
		     installed ? "lost the file of" : "not installed", version,
		     system->release);
}
