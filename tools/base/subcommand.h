/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program that is a set of subcommands, as sonde and sonde-trace are.
 *
 * The shell's completion runs "sonde --complete WORD...", with the words up to
 * the cursor. That is passed down as "COMMAND --complete WORD...", until it
 * reaches options_parse(). The answer has a line for each candidate for the
 * last word, and may have one of ":file", ":folder", ":command" and ":pid" for
 * the candidates that the shell finds itself.
 */
#ifndef SONDE_BASE_SUBCOMMAND_H
#define SONDE_BASE_SUBCOMMAND_H

#include "base/diag.h"

/* What every subcommand is given. */
struct tool {
	struct arena arena;
	struct diag diag;
	const char *home; /* the folder of this program */
};

#define tool_error(tool, ...) diag_fail(&(tool)->diag, __VA_ARGS__)
/* The same, with a colon and the text of errno after the message. */
int tool_perror(struct tool *tool, const char *hint, const char *format, ...)
	PRINTF_LIKE(3, 4);
void tool_warning(struct tool *tool, const char *hint, const char *format, ...)
	PRINTF_LIKE(3, 4);
#define tool_note(tool, ...) diag_note(&(tool)->diag, NOWHERE, __VA_ARGS__)

/* @argv starts with its name. Returns the exit status, where -1 stands for 1. */
typedef int command_fn(struct tool *tool, int argc, char **argv);

struct subcommand {
	const char *name;
	command_fn *run;
	const char *summary;
};

struct subcommand_set {
	const char *usage; /* --help's text before the list */
	const char *examples; /* and after it */
	const struct subcommand *commands; /* up to an empty row */
	const char *version; /* what --version prints, if there is that flag */
	/* Reports that there is no subcommand @name. @nearest may be NULL. */
	void (*report_unknown)(struct tool *tool, const char *name,
			       const char *nearest);
};

/* Runs the subcommand that @argv[1] names, and returns the exit status. */
int subcommand_run(struct tool *tool, const struct subcommand_set *set,
		   int argc, char **argv);

/* Whether the command line is a request of the shell's completion. */
bool completion_requested(int argc, char **argv);
/* Prints @candidate if it starts with @word. */
void completion_offer(const char *word, const char *candidate);

#endif
