/* SPDX-License-Identifier: GPL-2.0 */
/* What a command line asks for in any language, and the options that set it. */
#ifndef SONDE_LANG_RUN_OPTIONS_H
#define SONDE_LANG_RUN_OPTIONS_H

#include <sys/types.h>

#include "base/options.h"
#include "session/settings.h"

enum run_goal {
	GOAL_RUN,
	GOAL_COMPILE, /* and load nothing */
	GOAL_PARSE, /* only check the syntax */
	GOAL_LIST, /* the probes that match */
};

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_PROMETHEUS,
};

/* Start one with run_options_init(). */
struct run_options {
	const struct language *language;
	void *language_flags; /* what only that language's flags set, or NULL */
	enum run_goal goal;
	bool in_shebang; /* the flags being parsed are those of a #! line */

	/* The script, or the first part of it: either a file or a text. */
	const char *file;
	const char *text;
	char text_flag; /* the letter of the flag that gave @text */
	const struct source *script; /* once it has been read */
	string_vec args;

	const char *command; /* -c */
	pid_t target;
	bool ends_with_target;
	const char *cgroup;
	uint64_t cgroup_id;

	const char *name; /* of a session that outlives the tool */
	uint64_t timeout_ms;
	struct settings settings;
	bool suppress_errors;
	bool detach; /* return once the probes are live */
	const char *detached_name; /* the session's name in that case, or NULL */
	int daemon_fd; /* from daemon_fork(), or 0 */
	const char *recording; /* this and the next come from --recorder */
	int recorder_fd;

	enum output_format format;
	const char *output;
	uint32_t file_mb, file_count; /* for a series of output files */
	const char *greeting; /* for stderr, once the probes are live */
	bool quiet; /* print only what the script prints */
	bool verbose;
	bool progress; /* say when the run starts and ends */
	bool timing; /* report each probe's hits and time */
	bool list_variables;
	bool list_by_name; /* @text may be a bare name, and not a probe point */
};

void run_options_init(struct run_options *options,
		      const struct language *language);

/* Tables and row functions whose target is a struct run_options. */

/* --cgroup, --for, --format and --recorder, which every language has. */
extern const struct option_spec session_options[];
/* -D and -s, by the limits' own names. */
extern const struct option_spec limit_options[];
/* --format, for text or JSON. */
extern const struct option_spec format_options[];

option_fn take_target, take_cgroup, take_duration, take_limit, take_verbose;

/* Returns 0, or reports that another duration was given. */
int run_options_set_timeout(const struct option_use *use, uint64_t ms);
/* Returns 0, or reports that no session can have this name. */
int check_session_name(struct tool *tool, const char *name);

/* These report a failure and return NULL. @flag is the one that takes a text. */
const struct source *read_script_file(struct tool *tool, const char *path,
				      char flag);
const struct source *read_script(struct tool *tool,
				 struct run_options *options);

#endif
