/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the events of a trace.dat, of version 6 or 7 and from any writer. */
#ifndef SONDE_TRACE_DAT_READER_H
#define SONDE_TRACE_DAT_READER_H

#include <event-parse.h>

#include "trace/dat/layout.h"

NAMED_VEC(inputs, struct tracecmd_input *);

struct reader {
	struct tool *tool;
	const char *path;
	struct layout layout;
	struct tep_handle *tep;
	int cpus;
	/*
	 * Changes wherever any CPU may lack events, so nothing is missing between
	 * two records of the same epoch. It is valid during a pass and at its end.
	 */
	uint64_t epoch;
	int buffer; /* of the current event */

	/* The rest is private to reader.c. */
	struct inputs inputs; /* the top level first */
	struct inputs reopened; /* once there are any, the cursors use these */
	size_t table_bytes; /* the memory that opening the file takes */
	VEC(struct cursor) cursors;
	struct cursor *cursor; /* of the current event */
	int damaged_cpu; /* or -1 */
	int error; /* an errno, if the system is to blame */
	size_t cursors_in_gap;
};

/* Returns 0, or reports an error and returns -1. */
typedef int reader_fn(void *context, struct reader *reader);

/*
 * Opens @path and calls @use, in a child process (see isolate.h), so the caller
 * sees no change that @use makes to memory. Returns 0, or -1 after an error.
 */
int reader_run(struct tool *tool, const char *path, reader_fn *use,
	       void *context);
/* The same for a file that layout_open() has opened. It closes that file. */
int reader_run_layout(struct tool *tool, const char *path,
		      struct layout *layout, reader_fn *use, void *context);

/* Loads the running kernel's @header, in this process. NULL after an error. */
struct tep_handle *reader_load_tables(struct tool *tool,
				      const struct dat_header *header,
				      int cpus);

/*
 * A recorder with a limit on the file's size may have dropped a CPU's first
 * events without marking that. This compares their count with the file's
 * statistics, so that later passes report that gap too. Fails as reader_each()
 * does.
 */
int reader_find_gaps(struct reader *reader);

/*
 * @record is valid until this returns. Its missed_events is the number of
 * events lost before it, or -1 if that is not known. Any result but 0 ends the
 * pass.
 */
typedef int event_fn(void *context, struct tep_record *record);

/*
 * Calls @take for each event of every buffer, in order of time. Returns 0 or
 * the result with which @take ended the pass; or reports damage and returns -1.
 * It can be called again, but only within reader_run().
 */
int reader_each(struct reader *reader, event_fn *take, void *context);

/* The name of a buffer: "" for the top level, and NULL after the last. */
const char *reader_buffer_name(struct reader *reader, int buffer);

/* For an event_fn: its buffer's next record if of the same CPU, or NULL. */
struct tep_record *reader_peek(struct reader *reader);
/* Skips the record that reader_peek() returned. */
void reader_skip(struct reader *reader);

#endif
