/* SPDX-License-Identifier: GPL-2.0 */
/* What the emergency stop needs to know about the recordings of "sonde trace". */
#ifndef SONDE_HOST_KERNEL_RECORDINGS_H
#define SONDE_HOST_KERNEL_RECORDINGS_H

#include "base/diag.h"

/* The ftrace instance of 'sonde trace start'. Other commands append "-PID". */
#define RECORDING_NAME "sonde"
/* Holds a file for each recording, of the same name. */
#define RECORDINGS_FOLDER "/run/sonde-trace"
/* A link to the file of the recording that uses the top-level instance. */
#define RECORDINGS_TOP_OWNER RECORDINGS_FOLDER "/.top"

bool is_recording_name(const char *name);

/*
 * Turns tracing off in every recording, even if its recorder is stuck. Returns
 * how many were on, or -1 if it reported a failure; it still does the rest.
 */
int recordings_stop(struct arena *arena, struct diag *diag);

#endif
