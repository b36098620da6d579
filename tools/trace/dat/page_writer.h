/* SPDX-License-Identifier: GPL-2.0 */
/* Putting events back into pages, in the form that the kernel gives them. */
#ifndef SONDE_TRACE_DAT_PAGE_WRITER_H
#define SONDE_TRACE_DAT_PAGE_WRITER_H

#include <event-parse.h>

#include "trace/dat/dat.h"

/* One CPU's. Set the first four and zero the rest. */
struct page_writer {
	const struct dat_header *header;
	size_t long_size; /* the kernel's */
	char *page; /* zeroed */
	int fd;

	off_t written;
	size_t used; /* of the page's data */
	uint64_t time; /* of its last event */
	long long missed; /* before its first */
};

/* Whether @record would start a page. */
bool page_writer_needs_page(const struct page_writer *writer,
			    const struct tep_record *record);
/* These return 0, or set errno and return -1. */
int page_writer_add(struct page_writer *writer,
		    const struct tep_record *record);
int page_writer_end_page(struct page_writer *writer);

#endif
