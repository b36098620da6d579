// SPDX-License-Identifier: GPL-2.0
/* The command line of dtrace. */
#include "lang/d/flags.h"

#include <string.h>
#include <unistd.h>

#define EXIT_USAGE 2

/* stap has two of these letters: its -s takes megabytes, and its -m a name. */
bool d_claims_option(struct arena *arena, char letter, const char *value)
{
	if (letter == 's')
		return !strcmp(value, "-") ||
		       language_of_file(arena, value,
					shebang_peek(arena, value)) ==
			       &d_language ||
		       (value[strspn(value, "0123456789")] &&
			!access(value, F_OK));
	if (letter == 'm')
		return strchr(value, '{');
	return letter == 'n' || letter == 'f' || letter == 'P';
}

static enum d_field last_field(char letter)
{
	if (letter == 'P')
		return D_PROVIDER;
	if (letter == 'm')
		return D_MODULE;
	return letter == 'f' ? D_FUNCTION : D_NAME;
}

/* The first input stands for the whole program in "sonde status" and in $0. */
static void add_input(struct tool *tool, struct d_flags *flags, size_t index,
		      char letter, const char *value)
{
	struct d_input *inputs;

	vec_add(&tool->arena, &flags->request.inputs);
	inputs = flags->request.inputs.items;
	memmove(inputs + index + 1, inputs + index,
		(flags->request.inputs.count - 1 - index) * sizeof(*inputs));
	inputs[index] =
		(struct d_input){ letter, value, .last = last_field(letter) };
	flags->run.file = inputs->letter == 's' ? inputs->value : NULL;
	flags->run.text = inputs->letter == 's' ? NULL : inputs->value;
	flags->run.text_flag = inputs->letter;
}

static int take_input(const struct option_use *use)
{
	struct d_flags *flags = use->target;

	/* A last -s reads stdin, but on a #! line it stands for the script itself. */
	if (!flags->run.in_shebang || use->value != use->spec->if_last)
		add_input(use->tool, flags, flags->request.inputs.count,
			  use->spec->letter, use->value);
	return 0;
}

static int take_process(const struct option_use *use)
{
	struct run_options *run = use->target;

	if (run->command || run->target)
		return tool_error(
			use->tool,
			"a session has one $target; pass other pids as arguments, for $1 and so on",
			"only one -c or -p may be given");
	if (use->spec->letter == 'p')
		return take_target(use);
	run->command = use->value;
	return 0;
}

static int take_d_option(const struct option_use *use)
{
	/* These flags, and -b, are short for an option of -x. */
	static const char *const shorthands[CHAR_MAX] = {
		['q'] = "quiet",
		['F'] = "flowindent",
		['Z'] = "zdefs",
		['w'] = "destructive",
	};
	const char *text = shorthands[(int)use->spec->letter] ?: use->value;
	struct arena *arena = &use->tool->arena;
	struct d_flags *flags = use->target;
	struct d_option_error error;

	if (use->spec->letter == 'b')
		text = arena_printf(arena, "bufsize=%s", text);
	error = d_options_set(arena, &flags->options, text, true);
	if (!error.text)
		return 0;
	tool_error(use->tool, error.hint, "%s", error.text);
	return OPTION_FAILED;
}

static int take_macro(const struct option_use *use)
{
	struct d_flags *flags = use->target;
	struct arena *arena = &use->tool->arena;

	vec_push(arena, &flags->request.cpp.macros,
		 arena_printf(arena, "%c%s", use->spec->letter, use->value));
	return 0;
}

static int take_goal(const struct option_use *use)
{
	struct run_options *run = use->target;

	if (run->goal != GOAL_LIST)
		run->goal = use->spec->letter == 'l' ? GOAL_LIST : GOAL_COMPILE;
	return 0;
}

/* Wrapper scripts read the language's level from a line of this shape. */
static int print_version(const struct option_use *use)
{
	(void)use;
	puts("dtrace: Sun D 2.0 (sonde " SONDE_VERSION ")");
	return OPTION_ANSWERED;
}

static int reject(const struct option_use *use)
{
	const char *hint = "'sonde dtrace --help' lists the flags";
	char letter = use->spec->letter;

	if (letter == 'h' || letter == 'G')
		hint = "to build USDT probes into a program, use the dtrace of systemtap-sdt-dev; for help, use --help";
	else if (letter == 'i')
		hint = "give the probe's name with -n";
	else if (letter == 'a' || letter == 'A')
		hint = "'sonde start' leaves a session that needs no tool";
	else if (letter == 'L')
		hint = "give each of the library's files with -s, first";
	return tool_error(use->tool, hint,
			  "dtrace's flag %s%s is not supported", use->flag,
			  use->value ?: "");
}

/* clang-format off */
#define NO_FLAG(letter) { letter, .take = reject }

