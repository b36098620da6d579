/* SPDX-License-Identifier: GPL-2.0 */
/* Formats events as lines of text, exactly as trace-cmd does. */
#ifndef SONDE_TRACE_VIEW_LISTING_H
#define SONDE_TRACE_VIEW_LISTING_H

#include <event-parse.h>

#include "base/text.h"
#include "trace/dat/timebase.h"

struct listing {
	/* Set these, zero the rest, and call listing_open(). */
	struct tep_handle *tep;
	bool raw;
	bool latency;
	bool nanoseconds;
	struct timebase timebase;

	struct text line; /* callers may add to it */
	struct trace_seq seq;
	struct tep_event *graph_entry, *graph_exit;
	uint64_t unknown; /* events that have no format */
};

void listing_open(struct listing *listing);

/*
 * Adds @record to the line. @next, which may be NULL, follows it on its CPU.
 * Returns true if that was a call's return, and this line stands for both.
 */
bool listing_add(struct listing *listing, struct tep_record *record,
		 struct tep_record *next);
/* Ends the line and prints it. */
void listing_print(struct listing *listing);

/* Writes to stdout, with each control character but newline and tab as \xNN. */
void print_escaped(const char *string, size_t length);

#endif
