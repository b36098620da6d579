/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The temporary parts of a recording to the file OUTPUT. At any moment, they are
 * enough for 'restore':
 *
 *	OUTPUT.head	a file with no pages, locked while its recorder lives
 *	OUTPUT.names	the tasks' names, as of a moment ago
 *	OUTPUT.cpuN	pages; under -m a ring, which their times put in order
 *
 * Calls report a failure, and return -1.
 */
#ifndef SONDE_TRACE_RECORD_SPOOL_H
#define SONDE_TRACE_RECORD_SPOOL_H

#include "trace/record/capture.h"
#include "trace/record/kernel_header.h"

struct spool {
	struct tool *tool;
	const char *output;
	int header_fd;
	struct dat_pages *pages;
	int cpus;
	off_t max_bytes; /* for each CPU, or 0 */
	uint64_t names_saved_ms;
	bool has_unsaved_pages; /* that no finished file has yet */
};

/* Makes sure that @output can be written, and that nothing is in the way. */
int spool_open(struct tool *tool, const char *output, struct spool *spool);
/* @max_kb limits each CPU's part, unless it is 0. */
int spool_begin(struct spool *spool, const struct dat_header *header, int cpus,
		unsigned int max_kb);
/* Its context is the spool. */
page_fn spool_take;
int spool_finish(struct spool *spool, const struct dat_header *header);
/* Removes the parts, or if they hold unsaved pages, says how to restore them. */
void spool_close(struct spool *spool);

/* The names of the parts: OUTPUT.@suffix, and OUTPUT.cpuN. */
const char *spool_part(struct arena *arena, const char *output,
		       const char *suffix);
const char *spool_cpu_part(struct arena *arena, const char *output, int cpu);
/* Fails if a recorder is still writing to @output. */
int spool_check_idle(struct tool *tool, const char *output);
void spool_remove(struct tool *tool, const char *output, int cpus);

/* Writes the worst case of a latency tracer, which has no pages to spool. */
int spool_text(struct spool *spool, struct recording *recording);

#endif
