/* SPDX-License-Identifier: GPL-2.0 */
/* The recordings of "sonde trace", as far as the emergency stop knows them. */
#ifndef SONDE_HOST_KERNEL_RECORDINGS_H
#define SONDE_HOST_KERNEL_RECORDINGS_H

#include "base/diag.h"

/* The instance of 'start'. The others add "-PID". */
#define RECORDING_NAME "sonde"
/* Holds a file for each recording, of the same name. */
#define RECORDINGS_FOLDER "/run/sonde-trace"
/* A link to the file of the one that has borrowed the top level. */
#define RECORDINGS_BORROWER RECORDINGS_FOLDER "/.top"

bool is_recording_name(const char *name);

/*
 * Turns tracing off in each, with no help from its recorder. Returns how many
 * were on, or reports a failure, goes on with the rest, and returns -1.
 */
int recordings_stop(struct arena *arena, struct diag *diag);

#endif
