/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording uses a private ftrace instance, or borrows the top level if its
 * tracer exists only there. Functions that can fail report the error and return
 * -1.
 */
#ifndef SONDE_TRACE_RECORD_RECORDING_H
#define SONDE_TRACE_RECORD_RECORDING_H

#include <tracefs.h>

#include "host/process/child.h"
#include "trace/record/lease.h"
#include "trace/record/request.h"

struct recording {
	struct tool *tool;
	const struct request *request; /* NULL after recording_find() */
	struct tracefs_instance *instance; /* NULL for the top level */
	const char *name; /* of the instance, even if the top level is borrowed */
	int cpus; /* the number of buffers, including those of absent CPUs */
	struct child child;
	struct script *script; /* of --script, or NULL */

	struct lease lease;
	int tracing_on_fd; /* or 0 */
	VEC(int) watches; /* pidfds for -P, if it ends with those processes */
};

/*
 * Sets everything up, with the script loaded, the command waiting and tracing
 * still off. It needs recording_close() even if it fails. Except for 'start',
 * it is all undone when this process dies.
 */
int recording_open(struct tool *tool, const struct request *request,
		   struct recording *recording);
/* Turns tracing on, and starts the script and the command. */
int recording_start(struct recording *recording);
/*
 * True after a signal, the end of the command or the script, a freeze, or
 * 'sonde stop --all'.
 */
bool recording_is_over(struct recording *recording);
/* Ends the script, and turns tracing off. The buffer can still be read. */
void recording_stop(struct recording *recording);
/* Undoes everything, however far recording_open() came. */
void recording_close(struct recording *recording);
/* For 'start': waits for the command, and leaves the rest as it is. */
void recording_detach(struct recording *recording);

/* Finds the recording that 'start' left. It needs no closing. */
int recording_find(struct tool *tool, struct recording *recording);
/* Ends that recording and its script. It is no error if there is none. */
int recording_reset(struct tool *tool);

/* As ftrace_read(). */
char *recording_get(struct recording *recording, const char *file);
/* A latency tracer keeps only its worst case, as text in the file "trace". */
bool recording_has_latency_tracer(struct recording *recording);

#endif