static const struct option_spec options[] = {
	{ 's', NULL, "FILE", "read the program from FILE",
	  .take = take_input, .if_last = "-", .complete = COMPLETE_FILE },
	{ 'n', NULL, "CLAUSES",
	  "[[[PROVIDER:]MODULE:]FUNCTION:]NAME [/PREDICATE/] [{ ACTIONS }]",
	  .take = take_input },
	{ 'f', NULL, "CLAUSES", "the same, where a probe ends with its function",
	  .take = take_input },
	{ 'm', NULL, "CLAUSES", "... with its module", .take = take_input },
	{ 'P', NULL, "CLAUSES", "... with its provider", .take = take_input },
	{ 'c', NULL, "COMMAND",
	  "run COMMAND as $target once probes are live, and end with it",
	  .take = take_process, .complete = COMPLETE_COMMAND },
	{ 'p', NULL, "PID", "set $target to PID, and end with it",
	  .take = take_process, .complete = COMPLETE_PID },
	{ .include = session_options },
	{ 'o', NULL, "FILE", "add the output to FILE",
	  STORE_TEXT(struct run_options, output), .complete = COMPLETE_FILE },
	{ 'q', NULL, NULL, "print only what the program prints", .take = take_d_option },
	{ 'F', NULL, NULL, "indent the output by calls and returns",
	  .take = take_d_option },
	{ 'Z', NULL, NULL, "allow descriptions that match no probe",
	  .take = take_d_option },
	{ 'w', NULL, NULL, "allow system()", .take = take_d_option },
	{ 'b', NULL, "SIZE", "size of each CPU's output buffer, as 512k or 4m",
	  .take = take_d_option },
	{ 'x', NULL, "OPTION", "set NAME or NAME=VALUE, as '#pragma D option' does:",
	  .take = take_d_option, .names = d_option_name },
	{ 'C', NULL, NULL, "run the C preprocessor, which is built in",
	  STORE_TRUE(struct d_flags, request.cpp.wanted) },
	{ 'D', NULL, "MACRO", "for -C: define NAME or NAME=VALUE", .take = take_macro },
	{ 'U', NULL, "MACRO", "for -C: undefine it", .take = take_macro },
	{ 'I', NULL, "FOLDER", "for -C: look there for #include files",
	  STORE_LIST(struct d_flags, request.cpp.folders), .complete = COMPLETE_FOLDER },
	{ 'e', NULL, NULL, "only compile", .take = take_goal },
	{ 'l', NULL, NULL, "list the probes that match, or all", .take = take_goal },
	{ 'v', NULL, NULL,
	  "with -l, add their arguments' types; otherwise, show the memory "
	  "estimate, and counts of hits and records",
	  STORE_TRUE(struct run_options, verbose) },
	{ 'V', "version", NULL, "print the version", .take = print_version },

	{ '3', NULL, "=2", .take = reject }, { '6', NULL, "=4", .take = reject },
	NO_FLAG('a'), NO_FLAG('A'), NO_FLAG('B'), NO_FLAG('d'), NO_FLAG('G'),
	NO_FLAG('h'), NO_FLAG('H'), NO_FLAG('i'), NO_FLAG('L'), NO_FLAG('O'),
	NO_FLAG('S'), NO_FLAG('u'), NO_FLAG('W'), NO_FLAG('X'),
	{}
};
/* clang-format on */

const struct command_syntax d_syntax = {
	.name = "dtrace",
	.usage =
		"Usage: sonde dtrace [FLAGS] -s FILE [ARGS]     '-' reads the program from stdin\n"
		"       sonde dtrace [FLAGS] -n CLAUSES [ARGS]\n"
		"       sonde dtrace -l [-v] [-n PROBE]\n"
		"Run a D program. ARGS are its $1, $2 and so on. Ctrl-C runs END, and prints the\n"
		"aggregations. The first five flags may repeat, and make one program.\n",
	.examples =
		"Examples:\n"
		"  sonde dtrace -n 'syscall:::entry { @[execname] = count() }' --for 5s\n"
		"  sonde dtrace -c 'ls /' -qn 'syscall::openat:entry /pid == $target/ {\n"
		"      printf(\"%s\\n\", copyinstr(arg1)) }'\n"
		"  sonde dtrace -s reads.d -p 1234\n"
		"  sonde dtrace -lv -n 'fbt::vfs_read:entry'\n",
	.options = options,
	.most_operands = ANY_OPERANDS,
	.usage_status = EXIT_USAGE,
};

int d_finish_options(struct tool *tool, struct run_options *run,
		     bool script_first)
{
	struct d_flags *flags = run->language_flags;
	const struct d_preprocessing *cpp = &flags->request.cpp;

	if (script_first) {
		add_input(tool, flags, 0, 's', *run->args.items++);
		run->args.count--;
	}
	if (!flags->request.inputs.count && run->goal == GOAL_LIST)
		add_input(tool, flags, 0, 'n', ":::");
	if (!flags->request.inputs.count)
		return tool_error(
			tool,
			"give -n 'PROBE { ACTIONS }' or -s FILE; see --help",
			"no probes were given");
	if (!cpp->wanted && (cpp->macros.count || cpp->folders.count))
		diag_warning(&tool->diag, NOWHERE,
			     "-D, -U and -I do nothing without -C");
	return 0;
}
