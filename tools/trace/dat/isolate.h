/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the reading of a file in a child process.
 *
 * The trace libraries trust their input: a format can make them divide by zero
 * or loop forever, and a record can lead them out of its page. So the child
 * brackets its calls to them with isolate_enter() and isolate_leave(). If it
 * crashes or hangs in between, the parent writes what the child had buffered for
 * stdout, removes its unfinished file, and reports the error.
 */
#ifndef SONDE_TRACE_DAT_ISOLATE_H
#define SONDE_TRACE_DAT_ISOLATE_H

#include <signal.h>

#include "base/subcommand.h"

/*
 * Runs @work in a child. Returns 0 if it returned 0, and otherwise -1, with the
 * error reported. @path is the file being read, for messages. If a signal such as
 * SIGINT or SIGPIPE kills the child, this process dies of the same signal.
 * Nothing may have been written to stdout yet.
 */
int isolate_run(struct tool *tool, const char *path, int (*work)(void *context),
		void *context);

/*
 * Gives the error to report if the child crashes from here on, or uses about
 * @seconds of CPU time without setting isolate_progress. Calls do not nest.
 */
void isolate_enter(int seconds, const char *hint, const char *format, ...)
	PRINTF_LIKE(3, 4);
void isolate_leave(void);

extern volatile sig_atomic_t isolate_progress;

/* Names a file for the parent to remove if the child dies; "" for none. */
void isolate_set_unfinished(const char *path);

#endif
