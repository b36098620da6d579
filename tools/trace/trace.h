/* SPDX-License-Identifier: GPL-2.0 */
/*
 * sonde-trace, which "sonde trace" starts. It is a program of its own, so that
 * the control tool links no trace library and has no listener.
 */
#ifndef SONDE_TRACE_TRACE_H
#define SONDE_TRACE_TRACE_H

#include <errno.h>

#include "base/diag.h"

#define NOWHERE ((struct position){})
#define USUAL_FILE "trace.dat"

struct tool {
	struct arena arena;
	struct diag diag;
	const char *sonde; /* the path of the control tool */
};

/* @argv starts with the subcommand's name. Each returns the exit status. */
typedef int command_fn(struct tool *tool, int argc, char **argv);

command_fn trace_list, trace_record, trace_start, trace_stop, trace_restart,
	trace_show, trace_extract, trace_clear, trace_reset, trace_stat,
	trace_snapshot, trace_stream, trace_split, trace_restore, trace_report,
	trace_listen, trace_latency, trace_view;

/* Reports a mistake, and gives -1. @hint may be NULL. */
int trace_fail(struct tool *tool, const char *hint, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Reports that @path cannot be read because of the errno @error. Returns -1. */
int trace_cannot_read(struct tool *tool, const char *path, int error);

/*
 * Whether @error blames the system and not the file. The libraries give no cause
 * for a failure, and any other errno may be of something that they got over.
 */
static inline bool is_system_error(int error)
{
	return error == ENOMEM || error == EMFILE || error == EIO;
}

struct option;

/* What a subcommand takes. @words may be NULL. */
struct usage {
	const char *help;
	const char *letters; /* these two as for getopt_long() */
	const struct option *words;
};

#define FLAG_END (-1)

/*
 * As getopt_long(). It answers --help, and refuses any other flag by its name,
 * and in both cases exits.
 */
int next_flag(struct tool *tool, const struct usage *usage, int argc,
	      char **argv);
/* The flag's argument, or else it explains and exits. */
long flag_number(struct tool *tool, const char *flag, long least, long most);
/* Reports a word that is left after the flags, and returns -1. */
int no_more_words(struct tool *tool, int argc, char **argv);
/* The one word that may be left after the flags, or @usual. Exits on more. */
const char *last_word(struct tool *tool, int argc, char **argv,
		      const char *usual);

#endif
