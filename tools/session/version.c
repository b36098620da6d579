// SPDX-License-Identifier: GPL-2.0
/* Compares the versions of the tool and the module, and says what to upgrade. */
#include "session/version.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *version_of(struct host *host, const struct sonde_info *info)
{
	return host_printf(host, "%.*s", (int)sizeof(info->version),
			   info->version);
}

/* The upgrade may have been done, and be waiting for the old module to go. */
static const char *hint_module(struct host *host)
{
	const char *installed = host->file.build.version;

	if (host_is_stale(host) && strverscmp(installed, SONDE_VERSION) >= 0)
		return host_printf(host, "module %s is installed already; %s",
				   installed, reload_hint(host));
	return "upgrade the module to " SONDE_VERSION
	       " (the package sonde-dkms, or 'make install')"
	       "; when no session runs, 'rmmod sonde' makes way for it";
}

static struct finding mismatch(struct host *host, const struct sonde_info *info)
{
	const char *module = version_of(host, info);

	if (info->abi > SONDE_ABI)
		return found_failure(
			host,
			host_printf(
				host,
				"upgrade the tool to %s (the package sonde, or 'make install')",
				module),
			"this tool (%s) is too old for the loaded module (%s)",
			SONDE_VERSION, module);
	return found_failure(
		host, hint_module(host),
		"the loaded module (%s) is too old for this tool (%s)", module,
		SONDE_VERSION);
}

/* The descriptor that asked the module its version is no session to wait for. */
static void inspect_while_open(struct host *host, const char *home)
{
	host_inspect(host, home);
	host->users -= !!host->users;
}

int version_check(struct diag *diag, const char *home,
		  const struct sonde_info *info)
{
	struct finding finding;
	struct host host;

	if (info->abi == SONDE_ABI)
		return 0;
	inspect_while_open(&host, home);
	finding = mismatch(&host, info);
	diag_fail(diag, finding.hint, "%s", finding.text);
	host_free(&host);
	return -EPROTO;
}

void version_explain(struct diag *diag, const char *home,
		     const struct sonde_info *info, int error)
{
	const char *module;
	struct host host;

	if (error != EINVAL && error != E2BIG && error != ENOTTY)
		return;
	inspect_while_open(&host, home);
	module = version_of(&host, info);
	if (strverscmp(module, SONDE_VERSION) < 0) {
		diag_note(
			diag, NOWHERE,
			"the loaded module (%s) is older than this tool (%s), and may lack what is needed here",
			module, SONDE_VERSION);
		diag_hint(diag, "%s", hint_module(&host));
	} else if (!strcmp(module, SONDE_VERSION) && host_is_stale(&host)) {
		struct finding stale = check_loaded(&host);

		diag_note(diag, NOWHERE, "%s", stale.text);
		diag_hint(diag, "%s", stale.hint);
	}
	host_free(&host);
}

/* Leaves @info alone unless the module is loaded, and open to us. */
static void ask_module(struct host *host, struct sonde_info *info)
{
	int fd;

	if (!host->is_loaded || check_device(host).verdict == VERDICT_FAILURE)
		return;
	fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		ioctl(fd, SONDE_IOC_INFO, info);
		close(fd);
	}
}

struct finding check_versions(struct host *host)
{
	const char *module = host->loaded.version ?: host->file.build.version;
	struct sonde_info info = {};
	int order;

	if (!module)
		return found_skipped(host, "the tool is " SONDE_VERSION);
	ask_module(host, &info);
	if (*info.version && info.abi != SONDE_ABI)
		return mismatch(host, &info);
	order = strverscmp(module, SONDE_VERSION);
	if (order < 0)
		return found_warning(
			host, hint_module(host),
			"the module (%s) is older than the tool (%s), so some scripts may be refused",
			module, SONDE_VERSION);
	if (order > 0)
		return found(host, *info.version ? VERDICT_OK : VERDICT_SKIPPED,
			     NULL,
			     "the module (%s) is newer than the tool (%s)",
			     module, SONDE_VERSION);
	return found_ok(host, "tool and module are both " SONDE_VERSION);
}
