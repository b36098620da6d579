/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks of what sonde needs from a host. 'sonde doctor' shows them all, and a
 * session that cannot load or open the module reports the first failure as the
 * cause. No check changes anything, or needs root.
 */
#ifndef SONDE_HOST_DOCTOR_CHECKS_H
#define SONDE_HOST_DOCTOR_CHECKS_H

#include "host/doctor/host.h"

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
bool in_container(void);

#endif
