/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Predicts the files that a command will map.
 *
 * Unlike ldd(1), this does not ask the dynamic loader, since a program can make
 * the loader run its code even then.
 */
#ifndef SONDE_HOST_PROCESS_LDD_H
#define SONDE_HOST_PROCESS_LDD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/vec.h"

struct ldd_file {
	const char *path;
	bool certain; /* false if it was only guessed from a shell's arguments */
};

NAMED_VEC(ldd_files, struct ldd_file);

/* The program at @path or its interpreter, the loader and all libraries. */
struct ldd_files ldd_command(struct arena *arena, const char *path,
			     char *const *argv);
/* Likewise for a program in the root of @pid, with that one's environment. */
struct ldd_files ldd_program(struct arena *arena, pid_t pid, const char *path);

#endif
