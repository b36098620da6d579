/* SPDX-License-Identifier: GPL-2.0 */
/* The head of anybody's trace.dat, of version 6 or 7, turned into version 6. */
#ifndef SONDE_TRACE_DAT_PARSE_H
#define SONDE_TRACE_DAT_PARSE_H

#include "trace/dat/dat.h"

#define DAT_MAX_CPUS 8192
#define DAT_MIN_PAGE 1024
#define DAT_MAX_PAGE (1 << 20)
/* A kernel's tables take about 10 MB, most of it for its symbols. */
#define DAT_MAX_HEADER (128 << 20)

/*
 * @data is a whole file, or a head that stops after the tasks' names or later,
 * as a recorder sends it or leaves it for restore. It is not trusted, and @head
 * keeps no pointer into it. What @arena gives is bounded by DAT_MAX_HEAD, times
 * a few. Options that hold places in the old file are left out, and so is the
 * clock's, which becomes @head's clock. @cpus is 0 if the head does not tell.
 *
 * Of version 7, the options that a truncation has taken from the end are not
 * missed.
 *
 * Returns NULL, or what is wrong, such as "it ends too early".
 */
const char *dat_parse(struct arena *arena, const void *data, size_t size,
		      struct dat_header *header, int *cpus);

/*
 * The same for an open file, whose pages are neither read nor mapped. If the
 * fault is the system's and not the file's, errno says which; otherwise it is 0.
 */
const char *dat_parse_file(struct arena *arena, int fd,
			   struct dat_header *header, int *cpus);

#endif
