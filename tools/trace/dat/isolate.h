/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace libraries trust their input: a format can make them divide by zero,
 * and a record can lead them out of its page. This makes that a result.
 */
#ifndef SONDE_TRACE_DAT_GUARD_H
#define SONDE_TRACE_DAT_GUARD_H

#include <signal.h>
#include <stdbool.h>

/*
 * Gives false if @work crashed, or used about @seconds of CPU time without
 * setting guard_progress. What it was using must then be left alone, even by
 * free(). Calls do not nest, and are for a process with one thread.
 */
bool guard_run(void (*work)(void *context), void *context, int seconds);

extern volatile sig_atomic_t guard_progress;

#endif
