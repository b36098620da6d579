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
struct script *script_load(struct recording *recording);
/* With tracing on, for its begin probes. Gives 0 once the others are live, or -1. */
int script_start(struct script *script);
/* Whether it has ended, unless it is named. Never waits. */
bool script_is_over(struct script *script);
/* Runs its end probes. Gives -1 if the script failed. */
int script_stop(struct script *script);
/* For 'reset': ends the script of a recording that was found, if it has one. */
void script_reset(struct recording *recording);

#endif
