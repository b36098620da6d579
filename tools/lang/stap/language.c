// SPDX-License-Identifier: GPL-2.0
/* SystemTap's table of operations: from a command line to the front end. */
#include "host/kernel/kernel.h"
#include "lang/stap/flags.h"

static struct run_options *new_options(struct arena *arena)
{
	struct stap_flags *flags = arena_new(arena, struct stap_flags);

	run_options_init(&flags->run, &stap_language);
	flags->run.language_flags = flags;
	return &flags->run;
}

static const struct stap_flags *flags_of(const struct run_options *options)
{
	static const struct stap_flags none;

	return options->language_flags ?: &none;
}

/* Its script is NULL if that cannot be read. */
static struct stap_options new_request(struct tool *tool,
				       struct run_options *options,
				       const struct environment *env)
{
	struct stap_options request = flags_of(options)->request;

	request.env = *env;
	request.script = read_script(tool, options);
	request.args = options->args;
	request.limits = settings_for_compiler(&options->settings);
	return request;
}

static int parse(struct tool *tool, struct run_options *options,
		 const struct environment *env)
{
	struct stap_options request = new_request(tool, options, env);

	return request.script ?
		       stap_parse(&tool->arena, &tool->diag, &request) :
		       -1;
}

static int list(struct tool *tool, struct run_options *options,
		const struct environment *env)
{
	struct stap_options request = new_request(tool, options, env);

	return stap_print_points(tool, options, &request);
}

static const struct program *compile(struct tool *tool,
				     struct run_options *options,
				     const struct environment *env)
{
	struct stap_options request = new_request(tool, options, env);
	struct diag *diag = &tool->diag;
	const struct program *program;
	bool args_used = false;

	if (!request.script)
		return NULL;
	request.args_used = &args_used;
	program = stap_compile(&tool->arena, diag, &request);
	/* Most often it was meant as the value of a flag that takes none. */
	if (program && request.args.count && !args_used)
		tool_warning(
			tool,
			"a script reads it as $1 or @1; to end after a time, use --for",
			"the script does not use its argument '%s'",
			request.args.items[0]);
	if (env->points->missed_tracefs && (!program || diag->warnings)) {
		diag_note(
			diag, NOWHERE,
			"without tracefs, the arguments of some system calls have no names");
		diag_hint(diag, KERNEL_TRACEFS_HINT);
	}
	if (!program || !flags_of(options)->warnings_are_errors ||
	    !diag->warnings)
		return program;
	diag_error(diag, NOWHERE, "-W makes warnings errors");
	return NULL;
}

static const struct program *recompile(struct tool *tool,
				       struct run_options *options,
				       const struct environment *env)
{
	struct stap_options request = new_request(tool, options, env);
	struct diag quiet = tool->diag;

	quiet.no_warnings = true;
	return stap_compile(&tool->arena, &quiet, &request);
}

const struct language stap_language = {
	.id = 0,
	.suffix = ".stp",
	.syntax = &stap_syntax,
	.new_options = new_options,
	.finish_options = stap_finish_options,
	.parse = parse,
	.list = list,
	.compile = compile,
	.recompile = recompile,
	.errors_fail_run = true,
	.hints = &stap_hints,
};
