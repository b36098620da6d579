/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A piece of ftrace that is sonde's own for a while: a private instance, or the
 * top level if the tracer exists only there. Calls that can fail report that,
 * and return -1.
 */
#ifndef SONDE_TRACE_RECORD_RECORDING_H
#define SONDE_TRACE_RECORD_RECORDING_H

#include <tracefs.h>

#include "host/process/child.h"
#include "trace/record/lease.h"
#include "trace/record/request.h"

struct script;

struct recording {
	struct tool *tool;
	const struct request *request; /* NULL if it was only found */
	struct tracefs_instance *instance; /* NULL for the top level */
	const char *name; /* of the instance, even if the top level is borrowed */
	int cpus; /* buffers, some of which may be of CPUs that are not there */
	struct child child;
	struct script *script; /* the script beside it, or NULL */

	struct lease lease;
	int tracing_on_fd; /* of tracing_on, or 0 */
	VEC(int) watches; /* on the processes of -P, if it ends with them */
};

/*
 * Sets everything up, with the script loaded, the command waiting and tracing
 * still off. Unless it is for 'start', it all goes when this process dies.
 */
int recording_open(struct tool *tool, const struct request *request,
		   struct recording *recording);
/* Turns tracing on, and starts the script and the command. */
int recording_start(struct recording *recording);
/* By a signal, the command's end, the script's, a freeze or 'sonde stop --all'. */
bool recording_is_over(struct recording *recording);
/* Ends the script, and turns tracing off. The buffer can still be read. */
void recording_stop(struct recording *recording);
/* Takes it all down, however far it came. */
void recording_close(struct recording *recording);
/* For 'start': waits for the command, and leaves the rest as it is. */
void recording_detach(struct recording *recording);

/* The one that 'start' left. Nothing needs closing. */
int recording_find(struct tool *tool, struct recording *recording);
/* Likewise, but it is no failure if there is none: returns 1, 0 or -1. */
int recording_try_find(struct tool *tool, struct recording *recording);

/*
 * Writes one of the recording's files. If that is the top level's, @undo is
 * written there in the end, by whoever cleans up.
 */
int recording_set(struct recording *recording, const char *file,
		  const char *value, const char *undo);
/* Whether its tracer keeps the worst case, which only the file "trace" gives. */
bool recording_has_latency_tracer(struct recording *recording);

#endif
