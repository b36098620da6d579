// SPDX-License-Identifier: GPL-2.0
/* Opens /dev/sonde, loads the module if need be, and explains a failure. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "session/session.h"
#include "session/version.h"

#define DEVICE_WAIT_MS 2000

/* Causes come before their effects. Each list ends with NULL. */
static check_fn *const open_checks[] = { check_user, check_device, NULL };
static check_fn *const load_checks[] = {
	check_user,    check_loading, check_signature,
	check_options, check_file,    NULL,
};
static check_fn *const build_checks[] = {
	check_config, check_headers, check_compiler, check_dkms, NULL,
};

/* Prints each line as a hint, or with @from_log as the kernel's words. */
static void print_lines(struct diag *diag, const char *lines, bool from_log)
{
	while (lines && *lines) {
		int length = (int)strcspn(lines, "\n");

		if (from_log)
			diag_note(diag, NOWHERE, "the kernel says: %.*s",
				  length, lines);
		else
			diag_hint(diag, "%.*s", length, lines);
		lines += length + !!lines[length];
	}
}

static struct finding first_failure(struct host *host, check_fn *const *checks)
{
	for (; *checks; checks++) {
		struct finding finding = (*checks)(host);

		if (finding.verdict == VERDICT_FAILURE)
			return finding;
	}
	return (struct finding){};
}

static void explain_load(struct diag *diag, struct host *host)
{
	struct finding cause = first_failure(host, load_checks), deeper = {};

	diag_error(diag, NOWHERE, "cannot load the module: %s",
		   cause.text ?: strerror(host->load_error));
	if (!cause.text)
		print_lines(diag, host->load_log, true);
	if (!host->file.path && !in_container() &&
	    check_user(host).verdict == VERDICT_OK)
		deeper = first_failure(host, build_checks);
	if (deeper.text)
		diag_note(diag, NOWHERE, "%s", deeper.text);
	print_lines(diag, deeper.hint ?: cause.hint, false);
	if (!cause.text || !host->file.path)
		diag_hint(diag, "'sonde doctor' checks the whole host");
}

static int load(struct diag *diag, const char *home)
{
	struct finding options;
	struct host host;
	int error = 0;

	host_inspect(&host, home);
	if (!host.is_loaded) {
		error = host_load(&host);
		options = check_options(&host);
		if (error) {
			explain_load(diag, &host);
		} else if (options.hint && !host.file.install_command) {
			diag_warning(diag, NOWHERE, "%s", options.text);
			diag_hint(diag, "%s", options.hint);
		}
	}
	host_free(&host);
	return error;
}

static void explain_open(struct diag *diag, const char *home, int error)
{
	struct finding cause;
	struct host host;

	host_inspect(&host, home);
	cause = first_failure(&host, open_checks);
	if (cause.text)
		diag_fail(diag, NULL, "%s", cause.text);
	else
		diag_fail(diag, NULL, "cannot open " DEVICE ": %s",
			  strerror(error));
	print_lines(diag, cause.hint, false);
	host_free(&host);
}

static bool is_missing(int fd)
{
	return fd < 0 && (errno == ENOENT || errno == ENODEV || errno == ENXIO);
}

/* Someone else may be half way through loading the module. */
static int await_device(void)
{
	for (int ms = 0;; ms += 10) {
		int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

		if (!is_missing(fd) || ms >= DEVICE_WAIT_MS)
			return fd;
		usleep(10000);
	}
}

int session_open(struct session *session, struct diag *diag, const char *home)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC), error;

	if (is_missing(fd) && load(diag, home))
		return -ENODEV;
	if (fd < 0)
		fd = await_device();
	if (fd < 0) {
		explain_open(diag, home, errno);
		return -ENODEV;
	}
	*session = (struct session){ .fd = fd, .home = home };
	if (!TEMP_FAILURE_RETRY(ioctl(fd, SONDE_IOC_INFO, &session->info)))
		return version_check(diag, home, &session->info);
	error = errno;
	diag_fail(diag, NULL, DEVICE " does not answer: %s", strerror(error));
	return -error;
}
