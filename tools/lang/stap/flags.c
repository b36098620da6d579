// SPDX-License-Identifier: GPL-2.0
/* The command line of stap. */
#include "lang/stap/flags.h"

#include <dirent.h>
#include <elfutils/version.h>
#include <string.h>
#include <unistd.h>

#include "base/duration.h"

/* stap numbers its passes from parsing to running. */
#define LAST_PASS 5

static int take_text(const struct option_use *use)
{
	struct run_options *options = use->target;

	if (options->text)
		return tool_error(use->tool, NULL,
				  "only one of -e, -l and -L may be given");
	options->text = use->value;
	options->text_flag = use->spec->letter;
	if (options->text_flag != 'e')
		options->goal = GOAL_LIST;
	options->list_variables = options->text_flag == 'L';
	return 0;
}

static int take_seconds(const struct option_use *use)
{
	long long seconds;

	return option_read_number(use, use->value, "seconds", 1, INT_MAX, &seconds) ?:
		       run_options_set_timeout(use, seconds * 1000);
}

static int take_file_series(const struct option_use *use)
{
	struct run_options *options = use->target;
	char *rest = arena_strdup(&use->tool->arena, use->value);
	const char *size = strsep(&rest, ",");
	long long mb, count = 0;

	if (option_read_number(use, size, "megabytes", 1, INT_MAX, &mb) ||
	    (rest && option_read_number(use, rest, "a number of files", 1,
					INT_MAX, &count)))
		return OPTION_INVALID;
	options->file_mb = mb;
	options->file_count = count;
	return 0;
}

static int take_name(const struct option_use *use)
{
	return option_text(use) ?: check_session_name(use->tool, use->value);
}

static int take_folder(const struct option_use *use)
{
	DIR *folder = opendir(use->value);

	if (!folder)
		return tool_perror(use->tool, NULL, "-I %s", use->value);
	closedir(folder);
	return option_list(use);
}

static int take_global(const struct option_use *use)
{
	if (!strchr(use->value, '='))
		return tool_error(use->tool, NULL,
				  "-G takes NAME=VALUE, not '%s'", use->value);
	return option_list(use);
}

/* A digit for each pass. */
static int take_verbosity(const struct option_use *use)
{
	struct run_options *options = use->target;
	const char *digits = use->value;
	size_t count = strlen(digits);

	if (!count || count > LAST_PASS || digits[strspn(digits, "0123456789")])
		return tool_error(use->tool, NULL,
				  "--vp takes one to five digits, not '%s'",
				  digits);
	for (size_t i = 0; i < count; i++) {
		options->progress |= digits[i] > '0';
		options->verbose |= digits[i] >
				    (i == LAST_PASS - 1 ? '1' : '0');
	}
	return 0;
}

static int hide_warnings(const struct option_use *use)
{
	use->tool->diag.no_warnings = true;
	return 0;
}

static int take_last_pass(const struct option_use *use)
{
	struct run_options *options = use->target;
	long long pass;

	if (option_read_number(use, use->value, "a pass", 1, LAST_PASS,
			       &pass)) {
		/* sonde's other commands take a process after -p. */
		diag_hint(&use->tool->diag, "a process id comes after -x");
		return OPTION_INVALID;
	}
	if (options->goal != GOAL_LIST)
		options->goal = pass == 1	 ? GOAL_PARSE :
				pass < LAST_PASS ? GOAL_COMPILE :
						   GOAL_RUN;
	return 0;
}

/* Wrapper scripts read the language's level from a line of this shape. */
static int print_version(const struct option_use *use)
{
	(void)use;
	printf("Systemtap translator/driver (version %s/0.%d, sonde %s)\n",
	       STAP_VERSION, _ELFUTILS_VERSION, SONDE_VERSION);
	return OPTION_ANSWERED;
}

static const char *const colours[] = { "never", "always", "auto", NULL };

static int take_colour(const struct option_use *use)
{
	const char *when = use->value ?: "always";

	if (!strcmp(when, "always") || !strcmp(when, "never"))
		use->tool->diag.colour = !strcmp(when, "always");
	else if (strcmp(when, "auto") != 0)
		return tool_error(
			use->tool, NULL,
			"--color takes never, always or auto, not '%s'", when);
	return 0;
}

/*
 * The value is not needed, but sonde's other commands take a duration after -d,
 * so that error is caught. Anything without a slash may name a kernel module.
 */
