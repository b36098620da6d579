/* SPDX-License-Identifier: GPL-2.0 */
/* /tmp/perf-PID.map, where a JIT names its code: "START SIZE NAME" in hex. */
#ifndef SONDE_HOST_PROCESS_PERFMAP_H
#define SONDE_HOST_PROCESS_PERFMAP_H

#include <sys/types.h>

#include "object/elf/symtab.h"

/* Set @pid and zero the rest. */
struct perfmap {
	pid_t pid;
	const char *path; /* as the process sees it, once it has been read */
	bool contained; /* so our own /tmp has nothing about it */
	int held; /* one more than a descriptor for it, or 0 */
	ino_t inode;
	off_t taken;
	VEC(struct symtab_symbol) symbols;
};

/* Keeps a container's file open, since that cannot be found after the exit. */
void perfmap_hold(struct arena *arena, struct perfmap *map);
void perfmap_release(struct perfmap *map);
/* Reads the lines that are new since the last call. */
void perfmap_update(struct arena *arena, struct perfmap *map);
/* The latest entry that holds @address, or NULL. It holds to the next update. */
const struct symtab_symbol *perfmap_find(const struct perfmap *map,
					 uint64_t address);

#endif
