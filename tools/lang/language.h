/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one interface to a script language. The rest of the tool holds a struct
 * language, and never asks which one it is. To add a language, fill one in a
 * folder of its own, and add it to languages[].
 */
#ifndef SONDE_LANG_LANGUAGE_H
#define SONDE_LANG_LANGUAGE_H

#include "compiler/front/environment.h"
#include "lang/run_options.h"
#include "session/session.h"

/* Advice for the user, which has to name the language's own flags and limits. */
struct language_hints {
	/* Why hits were skipped and what to do, or NULL for the general text. */
	const char *skipped[SONDE_SKIP_CAUSES];
	/* Likewise for what follows each count of losses. */
	const char *lost[SONDE_COUNTS];
	/* How to shrink each part of the memory estimate. */
	const char *memory[SONDE_ESTIMATE_ITEMS];
	const char *program_too_large;
	/* For a run-time error. May return NULL. */
	const char *(*fault)(struct arena *arena, const struct program *program,
			     const struct sonde_error *fault);

	/* How a command line spells these. */
	const char *unwind_size;
	const char *unwind_size_unit; /* follows a number of KiB */
	const char *user_stack_depth;
	const char *no_overload_guard;
	const char *target_flag;
	const char *list_command;
	const char *system_command; /* runs a script that calls system() */
};

/* The counts that report_drops() has reported so far. Starts zeroed. */
struct reported_drops {
	uint64_t counts[SONDE_COUNTS];
	uint64_t variables;
};

/*
 * Operations report their own errors, and then return NULL or nonzero. What they
 * give lives in the tool's arena.
 */
struct language {
	uint32_t id; /* stored in session metadata, so it never changes */
	const char *suffix; /* of its files, with the dot */

	/* Its name is the subcommand, and also the interpreter on a #! line. */
	const struct command_syntax *syntax;
	/* Makes the target of that syntax's options. */
	struct run_options *(*new_options)(struct arena *arena);
	/*
	 * Whether an option shows that a command line is in this language, as
	 * one that gives a script does. May be NULL.
	 */
	bool (*claims_option)(struct arena *arena, char letter,
			      const char *value);
	/*
	 * Checks the command line as a whole, and takes the script out of
	 * @options->args. With @script_first, that starts with one of its files.
	 */
	int (*finish_options)(struct tool *tool, struct run_options *options,
			      bool script_first);
	/*
	 * The subcommand takes a script with a flag. So one that comes without
	 * was run through "#!/usr/bin/env", and its #! line is still to be read.
	 */
	bool script_needs_flag;

	/* For GOAL_PARSE, if the language's flags can ask for that. */
	int (*parse)(struct tool *tool, struct run_options *options,
		     const struct environment *env);
	/* For GOAL_LIST. Fails if nothing matches. */
	int (*list)(struct tool *tool, struct run_options *options,
		    const struct environment *env);
	/* The script may change @options, as a pragma does. */
	const struct program *(*compile)(struct tool *tool,
					 struct run_options *options,
					 const struct environment *env);
	/*
	 * Compiles again without warnings, once the module's defaults have
	 * changed the limits. NULL if the code does not depend on those.
	 */
	const struct program *(*recompile)(struct tool *tool,
					   struct run_options *options,
					   const struct environment *env);

	/* How a running session behaves. */
	bool appends_output; /* -o adds to a file, and does not replace it */
	bool waits_for_system; /* output waits until a system() has ended */
	bool errors_fail_run; /* a run-time error or a failed -c means status 1 */
	bool reports_target_exit;
	bool spaces_final_output; /* a newline after Ctrl-C and after the end probes */
	/* Reports the losses that are new, while a session runs. May be NULL. */
	void (*report_drops)(struct diag *diag, struct session *session,
			     struct reported_drops *reported);
	const struct language_hints *hints;
};

/* Up to a NULL. */
extern const struct language *const languages[];
/*
 * The language of the tool's own scripts and of "sonde list", and the one that a
 * command line is taken to be in if nothing shows otherwise.
 */
extern const struct language *const default_language;

/* These return NULL if there is none. @text is the start of the file. */
const struct language *language_by_id(uint32_t id);
const struct language *language_of_file(struct arena *arena, const char *path,
					const char *text);

/* Takes the flags on the #! line of @text. Returns 0 or an exit status. */
int language_take_shebang(struct tool *tool, struct run_options *options,
			  const char *text);

/* shebang.c. The start of a regular file, or "": reading would use a pipe up. */
const char *shebang_peek(struct arena *arena, const char *path);
/* The words after @interpreter, and a NULL. NULL if @text does not name it. */
char **shebang_flags(struct arena *arena, const char *text,
		     const char *interpreter);
/* Linux passes all that follows an interpreter as one word. This splits it. */
void shebang_split(struct arena *arena, int *argc, char ***argv);

/*
 * The probe point in the default language for FUNCTION or FILE:FUNCTION. Any
 * other text is taken to be a probe point already.
 */
const char *expand_probe_shorthand(struct arena *arena, const char *text);

#endif
