/* SPDX-License-Identifier: GPL-2.0 */
/* Taking pages out of a recording's buffers. */
#ifndef SONDE_TRACE_RECORD_CAPTURE_H
#define SONDE_TRACE_RECORD_CAPTURE_H

#include "trace/record/recording.h"

/* Takes one or more whole pages. Reports a failure and returns -1. */
typedef int page_fn(void *context, int cpu, const void *pages, size_t size);

/*
 * Lets an open recording go, hands its pages over until it is over, halts it,
 * and hands over the rest. Tells of each CPU's lost events. Returns 0 or -1.
 */
int capture_run(struct recording *recording, page_fn *take, void *context);
/* Hands over what the buffer, or its snapshot, holds now. Tracing may be on. */
int capture_buffer(struct recording *recording, bool snapshot, page_fn *take,
		   void *context);

/* Of the buffer's pages, which since Linux 6.8 can be larger than the CPU's. */
uint32_t capture_page_size(struct recording *recording);
/* All of a file of the recording's instance, or NULL with errno set. */
char *capture_read(struct recording *recording, const char *name);

#endif
