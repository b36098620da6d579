/* SPDX-License-Identifier: GPL-2.0 */
/* report -w, which measures from a task's last sched_wakeup, as trace-cmd does. */
#ifndef SONDE_TRACE_VIEW_WAKEUPS_H
#define SONDE_TRACE_VIEW_WAKEUPS_H

#include "trace/dat/reader.h"

struct wakeups *wakeups_new(struct arena *arena, struct reader *reader);
/* If @record ends a wait, this adds its length to @line. */
void wakeups_take(struct wakeups *wakeups, struct tep_record *record,
		  struct text *line);
/* Prints the summary, or returns false if no wait has ended. */
bool wakeups_print(const struct wakeups *wakeups);

#endif
