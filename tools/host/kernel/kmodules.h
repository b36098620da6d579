/* SPDX-License-Identifier: GPL-2.0 */
/* Where kernel modules are, and were: an unloaded one's place is used again. */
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

/* Reads @path, which is KMODULES_PATH. Returns whether a module has come. */
bool kmodules_update(struct arena *arena, struct kmodules *modules,
		     const char *path);
/* Whether @address has been in a module other than the one @name. */
bool kmodules_disputed(const struct kmodules *modules, uint64_t address,
		       const char *name);

#endif
