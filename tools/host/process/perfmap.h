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
	bool in_pid_namespace; /* so the file in our /tmp is not its own */
	int held; /* a descriptor for the file plus 1, or 0 */
	ino_t inode;
	off_t bytes_read;
	struct symtab_symbols symbols; /* ranked in the order of their lines */
};

/* Keeps a container's file open, which is out of reach once the process exits. */
void perfmap_hold(struct arena *arena, struct perfmap *map);
void perfmap_release(struct perfmap *map);
/* Reads the lines that are new since the last call. */
void perfmap_update(struct arena *arena, struct perfmap *map);
/* The latest entry that covers @address, or NULL. Valid until the next update. */
const struct symtab_symbol *perfmap_find(const struct perfmap *map,
					 uint64_t address);

#endif
