/* SPDX-License-Identifier: GPL-2.0 */
/* A file that replaces an earlier one only once it is complete. */
#ifndef SONDE_BASE_WHOLE_FILE_H
#define SONDE_BASE_WHOLE_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

struct whole_file {
	const char *path; /* the check follows its links */
	bool in_place; /* the check found a pipe or a device */
};

/* All three return 0 or a negative errno. */
typedef int whole_file_writer(void *context, FILE *out);

/* Whether it can be written. It must come first, and changes no file. */
int whole_file_check(struct arena *arena, struct whole_file *file);
int whole_file_write(struct arena *arena, const struct whole_file *file,
		     whole_file_writer *write, void *context);

#endif
