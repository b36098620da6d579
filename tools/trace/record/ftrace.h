/* SPDX-License-Identifier: GPL-2.0 */
/* The files of tracefs. An instance of NULL is the top level. */
#ifndef SONDE_TRACE_RECORD_FTRACE_H
#define SONDE_TRACE_RECORD_FTRACE_H

#include <tracefs.h>

#include "base/subcommand.h"

/* Mounts tracefs if needed. If it is unusable, reports why and returns -1. */
int ftrace_check_access(struct tool *tool);

const char *ftrace_path(struct tool *tool, struct tracefs_instance *instance,
			const char *file);
/* Reads a file, without comment lines and the last newline; "" on failure. */
char *ftrace_read(struct tool *tool, struct tracefs_instance *instance,
		  const char *file);
/* Replaces a setting, or with "" empties it. Both return 0 or a negative errno. */
int ftrace_write(struct tracefs_instance *instance, const char *file,
		 const char *value);
int ftrace_append(struct tracefs_instance *instance, const char *file,
		  const char *value);
int ftrace_remove(struct tracefs_instance *instance);
/* As ftrace_write(), but it reports a failure and returns -1. */
int ftrace_set(struct tool *tool, struct tracefs_instance *instance,
	       const char *file, const char *value);

/* Sums a line of the CPUs' "stats" files, such as "entries". */
unsigned long long ftrace_sum_statistic(struct tool *tool,
					struct tracefs_instance *instance,
					const char *figure);
int ftrace_cpus(struct tool *tool);
/* The name of the clock in use. */
const char *ftrace_clock(struct tool *tool, struct tracefs_instance *instance);
/* Whether @word is among those of @list, in brackets or not. */
bool ftrace_has_word(const char *list, const char *word);

#endif
