/* SPDX-License-Identifier: GPL-2.0 */
/* What a command line asks of a session, and the parser of stap's flags. */
#ifndef SONDE_LANG_STAP_FLAGS_H
#define SONDE_LANG_STAP_FLAGS_H

#include <sys/types.h>

#include "base/vec.h"
#include "lang/d/dtrace.h"
#include "session/settings.h"

#define LAST_PASS 5

enum flags_action {
	ACTION_RUN,
	ACTION_LIST,
	ACTION_HELP,
	ACTION_VERSION,
};

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_PROMETHEUS,
};

/* One -s, -n, -f, -m or -P. */
struct dtrace_input {
	char flag;
	const char *value;
};

struct dtrace_flags {
	VEC(struct dtrace_input) inputs;
	struct d_options options;
	bool preprocess;
	VEC(const char *) macros; /* as in struct d_preprocessing */
};

struct flags {
	enum program_language language;
	enum flags_action action;
	const char *name; /* of the session, for sonde start */
	const char *text; /* of -e, -l or -L */
	const char *file; /* of the script, if there is no text */
	const struct source *script; /* either of those, once it is read */
	VEC(const char *) args;
	VEC(const char *) globals;
	VEC(const char *) extras; /* -E */
	VEC(const char *) folders; /* -I */
	const char *command;
	pid_t target;
	bool ends_with_target;
	const char *cgroup;
	uint64_t cgroup_id;
	const char *greeting; /* for stderr, once the probes are live */
	enum output_format format;
	uint64_t timeout_ms;
	const char *output;
	uint32_t file_mb, file_count; /* -S */
	const char *module_name; /* -m */
	int ready; /* of a daemon; see daemon.h */
	const char *recording; /* see beside.h, also for the next */
	int recorder;
	struct settings settings;
	unsigned int last_pass;
	bool variables; /* -L */
	bool verbose;
	bool progress; /* say when the run starts and ends */
	bool strict; /* -W */
	bool timing; /* -t */
	bool detach; /* -F */
	bool skip_badvars;
	bool suppress_errors;
	struct dtrace_flags d;
};

/* Reports a mistake and returns -1. -w and --color go to @diag. */
int flags_parse(struct flags *flags, struct arena *arena, struct diag *diag,
		int argc, char **argv);
/* Likewise, where the first word is a session's name. */
int flags_parse_named(struct flags *flags, struct arena *arena,
		      struct diag *diag, int argc, char **argv);
/* Reports a name that no session can have, and returns -1. */
int flags_check_name(struct diag *diag, const char *name);
/* For --format, where @last is the last that there is. Returns -1 likewise. */
int flags_find_format(struct diag *diag, const char *text,
		      enum output_format last, enum output_format *format);

#endif
