/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each returns the process's exit status. */
#ifndef SONDE_CLI_CLI_H
#define SONDE_CLI_CLI_H

#include "lang/stap/flags.h"

#define NOWHERE ((struct position){})

struct cli {
	struct arena arena;
	struct diag diag;
	const char *home; /* the folder of this program */
};

int command_stap(struct cli *cli, int argc, char **argv);
int command_dtrace(struct cli *cli, int argc, char **argv);
int command_run(struct cli *cli, int argc, char **argv);
int command_doctor(struct cli *cli, int argc, char **argv);
int command_list(struct cli *cli, int argc, char **argv);
int command_profile(struct cli *cli, int argc, char **argv);
int command_start(struct cli *cli, int argc, char **argv);
int command_status(struct cli *cli, int argc, char **argv);
int command_show(struct cli *cli, int argc, char **argv);
int command_attach(struct cli *cli, int argc, char **argv);
int command_stop(struct cli *cli, int argc, char **argv);

struct dtrace_line;
struct kernel;
struct live;
struct stap_options;

/* These report a failure and return NULL. @flag is what takes a script's text. */
const struct source *read_source(struct cli *cli, const char *path, char flag);
const struct source *read_script(struct cli *cli, const struct flags *flags);
/* Likewise, if it says that it is SystemTap's. Its #! line may change @flags. */
const struct source *read_marked_script(struct cli *cli, struct flags *flags,
					int argc, char **argv);

/* "library" or "ready": beside the tool in a build tree, or else in share/sonde. */
const char *find_data_folder(struct cli *cli, const char *name);
/* What -c runs, or NULL. */
const char *command_program(struct cli *cli, const struct flags *flags);
struct stap_options script_options(struct cli *cli, const struct flags *flags,
				   struct kernel *kernel);
/* @target is the process of -x or -p, or the command's. */
void set_target_filter(int64_t target_filter[TARGET_FILTERS],
		       const struct flags *flags, pid_t target);
/* Once @program is known to be good. Reports a failure and returns -1. */
int launch_open(struct cli *cli, struct live *live,
		const struct program *program);

/* Compiles and runs the script of @flags, in either language. */
int run_script(struct cli *cli, struct flags *flags);
/* Likewise, but @run gets the loaded session, with @context in it. */
int launch_script(struct cli *cli, struct flags *flags,
		  int (*run)(struct live *live), void *context);
/* Likewise, as the named session @flags->name. */
int start_script(struct cli *cli, struct flags *flags);
/* Each language's part of launch_script(). */
int stap_launch(struct cli *cli, struct flags *flags, struct live *live,
		int (*run)(struct live *live));
int dtrace_launch(struct cli *cli, struct flags *flags, struct live *live,
		  int (*run)(struct live *live));

/* For dtrace, run and start, once the command line is known to be D's. */
int run_dtrace(struct cli *cli, const struct dtrace_line *line);
/* A probe point for FUNCTION or FILE:FUNCTION. Any other text is one already. */
const char *spell_out_point(struct arena *arena, const char *text);
/* For -l and -L. */
int list_points(struct cli *cli, const struct flags *flags);

/* Answers --help or --version, if that is what @flags ask. */
bool answer_query(const struct flags *flags, const char *text);
/* What --version prints. */
void print_version(void);

#endif
