/* SPDX-License-Identifier: GPL-2.0 */
/* Private to record/. Functions that can fail report it, and return -1. */
#ifndef SONDE_TRACE_RECORD_SETUP_H
#define SONDE_TRACE_RECORD_SETUP_H

#include "trace/record/ftrace.h"
#include "trace/record/recording.h"

/* Takes a lease, and an instance or the top level. Needs leases_lock(). */
int recording_claim_instance(struct recording *recording);
/* Forks the command, whose markers will come to the recording. */
int recording_fork_command(struct recording *recording);
/* All settings but the events. */
int recording_configure(struct recording *recording);
int recording_choose_events(struct recording *recording);

/* Loads the script of --script. For 'start', that is a named session. */
int script_load(struct recording *recording);
/* Runs its begin probes, so turn tracing on first, and attaches the others. */
int script_start(struct script *script);
/* Whether it has ended; always false for a named session. Never waits. */
bool script_is_over(struct script *script);
/* Runs its end probes, and reports it if the script failed. */
void script_stop(struct script *script);
/* For 'reset': ends the script of a recording that was found, if it has one. */
void script_reset(struct recording *recording);

/* These do not nest, and they preserve errno. Do not fork between them. */
void boost_begin(void);
void boost_end(void);

/* Whether this process reads the buffers while it is itself being traced. */
static inline bool recording_traces_recorder(const struct recording *recording)
{
	const struct request *request = recording->request;

	return request->mode != MODE_START && !request->only_command &&
	       !request->pids.count;
}

#endif
