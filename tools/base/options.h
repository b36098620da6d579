/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Command lines. Each command has one table of options, which drives its
 * parsing, its errors, its --help and the shell's completion:
 *
 *	static const struct option_spec options[] = {
 *		{ 'o', NULL, "FILE", "where to write",
 *		  STORE_TEXT(struct job, output), .complete = COMPLETE_FILE },
 *		{ 0, "depth", "N", "how deep to go",
 *		  STORE_NUMBER(struct job, depth, 1, 64) },
 *		{ 'f', NULL, "FILTER", "may repeat", .take = add_filter },
 *		{ INCLUDE_OPTIONS(shared_options, struct job, shared) },
 *		{}
 *	};
 *
 * If two rows have the same letter or name, the first one counts. Every command
 * has --help, and also -h unless a row takes that letter.
 */
#ifndef SONDE_BASE_OPTIONS_H
#define SONDE_BASE_OPTIONS_H

#include <limits.h>

#include "base/subcommand.h"
#include "base/vec.h"

/* What the shell offers for a value or an operand, besides any choices. */
enum completion {
	COMPLETE_NOTHING,
	COMPLETE_FILE,
	COMPLETE_FOLDER,
	COMPLETE_COMMAND,
	COMPLETE_PID,
};

/* One occurrence of an option on a command line. */
struct option_use {
	struct tool *tool;
	const struct option_spec *spec;
	const char *flag; /* for messages: "-o", or else "--depth" */
	const char *value; /* or NULL */
	void *target; /* the struct that the row's table fills */
	void *field; /* the member of it that the row names */
};

/* What a row's function returns, other than 0. It has reported any error. */
enum {
	OPTION_INVALID = -1, /* as from tool_error(): the usage status */
	OPTION_FAILED = -2, /* well-formed, but cannot be done: exit with 1 */
	OPTION_ANSWERED = -3, /* nothing is left to do, as after --version */
};

typedef int option_fn(const struct option_use *use);

struct option_spec {
	char letter; /* or 0 */
	const char *name; /* the long one without its dashes, or NULL */
	/*
	 * The value's name, or NULL if it takes none. "[NAME]" is optional, and
	 * may be the next word unless that starts with a dash. "=NAME" is
	 * optional, and must be in the flag's own word.
	 */
	const char *value;
	/* Wrapped to fit. NULL hides the row, and "" shares the next row's text. */
	const char *help;
	option_fn *take; /* NULL accepts the option and does nothing */
	size_t offset, size; /* of the field */
	size_t base; /* the offset of the included struct; options_expand() sets it */
	bool once; /* it is an error if the field is set already */
	const char *alias; /* another spelling of @name */

	long long least, most; /* for option_number() */
	const char *if_last; /* the value, if the line ends where one is due */

	enum completion complete;
	const char *const *choices; /* the values that it takes, up to a NULL */
	/* Or else their names by index, up to a NULL. --help lists these too. */
	const char *(*names)(struct arena *arena, size_t index);

	const struct option_spec *include; /* used in place of the row */
};

/* The functions behind STORE_*(), which a row's own function may call too. */
option_fn option_flag, option_text, option_list, option_number, option_choice;

#define OPTION_FIELD(type, member) \
	.offset = offsetof(type, member), .size = sizeof(((type *)0)->member)
/* Sets a bool. */
#define STORE_TRUE(type, member) .take = option_flag, OPTION_FIELD(type, member)
/* Sets a const char *. The value may not be empty, or be given twice. */
#define STORE_TEXT(type, member) \
	.take = option_text, .once = true, OPTION_FIELD(type, member)
/* Adds to a VEC(const char *). */
#define STORE_LIST(type, member) .take = option_list, OPTION_FIELD(type, member)
/* Sets an integer of 4 or 8 bytes. */
#define STORE_NUMBER(type, member, low, high)                  \
	.take = option_number, .least = (low), .most = (high), \
	OPTION_FIELD(type, member)
/* Sets an enum to the value's index in @list. */
#define STORE_CHOICE(type, member, list) \
	.take = option_choice, .choices = (list), OPTION_FIELD(type, member)
/* Adds the rows of @table, which fills @member. */
#define INCLUDE_OPTIONS(table, type, member) \
	.include = (table), OPTION_FIELD(type, member)

#define ANY_OPERANDS INT_MAX

/* What one command takes. */
struct command_syntax {
	const char *name; /* what follows "sonde", as in "trace record" */
	const char *usage; /* --help's text before the options */
	const char *examples; /* and after them */
	const struct option_spec *options; /* up to an empty row; or NULL */
	int most_operands;
	/* The first operand starts another program's command line. */
	bool runs_command;
	/* It has only some of another tool's flags: others are "not supported". */
	bool is_subset;
	bool usage_lists_options; /* so --help adds no list of them */
	const char *not_offered; /* by completion, as " -c --for " */
	int usage_status; /* the exit status for a bad line; 1 if this is 0 */

	enum completion complete; /* for operands */
	/* Or else this completes operand @index, with completion_offer(). */
	enum completion (*complete_operand)(struct tool *tool, size_t index,
					    const char *word);
};

struct command_line {
	/* If set, the command is over, after an error or an answer to --help. */
	bool done;
	int status;
	char **operands; /* the words that are no options, and a NULL */
	size_t count;
};

/* Takes the options of @argv into @target. @argv[0] is the command's name. */
struct command_line options_parse(struct tool *tool,
				  const struct command_syntax *syntax,
				  void *target, int argc, char **argv);

/*
 * For a row's own function: reads @text, which is all or part of the value.
 * Returns 0, or reports that it is not @unit in that range.
 */
int option_read_number(const struct option_use *use, const char *text,
		       const char *unit, long long least, long long most,
		       long long *number);

/* A command line split into its parts, none of which has been acted on. */
struct option_token {
	enum {
		TOKEN_IS_OPTION,
		TOKEN_IS_OPERAND,
		TOKEN_IS_UNKNOWN,
		TOKEN_LACKS_VALUE,
	} kind;
	const struct option_spec *spec; /* of an option, with or without value */
	const char *value; /* of an option, or the operand */
	const char *word; /* in which it starts */
	int letter; /* of an unknown short option; otherwise 0 */
	bool after_options; /* an operand after "--", or part of a command */
};

typedef VEC(struct option_spec) option_rows;

/* Adds the rows of @table, and of those that it includes, to @rows. */
void options_expand(struct arena *arena, option_rows *rows,
		    const struct option_spec *table, size_t base);

struct option_tokens {
	option_rows rows; /* which the tokens point into */
	struct option_token *items;
	size_t count, room;
};

struct option_tokens options_scan(struct arena *arena,
				  const struct command_syntax *syntax, int argc,
				  char **argv);

/* option_help.c */
void options_print_help(struct arena *arena,
			const struct command_syntax *syntax);
/* Prints what may stand in place of the last word of @argv. */
void options_complete(struct tool *tool, const struct command_syntax *syntax,
		      int argc, char **argv);

#endif
