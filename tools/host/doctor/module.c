// SPDX-License-Identifier: GPL-2.0
/* Checks of the module's file, its options, and the module that is loaded. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "host/doctor/checks.h"

#define FIX_OPTIONS                                                            \
	"correct the line 'options sonde' in /etc/modprobe.d; sonde(8) lists " \
	"the parameters"
#define GET_MODULE                                                     \
	"install the package sonde-dkms or a prebuilt module, or run " \
	"'make install' in sonde's source"

struct finding check_file(struct host *host)
{
	const struct module_file *file = &host->file;
	const char *release = host->system.release;

	if (!file->path && in_container() && host->is_loaded)
		return found_skipped(
			host,
			"not checked in a container; the host has loaded it");
	if (!file->path && in_container())
		return found_failure(
			host,
			"run 'modprobe sonde' on the host, and pass " DEVICE
			" in",
			"this container has no sonde module for Linux %s",
			release);
	if (!file->path)
		return found_load_failure(
			host, GET_MODULE,
			"there is no sonde module for Linux %s", release);
	if (access(file->path, R_OK))
		return found_skipped(host, "cannot read %s: %s", file->path,
				     strerror(errno));
	if (!file->build.version || !file->release)
		return found_load_failure(
			host, "build or install it again",
			"%s is damaged, or is not sonde's module", file->path);
	/* With symbol versions, a similar kernel may still load it. */
	if (strcmp(file->release, release) != 0)
		return found(host,
			     host->load_error ? VERDICT_FAILURE :
						VERDICT_WARNING,
			     "build or install the one for this kernel",
			     "%s was built for Linux %s, and this is %s",
			     file->path, file->release, release);
	return found_ok(host, "version %s, %s", file->build.version,
			file->path);
}

/* Only the module knows the valid ranges, so look for its error in the log. */
static const char *logged_error(struct host *host, const char *log,
				const char *name, const char *value)
{
	const char *line =
		strstr(log, host_printf(host, "sonde: %s is %s,", name, value));
	const char *invalid = strstr(
		log, host_printf(host, "sonde: `%s' invalid for parameter `%s'",
				 value, name));

	/* Prefer the module's own message, which says more than the kernel's. */
	if (!line && invalid)
		line = strstr(log, host_printf(host, "sonde: %s must ", name)) ?:
			       invalid;
	if (!line)
		return NULL;
	line += strlen("sonde: ");
	return arena_strndup(&host->arena, line, strcspn(line, "\n"));
}

static bool is_parameter(struct host *host, const char *name)
{
	/* The kernel takes these for any module. */
	if (!strcmp(name, "dyndbg") || !strcmp(name, "async_probe"))
		return true;
	return strstr(host->file.parameters, host_printf(host, " %s ", name));
}

struct finding check_options(struct host *host)
{
	const struct module_file *file = &host->file;
	const char *log, *unknown = NULL;
	char *rest;

	if (file->install_command)
		return found(
			host,
			host->load_error ? VERDICT_FAILURE : VERDICT_WARNING,
			"remove the line 'install sonde' from /etc/modprobe.d",
			"modprobe.d runs '%s' instead of loading the module",
			file->install_command);
	if (!file->options)
		return found_ok(host, "modprobe.d sets none");
	log = host->load_log ?: host_log(host);
	rest = arena_strdup(&host->arena, file->options);
	while (rest) {
		char *value = strsep(&rest, " \t"), *name = strsep(&value, "=");
		const char *error;

		for (char *dash = name; (dash = strchr(dash, '-'));)
			*dash = '_';
		error = logged_error(host, log, name, value ?: "");
		if (error)
			return found_load_failure(
				host, FIX_OPTIONS,
				"the module rejects its options: %s", error);
		if (*name && file->build.version && !is_parameter(host, name))
			unknown = name;
	}
	if (unknown)
		return found_warning(
			host, FIX_OPTIONS,
			"the module has no parameter '%s', and the kernel ignores it",
			unknown);
	return found_ok(host, "%s", file->options);
}

const char *reload_hint(struct host *host)
{
	return host_printf(
		host,
		"%srun 'rmmod sonde' as root, and the next session loads %s",
		host->users ?
			"running sessions keep the loaded module in place; once they have ended ('sonde status' lists them), " :
			"",
		host->file.path);
}

struct finding check_loaded(struct host *host)
{
	const char *loaded = host->loaded.version ?: "unknown";
	const char *on_disk = host->file.build.version;

	if (!host->is_loaded)
		return found_skipped(host,
				     "not yet; root's first session loads it");
	if (!host_is_stale(host))
		return found_ok(host, "version %s", loaded);
	if (!strcmp(loaded, on_disk))
		return found_warning(
			host, reload_hint(host),
			"the loaded module and the installed one are different builds of %s",
			loaded);
	return found_warning(host, reload_hint(host),
			     "module %s is loaded, but %s is installed", loaded,
			     on_disk);
}
