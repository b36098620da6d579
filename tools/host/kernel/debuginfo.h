/* SPDX-License-Identifier: GPL-2.0 */
/* Which source file a kernel function is from. Only debuginfo knows that. */
#ifndef SONDE_HOST_KERNEL_DEBUGINFO_H
#define SONDE_HOST_KERNEL_DEBUGINFO_H

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"

/* Where the debuginfo of @module, or of "kernel", is or should be. */
const char *kernel_debug_path(struct arena *arena, const char *module);

/*
 * Puts into @functions the name of each function that the files matching @glob
 * define, and its kernel_source_key(). False if @path has no DWARF.
 */
bool kernel_source_functions(struct arena *arena, const char *path,
			     const char *glob, struct map *functions);
/*
 * Distinguishes functions of the same name by their offset within a page, which
 * relocation does not change.
 */
const char *kernel_source_key(struct arena *arena, const char *name,
			      uint64_t address);

#endif
