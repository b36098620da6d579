/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces a file only by a complete one, which is renamed into its place. */
#ifndef SONDE_BASE_ATOMIC_FILE_H
#define SONDE_BASE_ATOMIC_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

struct atomic_file {
	const char *path; /* atomic_file_check() resolves its symbolic links */
	bool in_place; /* it is a pipe or a device, which cannot be replaced */
	char *temporary; /* the name that is being written, unless @in_place */
};

/* All three return 0 or a negative errno. */
typedef int atomic_file_writer(void *context, FILE *out);

/* Checks that it can be written, and changes no file. Call this first. */
int atomic_file_check(struct arena *arena, struct atomic_file *file);
int atomic_file_write(struct arena *arena, struct atomic_file *file,
		      atomic_file_writer *write, void *context);

#endif
