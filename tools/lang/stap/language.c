// SPDX-License-Identifier: GPL-2.0
/* From a SystemTap script to a loaded session. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "lang/stap/stap.h"
#include "run/live.h"

struct stap_options script_options(struct cli *cli, const struct flags *flags,
				   struct kernel *kernel)
{
	struct points *points =
		points_new(kernel, flags->settings.values[SETTING_KRETACTIVE]);
	uint64_t tick = kernel_tick_ns();

	points_filter_cgroup(points, flags->cgroup);
	return (struct stap_options){
		.extras = flags->extras.items,
		.extra_count = flags->extras.count,
		.folders = flags->folders.items,
		.folder_count = flags->folders.count,
		.env.library = find_data_folder(cli, "library"),
		.skip_badvars = flags->skip_badvars,
		.env.recording = flags->recording,
		.env.points = points,
		.args = flags->args.items,
		.arg_count = flags->args.count,
		.globals = flags->globals.items,
		.global_count = flags->globals.count,
		.limits = settings_for_compiler(&flags->settings),
		.env.target = flags->target,
		.env.command = command_program(cli, flags),
		.env.hz = (1000000000 + tick / 2) / tick,
		.env.cpus = sysconf(_SC_NPROCESSORS_ONLN),
	};
}

static const struct program *compile(struct cli *cli, const struct flags *flags,
				     const struct stap_options *options)
{
	const struct program *program =
		stap_compile(&cli->arena, &cli->diag, options);

	/* Most often it was meant as the value of a flag that takes none. */
	if (program && options->arg_count && !*options->args_used) {
		diag_warning(&cli->diag, NOWHERE,
			     "the script does not use its argument '%s'",
			     options->args[0]);
		if (!cli->diag.no_warnings)
			diag_hint(
				&cli->diag,
				"a script reads it as $1 or @1; to end after a time, use --for");
	}
	if (points_missed_tracefs(options->env.points) &&
	    (!program || cli->diag.warnings)) {
		diag_note(
			&cli->diag, NOWHERE,
			"without tracefs, the arguments of some system calls have no names");
		diag_hint(&cli->diag, KERNEL_TRACEFS_HINT);
	}
	if (!program || !flags->strict || !cli->diag.warnings)
		return program;
	diag_error(&cli->diag, NOWHERE, "-W makes warnings errors");
	return NULL;
}

/* The module is touched only once the script is known to be good. */
static int compile_and_run(struct cli *cli, struct flags *flags,
			   struct stap_options *options, struct live *live,
			   int (*run)(struct live *live))
{
	const struct program *program = compile(cli, flags, options);
	struct session *session = &live->session;
	struct diag quiet;

	if (!program || flags->last_pass < LAST_PASS)
		return program ? EXIT_SUCCESS : EXIT_FAILURE;
	if (launch_open(cli, live, program))
		return EXIT_FAILURE;
	if (settings_take_defaults(&flags->settings, &session->info)) {
		options->limits = settings_for_compiler(&flags->settings);
		quiet = cli->diag;
		quiet.no_warnings = true;
		program = stap_compile(&cli->arena, &quiet, options);
		if (!program)
			return EXIT_FAILURE;
	}
	return live_load(live, program) ? EXIT_FAILURE : run(live);
}

int stap_launch(struct cli *cli, struct flags *flags, struct live *live,
		int (*run)(struct live *live))
{
	struct stap_options options = script_options(cli, flags, live->kernel);
	int status = EXIT_FAILURE;
	bool args_used = false;

	options.args_used = &args_used;
	options.script = flags->script;
	options.env.target = live->child.pid ?: flags->target;
	set_target_filter(options.env.target_filter, flags,
			  (pid_t)options.env.target);
	if (flags->last_pass > 1)
		status = compile_and_run(cli, flags, &options, live, run);
	else if (!stap_parse(&cli->arena, &cli->diag, &options))
		status = EXIT_SUCCESS;
	points_free(options.env.points);
	return status;
}
