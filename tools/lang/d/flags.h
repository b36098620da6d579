/* SPDX-License-Identifier: GPL-2.0 */
/* The flags of dtrace. */
#ifndef SONDE_LANG_D_FLAGS_H
#define SONDE_LANG_D_FLAGS_H

#include "lang/stap/flags.h"

#define EXIT_USAGE 2

struct dtrace_line {
	int argc;
	char **argv;
	bool named; /* its first word is a session's name */
	const char
		*script; /* its next, if that is a D file and the first input */
	bool has_input_flags; /* -s, -n, -f, -m or -P */
	bool is_d; /* it cannot be meant for stap */
};

/* Finds what shows a command line to be D's, though it may be stap's. */
struct dtrace_line dtrace_scan(struct arena *arena, int argc, char **argv,
			       bool named);

/* Returns 0, or reports a mistake and returns the exit status. */
int dtrace_parse(struct flags *flags, struct arena *arena, struct diag *diag,
		 const struct dtrace_line *line);

#endif