static int check_symbol_file(const struct option_use *use)
{
	struct arena *arena = &use->tool->arena;
	const char *path = use->value;

	if (!access(path, F_OK))
		return 0;
	if (strchr(path, '/'))
		return tool_perror(use->tool, NULL, "-d %s", path);
	if ((!duration_parse(path) && path[strspn(path, "0123456789.")]) ||
	    !access(arena_printf(arena, "/sys/module/%s", path), F_OK))
		return 0;
	return tool_error(
		use->tool,
		arena_printf(arena, "to end after that long, use --for %s",
			     path),
		"stap's -d names a file with symbols, and there is no '%s'",
		path);
}

static int reject(const struct option_use *use)
{
	const char *hint = "'sonde stap --help' lists the flags";

	if (!strcmp(use->flag, "-g"))
		hint = "there is no guru mode: a script can never change the host";
	else if (!strcmp(use->flag, "--suppress-time-limits"))
		hint = "-D MAXACTION=N lets handlers run longer";
	return tool_error(use->tool, hint, "stap's flag %s is not supported",
			  use->flag);
}

/* clang-format off */
#define NO_FLAG(letter) { letter, .take = reject }
#define NO_LONG_FLAG(name) { 0, name, "=VALUE", .take = reject }

static const struct option_spec options[] = {
	{ 'e', NULL, "SCRIPT", "run this text, and not a file", .take = take_text },
	{ 'c', NULL, "COMMAND",
	  "run COMMAND as target() once probes are live, and end with it",
	  STORE_TEXT(struct run_options, command), .complete = COMPLETE_COMMAND },
	{ 'x', NULL, "PID", "set target() to PID",
	  .take = take_target, .once = true, OPTION_FIELD(struct run_options, target),
	  .complete = COMPLETE_PID },
	{ 'T', NULL, "SECONDS", "end after this long", .take = take_seconds },
	{ .include = session_options },
	{ 'o', NULL, "FILE", "write the output to FILE",
	  STORE_TEXT(struct run_options, output), .complete = COMPLETE_FILE },
	{ 'S', NULL, "MB[,COUNT]",
	  "with -o: write FILE.0, FILE.1 and so on, of this size, and keep the "
	  "last COUNT. An earlier series of that name is removed.",
	  .take = take_file_series },
	{ 'F', NULL, NULL,
	  "return once probes are live: with -o as a daemon, whose pid is "
	  "printed, or else as a named session",
	  STORE_TRUE(struct run_options, detach) },
	{ 'm', NULL, "NAME", "that session's name", .take = take_name, .once = true,
	  OPTION_FIELD(struct run_options, detached_name) },
	{ 'E', NULL, "SCRIPT", "add this to the script",
	  STORE_LIST(struct stap_flags, request.extras) },
	{ 'I', NULL, "FOLDER", "look there for your own functions, aliases and macros",
	  .take = take_folder, OPTION_FIELD(struct stap_flags, request.folders),
	  .complete = COMPLETE_FOLDER },
	{ 'G', NULL, "NAME=VALUE", "set a global variable",
	  .take = take_global, OPTION_FIELD(struct stap_flags, request.globals) },
	{ .include = limit_options },
	{ 'v', NULL, NULL, "show the memory estimate, and counts of hits and records",
	  .take = take_verbose },
	{ 't', NULL, NULL, "show each probe's hits and time at the end",
	  STORE_TRUE(struct run_options, timing) },
	{ 0, "skip-badvars", NULL, "take 0 for a $variable that is not there",
	  STORE_TRUE(struct stap_flags, request.skip_badvars) },
	{ 0, "suppress-handler-errors", NULL,
	  "count run-time errors and skipped hits, and go on",
	  STORE_TRUE(struct run_options, suppress_errors) },
	{ 0, "vp", "DIGITS", "verbosity by pass; 00001 says when probes are live",
	  .take = take_verbosity },
	{ 'w', NULL, NULL, "hide the script's warnings", .take = hide_warnings },
	{ 'W', NULL, NULL, "make the script's warnings errors",
	  STORE_TRUE(struct stap_flags, warnings_are_errors) },
	{ 'p', NULL, "PASS", "1 only checks the syntax, and 4 only compiles",
	  .take = take_last_pass },
	{ 'l', NULL, "POINT", "list the probe points that match", .take = take_text },
	{ 'L', NULL, "POINT", "list them with their variables", .take = take_text },
	{ 'V', "version", NULL, "print the level of the language, and sonde's version",
	  .take = print_version },
	{ 0, "color", "=WHEN", "never, always or auto",
	  .take = take_colour, .choices = colours, .alias = "colour" },
	{ 'd', NULL, "FILE", "", .take = check_symbol_file, .complete = COMPLETE_FILE },
	{ 0, "ldd", .help = "" },
	{ 0, "all-modules", .help = "accepted; stacks have symbols without them" },

	NO_FLAG('a'), NO_FLAG('B'), NO_FLAG('b'), NO_FLAG('g'), NO_FLAG('i'),
	NO_FLAG('k'), NO_FLAG('P'), NO_FLAG('R'), NO_FLAG('r'), NO_FLAG('u'),
	NO_LONG_FLAG("bpf"), NO_LONG_FLAG("check-version"),
	NO_LONG_FLAG("clean-cache"), NO_LONG_FLAG("compatible"),
	NO_LONG_FLAG("disable-cache"), NO_LONG_FLAG("download-debuginfo"),
	NO_LONG_FLAG("dump-functions"), NO_LONG_FLAG("dump-probe-aliases"),
	NO_LONG_FLAG("dump-probe-types"), NO_LONG_FLAG("dyninst"),
	NO_LONG_FLAG("example"), NO_LONG_FLAG("interactive"),
	NO_LONG_FLAG("list-servers"), NO_LONG_FLAG("modinfo"),
	NO_LONG_FLAG("monitor"), NO_LONG_FLAG("no-global-var-display"),
	NO_LONG_FLAG("poison-cache"), NO_LONG_FLAG("privilege"),
	NO_LONG_FLAG("prologue-searching"), NO_LONG_FLAG("remote"),
	NO_LONG_FLAG("remote-prefix"), NO_LONG_FLAG("rlimit-as"),
	NO_LONG_FLAG("rlimit-cpu"), NO_LONG_FLAG("rlimit-fsize"),
	NO_LONG_FLAG("rlimit-nproc"), NO_LONG_FLAG("rlimit-stack"),
	NO_LONG_FLAG("runtime"), NO_LONG_FLAG("save-uprobes"),
	NO_LONG_FLAG("sign-module"), NO_LONG_FLAG("suppress-time-limits"),
	NO_LONG_FLAG("sysenv"), NO_LONG_FLAG("sysroot"),
	NO_LONG_FLAG("target-namespaces"), NO_LONG_FLAG("trust-servers"),
	NO_LONG_FLAG("unprivileged"), NO_LONG_FLAG("use-server"),
	NO_LONG_FLAG("use-server-on-error"),
	{}
};
/* clang-format on */

