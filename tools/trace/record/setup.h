/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of recording_open(). Each reports a failure, and returns -1. */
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

/* Whether this process reads the buffers while it is itself being traced. */
static inline bool recording_traces_recorder(const struct recording *recording)
{
	const struct request *request = recording->request;

	return request->mode != MODE_START && !request->only_command &&
	       !request->pids.count;
}

#endif
