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
	struct map series; /* the names under which one has begun */
	uint64_t bytes;
	int fd;
};

/*
 * These return 0 or an errno. This closes the file so far, if there is one. The
 * first numbered file of a name removes those that an earlier run has left.
 */
int outfile_next(struct outfile *file);
/* Instead: the one file of just that name, after what it holds. */
int outfile_append(struct outfile *file);
/* Goes on to the next unless @bytes more will fit. */
int outfile_reserve(struct outfile *file, size_t bytes);
int outfile_close(struct outfile *file);

static inline const char *outfile_path(const struct outfile *file)
{
	return file->paths.items[file->paths.count - 1];
}

#endif
