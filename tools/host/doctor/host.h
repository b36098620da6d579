/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of the module on this host: on disk, in the kernel, and in its log.
 */
#ifndef SONDE_HOST_DOCTOR_HOST_H
#define SONDE_HOST_DOCTOR_HOST_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/utsname.h>

#include "base/arena.h"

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

/* The only call here that changes anything. Returns 0 or an errno. */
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

#endif
