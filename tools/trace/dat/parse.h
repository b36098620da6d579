/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the header of a trace.dat of version 6 or 7, into version 6. */
#ifndef SONDE_TRACE_DAT_PARSE_H
#define SONDE_TRACE_DAT_PARSE_H

#include "trace/dat/dat.h"

#define DAT_MAX_CPUS 8192
#define DAT_MIN_PAGE 1024
#define DAT_MAX_PAGE (1 << 20)
/* A kernel's tables take about 10 MB, most of it for its symbols. */
#define DAT_MAX_HEADER (128 << 20)

static inline bool dat_is_page_size(uint64_t size)
{
	return size >= DAT_MIN_PAGE && size <= DAT_MAX_PAGE &&
	       !(size & (size - 1));
}

/*
 * @data is a whole file, or a header that stops after the tasks' names or
 * later, as a recorder sends it or leaves it for 'restore'. It is not trusted,
 * and @header keeps no pointer into it. At most a few times DAT_MAX_HEADER is
 * taken from @arena. Options that hold offsets in the old file are left out,
 * and the clock's option becomes @header->clock. @cpus is 0 if the header does
 * not give it.
 *
 * In version 7, it is no error if a truncation has removed the last options.
 *
 * Returns NULL, or what is wrong, such as "it ends too early".
 */
const char *dat_parse(struct arena *arena, const void *data, size_t size,
		      struct dat_header *header, int *cpus);

/*
 * The same for an open file, whose pages are neither read nor mapped. If the
 * problem is the system's and not the file's, errno is set; otherwise it is 0.
 */
const char *dat_parse_file(struct arena *arena, int fd,
			   struct dat_header *header, int *cpus);

#endif
