/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands of sonde, and what some of them share. */
#ifndef SONDE_CLI_CLI_H
#define SONDE_CLI_CLI_H

#include "lang/language.h"
#include "run/ready.h"

#define VERSION_LINE "sonde " SONDE_VERSION

command_fn command_run, command_start, command_list, command_status,
	command_show, command_attach, command_stop, command_doctor;

/* script.c. These return the exit status. */
/* For "sonde stap" and "sonde dtrace", which @argv[0] names. */
command_fn command_language;
/*
 * For "sonde run" and, with @named, "sonde start". The language is found from the
 * command line, and @own is added to that language's syntax.
 */
int run_any_script(struct tool *tool, const struct command_syntax *own,
		   bool named, int argc, char **argv);

/* --version, in place of a language's own. */
extern const struct option_spec version_options[];

/* ready.c */
/* Every option that a ready script may take. */
extern const struct option_spec ready_options[];
/* These return the exit status. */
int run_ready_script(struct tool *tool, const struct ready *ready, bool named,
		     int argc, char **argv);
int list_ready_scripts(struct tool *tool, int argc, char **argv);
/* Offers the ready scripts' names, and files. */
enum completion complete_script(struct tool *tool, const char *word);

#endif
