// SPDX-License-Identifier: GPL-2.0
/* The command line of a ready script, after "sonde run" or "sonde start". */
#include <stdlib.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/json.h"
#include "cli/cli.h"
#include "run/launch.h"

static int take_only_target(const struct option_use *use)
{
	struct run_options *options = use->target;

	if (options->target || options->command || options->cgroup)
		return tool_error(use->tool, NULL,
				  "give only one of -p, -c and --cgroup");
	if (use->spec->letter == 'c')
		return option_text(use);
	return use->spec->letter == 'p' ? take_target(use) : take_cgroup(use);
}

static int reject_target(const struct option_use *use)
{
	return tool_error(
		use->tool, NULL,
		"this script watches the whole host, and takes no -p, -c or --cgroup");
}

static int reject_x(const struct option_use *use)
{
	return tool_error(use->tool,
			  "a process comes after -p, and a limit after -D",
			  "a ready script takes no -x");
}

static int reject_list(const struct option_use *use)
{
	return tool_error(use->tool, NULL, "--list takes no script");
}

static int print_source(const struct option_use *use)
{
	const struct source *source = read_script(use->tool, use->target);

	if (!source)
		return OPTION_FAILED;
	fputs(source->text, stdout);
	return OPTION_ANSWERED;
}

/* clang-format off */
const struct option_spec ready_options[] = {
	{ 'p', NULL, "PID", "TARGET is this process; end with it",
	  .take = take_only_target, .complete = COMPLETE_PID },
	{ 'c', NULL, "COMMAND", "TARGET is this command and its descendants; end with it",
	  .take = take_only_target, OPTION_FIELD(struct run_options, command),
	  .complete = COMPLETE_COMMAND },
	{ 0, "cgroup", "PATH", "TARGET is this cgroup, and those below it",
	  .take = take_only_target, .complete = COMPLETE_FOLDER },
	{ 'd', "for", "DURATION", "end after 500ms, 90s, 1h30m or 7d, or else at Ctrl-C",
	  .take = take_duration, .once = true, OPTION_FIELD(struct run_options, timeout_ms) },
	{ .include = format_options },
	{ 'o', NULL, "FILE", "write the output to FILE",
	  STORE_TEXT(struct run_options, output), .complete = COMPLETE_FILE },
	{ .include = limit_options },
	{ 'v', NULL, NULL, "show the memory estimate, and counts of hits and records",
	  .take = take_verbose },
	{ 0, "source", NULL, "print the script, to read or to change",
	  .take = print_source },
	{ 'x', NULL, "VALUE", .take = reject_x },
	{ 0, "list", .take = reject_list },
	{}
};

static const struct option_spec options_without_target[] = {
	{ 'p', NULL, "PID", .take = reject_target },
	{ 'c', NULL, "COMMAND", .take = reject_target },
	{ 0, "cgroup", "PATH", .take = reject_target },
	{ .include = ready_options },
	{}
};
/* clang-format on */

/* @function is the operand after the script's name, or NULL. */
static int finish_options(struct tool *tool, const struct ready *ready,
			  struct run_options *options, const char *function)
{
	struct arena *arena = &tool->arena;
	const char *hint = arena_printf(
		arena, "'sonde run %s --help' has examples", ready->name);

	if (ready->needs_target && !options->target && !options->command &&
	    !options->cgroup)
		return tool_error(
			tool, hint,
			"%s needs -p PID, -c COMMAND or --cgroup PATH",
			ready->name);
	if (ready->needs_function && !function)
		return tool_error(tool, hint, "%s needs a function",
				  ready->name);
	if (function)
		vec_push(arena, &options->args,
			 expand_probe_shorthand(arena, function));
	if (!options->timeout_ms && ready->duration)
		options->timeout_ms = duration_parse(ready->duration);
	if (options->name)
		return check_session_name(tool, options->name);
	options->ends_with_target = true;
	/* Most print nothing until they end. */
	if (isatty(STDERR_FILENO) && !options->command)
		options->greeting = arena_printf(
			arena, "Tracing%s%s; Ctrl-C ends it.\n",
			options->timeout_ms ? " for " : "",
			options->timeout_ms ?
				duration_text(arena, options->timeout_ms) :
				"");
	return 0;
}

int run_ready_script(struct tool *tool, const struct ready *ready, bool named,
		     int argc, char **argv)
{
	struct arena *arena = &tool->arena;
	const struct command_syntax syntax = {
		.name = arena_printf(arena, "run %s", ready->name),
		.usage = arena_printf(arena, "%s\n", ready->usage),
		.examples = ready->examples,
		.options = ready->takes_target ? ready_options :
						 options_without_target,
		.most_operands = named + 1 + ready->needs_function,
	};
	struct run_options *options = default_language->new_options(arena);
	struct command_line line;

	options->file = ready->path;
	if (language_take_shebang(tool, options,
				  shebang_peek(arena, ready->path)))
		return EXIT_FAILURE;
	/* Skipped hits and errors are reported, but do not end the session. */
	settings_set(&options->settings, SETTING_MAXSKIPPED, UINT32_MAX);
	settings_set(&options->settings, SETTING_MAXERRORS, UINT32_MAX - 1);
	line = options_parse(tool, &syntax, options, argc, argv);
	if (line.done)
		return line.status;
	options->name = named ? line.operands[0] : NULL;
	if (finish_options(tool, ready, options, line.operands[named + 1]))
		return EXIT_FAILURE;
	return launch(tool, options);
}

int list_ready_scripts(struct tool *tool, int argc, char **argv)
{
	static const struct option_spec rows[] = {
		{ .name = "list" }, { .include = format_options }, {}
	};
	static const struct command_syntax syntax = {
		.name = "run --list",
		.usage = "Usage: sonde run --list [--format FORMAT]\n"
			 "List the ready scripts.\n",
		.examples = "Examples:\n  sonde run --list\n",
		.options = rows,
	};
	struct run_options options = {};
	struct command_line line =
		options_parse(tool, &syntax, &options, argc, argv);
	ready_vec all = ready_all(tool);

	if (line.done)
		return line.status;
	vec_for_each(ready, &all) {
		struct text text = {};

		if (options.format == OUTPUT_TEXT) {
			printf("%-12s %s\n", ready->name, ready->summary);
			continue;
		}
		json_begin(&text, "script");
		json_string(&text, "name", ready->name);
		json_string(&text, "summary", ready->summary);
		json_print_line(&text, stdout);
	}
	return EXIT_SUCCESS;
}

enum completion complete_script(struct tool *tool, const char *word)
{
	ready_vec all = ready_all(tool);

	vec_for_each(ready, &all)
		completion_offer(word, ready->name);
	return COMPLETE_FILE;
}
