/* SPDX-License-Identifier: GPL-2.0 */
/* Takes pages out of a recording's buffers. */
#ifndef SONDE_TRACE_RECORD_CAPTURE_H
#define SONDE_TRACE_RECORD_CAPTURE_H

#include "trace/record/recording.h"

/* Takes one or more whole pages. Reports a failure and returns -1. */
typedef int page_fn(void *context, int cpu, const void *pages, size_t size);

/*
 * Starts an open recording, passes its pages to @take until it is over, stops
 * it, and passes the rest. Warns of each CPU's lost events. Returns 0 or -1.
 */
int capture_run(struct recording *recording, page_fn *take, void *context);
/* Passes on what the buffer, or its snapshot, holds now. Tracing may be on. */
int capture_buffer(struct recording *recording, bool snapshot, page_fn *take,
		   void *context);

/* Since Linux 6.8, the buffer's pages can be larger than the system's. */
uint32_t capture_page_size(struct recording *recording);
/* Reads a file of the recording's instance. Sets errno if it returns NULL. */
char *capture_read(struct recording *recording, const char *name);

#endif
