/* SPDX-License-Identifier: GPL-2.0 */
/* The script of --script, which runs during a recording and can freeze it. */
#ifndef SONDE_TRACE_RECORD_SCRIPT_H
#define SONDE_TRACE_RECORD_SCRIPT_H

#include "trace/record/recording.h"

/*
 * Returns once the script is loaded, or reports why not and returns NULL. For
 * 'start' it is a named session, with the recording's name. Otherwise it ends
 * with this process.
 */
struct script *script_load(struct recording *recording);
/*
 * Runs its begin probes, so turn tracing on first. Returns 0 once all probes
 * are attached, or -1.
 */
int script_start(struct script *script);
/* Whether it has ended; always false for a named session. Never waits. */
bool script_is_over(struct script *script);
/* Runs its end probes. Returns -1 if the script failed. */
int script_stop(struct script *script);
/* For 'reset': ends the script of a recording that was found, if it has one. */
void script_reset(struct recording *recording);

#endif
