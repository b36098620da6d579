/* SPDX-License-Identifier: GPL-2.0 */
/* The file of -o, and with -S the series of files that it becomes. */
#ifndef SONDE_OUTPUT_TEXT_OUTFILE_H
#define SONDE_OUTPUT_TEXT_OUTFILE_H

#include <stdint.h>

#include "base/map.h"
#include "base/vec.h"

/* Set the first three and zero the rest. */
struct outfile {
	const char *name; /* a strftime() format */
	uint64_t max_bytes; /* in one file; 0 for no series */
	uint32_t max_files; /* 0 keeps them all */

	struct arena arena;
	VEC(const char *) paths; /* so far, and the one that failed to open */
	struct map series; /* the name stems of the series that have begun */
	uint64_t bytes;
	int fd;
};

/*
 * These return 0 or an errno. This one closes the current file, if any, and
 * opens the next. The first numbered file of a name removes those that an
 * earlier run left.
 */
int outfile_next(struct outfile *file);
/* Instead of outfile_next(): appends to the file of exactly that name. */
int outfile_append(struct outfile *file);
/* Moves to the next file unless @bytes more will fit in this one. */
int outfile_reserve(struct outfile *file, size_t bytes);
int outfile_close(struct outfile *file);

static inline const char *outfile_path(const struct outfile *file)
{
	return file->paths.items[file->paths.count - 1];
}

#endif
