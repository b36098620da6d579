/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of struct points, for this folder alone. */
#ifndef SONDE_COMPILER_PROBES_STATE_H
#define SONDE_COMPILER_PROBES_STATE_H

#include "compiler/ctype/ctype.h"
#include "compiler/probes/points.h"
#include "host/kernel/kernel.h"
#include "host/process/binaries.h"

struct points {
	struct arena arena;
	struct kernel *kernel;
	struct ctypes types;
	uint32_t kretactive;
	bool missed_tracefs;
	uint32_t target;
	const char *command;
	const char *cgroup;
	struct binaries binaries;
	struct map probed_files; /* by descriptor */
	struct map file_uses; /* see find/user_mappings.c */
	struct map warned; /* by text */
};

/* Fails because the file at @path has no debug information. */
int fail_without_dwarf(struct point_error *error, const char *path);

#endif
