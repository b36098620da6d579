/* SPDX-License-Identifier: GPL-2.0 */
/* A file that replaces an earlier one only once it is complete. */
#ifndef SONDE_BASE_ATOMIC_FILE_H
#define SONDE_BASE_ATOMIC_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

struct atomic_file {
	const char *path; /* the check follows its links */
	bool in_place; /* the check found a pipe or a device */
};

/* All three return 0 or a negative errno. */
typedef int atomic_file_writer(void *context, FILE *out);

/* Whether it can be written. It must come first, and changes no file. */
int atomic_file_check(struct arena *arena, struct atomic_file *file);
int atomic_file_write(struct arena *arena, const struct atomic_file *file,
		      atomic_file_writer *write, void *context);

#endif