const struct command_syntax stap_syntax = {
	.name = "stap",
	.usage =
		"Usage: sonde stap [FLAGS] FILE [ARGS]       '-' reads the script from stdin\n"
		"       sonde stap [FLAGS] -e SCRIPT [ARGS]\n"
		"       sonde stap -l POINT | -L POINT\n"
		"Run a SystemTap script. Flags may also follow it. Ctrl-C runs the end probes.\n",
	.examples =
		"Examples:\n"
		"  sonde stap -T 5 -e 'global n; probe syscall.* { n[execname(), name]++ }'\n"
		"  sonde stap -c 'ls /' -e 'probe syscall.openat {\n"
		"      if (pid() == target()) println(filename) }'\n"
		"  sonde stap -e 'probe kernel.function(\"vfs_read\") { print_backtrace(); exit() }'\n"
		"  sonde stap -L 'kernel.trace(\"sched:*\")'\n",
	.options = options,
	.most_operands = ANY_OPERANDS,
	.complete = COMPLETE_FILE,
};

static const char *find_conflict(const struct run_options *run)
{
	if (run->command && run->target)
		return "-c and -x both set target(); give one of them";
	if (run->file_mb && !run->output)
		return "-S splits the file of -o; give that too";
	if (run->detached_name && (!run->detach || run->output))
		return "-m names the session that -F leaves without -o; a script is no module here";
	if (run->name && run->detach)
		return "'sonde start' detaches without -F";
	return NULL;
}

/* Without -e, the first operand is the script, whatever its name. */
int stap_finish_options(struct tool *tool, struct run_options *run,
			bool script_first)
{
	const char *conflict = find_conflict(run);

	(void)script_first;
	if (conflict)
		return tool_error(tool, NULL, "%s", conflict);
	if (run->text)
		return 0;
	if (!run->args.count)
		return tool_error(
			tool,
			"name a file, '-' for stdin, or -e 'SCRIPT'; see --help",
			"no script was given");
	run->file = *run->args.items++;
	run->args.count--;
	return 0;
}
