/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks of what sonde needs from a host. 'sonde doctor' shows them all, and a
 * session that cannot load or open the module reports the first failure as the
 * cause. No check changes anything, or needs root.
 */
#ifndef SONDE_HOST_DOCTOR_CHECKS_H
#define SONDE_HOST_DOCTOR_CHECKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/utsname.h>

#include "base/arena.h"
#include "host/process/procfs.h"

#define DEVICE "/dev/sonde"
#define MODULE_SYSFS "/sys/module/sonde"

/* What is not known is NULL. */
struct module_build {
	const char *version;
	const char *checksum; /* of its sources */
};

struct module_file {
	struct kmod_module *handle;
	const char *path; /* NULL if there is none */
	bool beside_tool; /* rather than installed */
	struct module_build build;
	const char *release; /* of the kernel that it was built for */
	const char *signer; /* NULL if it is unsigned */
	const char *parameters; /* their names, each between two spaces */
	const char *options; /* from modprobe.d and the kernel's command line */
	const char *install_command; /* from an "install" line of modprobe.d */
};

/* The state of the module on this host: on disk, in the kernel and in its log. */
struct host {
	struct arena arena;
	struct kmod_ctx *kmod;
	struct utsname system;
	struct module_file file;
	bool is_loaded;
	struct module_build loaded;
	uint32_t users; /* of the loaded module */
	/* After host_load() has failed: */
	int load_error;
	const char *load_log; /* what the kernel said meanwhile, by lines */
};

/* The file is @home/RELEASE/sonde.ko, or else the installed one. */
void host_inspect(struct host *host, const char *home);
void host_free(struct host *host);

/* Loads the module. Returns 0 or an errno. */
int host_load(struct host *host);

/* A file's first line, or NULL. */
char *host_line(struct host *host, const char *path);
/* The lines of the kernel's log about the module, if we may read them. */
const char *host_log(struct host *host);
/* The value in the last NAME=VALUE among @words, or NULL. */
const char *host_setting(struct host *host, const char *words,
			 const char *name);
/* Whether the file is not the module that is loaded. */
bool host_is_stale(const struct host *host);

enum verdict {
	VERDICT_OK,
	VERDICT_SKIPPED, /* irrelevant here, or cannot be determined */
	VERDICT_WARNING, /* sessions run, but a feature or the next load fails */
	VERDICT_FAILURE, /* no session can run */
};

/* In the host's arena. */
struct finding {
	enum verdict verdict;
	const char *text; /* one line, which makes sense on its own */
	const char *hint; /* a line for each possible fix, or NULL */
};

typedef struct finding check_fn(struct host *host);

/* kernel.c */
check_fn check_config, check_btf, check_tracefs, check_kallsyms, check_kprobes;
/* build.c */
check_fn check_headers, check_compiler, check_dkms;
/* module.c */
check_fn check_file, check_options, check_loaded;
/* policy.c */
check_fn check_loading, check_secure_boot, check_lockdown, check_signature;
/* user.c */
check_fn check_container, check_user, check_device;

/* For the checks themselves. */
struct finding found(struct host *host, enum verdict verdict, const char *hint,
		     const char *format, ...) PRINTF_LIKE(4, 5);

#define found_ok(host, ...) found(host, VERDICT_OK, NULL, __VA_ARGS__)
#define found_skipped(host, ...) found(host, VERDICT_SKIPPED, NULL, __VA_ARGS__)
#define found_warning(host, ...) found(host, VERDICT_WARNING, __VA_ARGS__)
#define found_failure(host, ...) found(host, VERDICT_FAILURE, __VA_ARGS__)
#define host_printf(host, ...) arena_printf(&(host)->arena, __VA_ARGS__)

/* For what would prevent loading: only a warning while the module is loaded. */
#define found_load_failure(host, ...)                                      \
	found(host, (host)->is_loaded ? VERDICT_WARNING : VERDICT_FAILURE, \
	      __VA_ARGS__)

/* The hint that says how to replace the loaded module with the installed one. */
const char *reload_hint(struct host *host);

#endif
