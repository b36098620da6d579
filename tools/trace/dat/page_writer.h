/* SPDX-License-Identifier: GPL-2.0 */
/* Packs events into pages again, in the format of the kernel's ring buffer. */
#ifndef SONDE_TRACE_DAT_PAGE_WRITER_H
#define SONDE_TRACE_DAT_PAGE_WRITER_H

#include <event-parse.h>

#include "trace/dat/dat.h"

/* For one CPU. Set the first four members and zero the rest. */
struct page_writer {
	const struct dat_header *header;
	size_t long_size; /* the kernel's */
	char *page; /* zeroed */
	int fd;

	off_t written;
	size_t used; /* of the page's data */
	uint64_t time; /* of its last event */
	long long missed; /* events lost before its first; -1 if unknown */
};

/* Whether @record would start a page. */
bool page_writer_needs_page(const struct page_writer *writer,
			    const struct tep_record *record);
/* These return 0, or set errno and return -1. */
int page_writer_add(struct page_writer *writer,
		    const struct tep_record *record);
int page_writer_end_page(struct page_writer *writer);

#endif
