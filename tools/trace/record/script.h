/* SPDX-License-Identifier: GPL-2.0 */
/* The script of --script, which runs beside a recording and can freeze it. */
#ifndef SONDE_TRACE_RECORD_SCRIPT_H
#define SONDE_TRACE_RECORD_SCRIPT_H

#include "trace/record/recording.h"

/*
 * Returns once it is loaded, or reports why not and gives NULL. For
 * 'start' it is a named session, called as the recording. Otherwise it ends with
 * this process.
 */
struct companion *companion_start(struct recording *recording);
/* With tracing on, for its begin probes. Gives 0 once the others are live, or -1. */
int companion_go(struct companion *companion);
/* Whether it has ended, unless it is named. Never waits. */
bool companion_is_over(struct companion *companion);
/* Runs its end probes. Gives -1 if the script failed. */
int companion_stop(struct companion *companion);
/* For 'reset': ends the script of a recording that was found, if it has one. */
void companion_reset(struct recording *recording);

#endif
