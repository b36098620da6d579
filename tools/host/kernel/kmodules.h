/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The address ranges of kernel modules, including unloaded ones. The kernel
 * reuses such a range, so an old address may seem to belong to a newer module.
 */
#ifndef SONDE_HOST_KERNEL_KMODULES_H
#define SONDE_HOST_KERNEL_KMODULES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

#define KMODULES_PATH "/proc/modules"

struct kmodule {
	char name[64];
	uint64_t address, size;
	bool loaded;
};

/* Starts zeroed. */
struct kmodules {
	VEC(struct kmodule) all;
};

/* Reads @path, normally KMODULES_PATH. Returns whether there is a new module. */
bool kmodules_update(struct arena *arena, struct kmodules *modules,
		     const char *path);
/* Whether @address once belonged to a module other than @name. */
bool kmodules_address_reused(const struct kmodules *modules, uint64_t address,
			     const char *name);

#endif
