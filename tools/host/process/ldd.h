/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that a command will map, as far as can be told beforehand.
 *
 * The loader is not asked, since a program can make it run code even then.
 */
#ifndef SONDE_HOST_PROCESS_LDD_H
#define SONDE_HOST_PROCESS_LDD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/vec.h"

struct ldd_file {
	const char *path;
	bool certain; /* not just named in the arguments of a shell or the like */
};

struct ldd_files {
	VEC(struct ldd_file) all;
};

/* The program at @path or its interpreter, the loader and all libraries. */
struct ldd_files ldd_command(struct arena *arena, const char *path,
			     char *const *argv);
/* Likewise for a program in the root of @pid, with that one's environment. */
struct ldd_files ldd_program(struct arena *arena, pid_t pid, const char *path);

#endif
