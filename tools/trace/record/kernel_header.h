/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a file's header from the running kernel. Errors are reported. */
#ifndef SONDE_TRACE_RECORD_KERNEL_HEADER_H
#define SONDE_TRACE_RECORD_KERNEL_HEADER_H

#include "trace/dat/dat.h"
#include "trace/record/recording.h"

/* Describes the events that @recording has enabled. */
int kernel_header_read(struct recording *recording, struct dat_header *header);
/* Describes every event that the kernel has. This is slow. */
int kernel_header_read_all(struct tool *tool, struct dat_header *header);
/* Brings @header up to date, far faster than reading it again. */
int kernel_header_refresh(struct recording *recording,
			  struct dat_header *header);
/* The same, and it adds the event ids in @seen, even those no longer enabled. */
int kernel_header_cover(struct recording *recording, const bool *seen,
			struct dat_header *header);
/*
 * Adds the names of all running tasks, for a header that is sent before any
 * event: the kernel saves a task's name only once the task has been traced.
 */
void kernel_header_name_tasks(struct recording *recording,
			      struct dat_header *header);

/* The text of saved_cmdlines: a line "PID NAME" for each task. */
char *kernel_task_names(struct arena *arena);

#endif
