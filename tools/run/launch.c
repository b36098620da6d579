// SPDX-License-Identifier: GPL-2.0
/* Compiles a script in any language, loads it and runs it. */
#include "run/launch.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/probes/points.h"

/* It is next to the tool where that was built, and in PREFIX/share otherwise. */
const char *data_folder(struct tool *tool, const char *name)
{
	const char *built =
		arena_printf(&tool->arena, "%s/%s", tool->home, name);
	const char *slash = strrchr(tool->home, '/');
	struct stat status;

	if (!stat(built, &status) && S_ISDIR(status.st_mode))
		return built;
	return arena_printf(&tool->arena, "%.*s/share/sonde/%s",
			    (int)(slash - tool->home), tool->home, name);
}

struct environment launch_environment(struct tool *tool,
				      const struct live *live)
{
	const struct run_options *options = live->options;
	pid_t target = live->child.pid ?: options->target;
	uint64_t tick = kernel_tick_ns();
	struct environment env = {
		.library = data_folder(tool, "library"),
		.points = points_new(
			live->kernel,
			options->settings.values[SETTING_KRETACTIVE]),
		.target = target,
		.command = live->child.pid ? live->child.argv[0] : NULL,
		.target_filter[FILTER_PROCESS] = target,
		.target_filter[FILTER_FAMILY] = options->command != NULL,
		.target_filter[FILTER_CGROUP] = (int64_t)options->cgroup_id,
		/* A named session outlives this tool, whose pid may be reused. */
		.target_filter[FILTER_TOOL] = options->name ? 0 : getpid(),
		.hz = (1000000000 + tick / 2) / tick,
		.cpus = sysconf(_SC_NPROCESSORS_ONLN),
		.unprivileged = geteuid() != 0,
		.recording = options->recording,
	};

	points_filter_cgroup(env.points, options->cgroup);
	return env;
}

static int fork_command(struct tool *tool, struct child *child,
			const char *line)
{
	char **argv = child_split(&tool->arena, line);

	if (!argv)
		return tool_error(tool, NULL, "-c takes a command");
	return child_fork(child, tool, argv);
}

static int watch_target(struct live *live, pid_t pid)
{
	int fd = process_watch(pid);

	if (fd < 0)
		return diag_fail(
			live->diag, NULL, "-p %d: %s", pid,
			fd == -EINVAL || fd == -ENOENT ?
				"that is a thread; give its process's id" :
				strerror(-fd));
	live->target_fd = fd;
	return 0;
}

static int open_session(struct tool *tool, struct live *live,
			const struct program *program)
{
	const struct run_options *options = live->options;

	if (options->cgroup && !program->uses_target_filter)
		return tool_error(
			tool, "have its probes test targeted()",
			"--cgroup would change nothing, since the script does not ask for it");
	/* A recorder decides by itself when to end. */
	if (options->target && options->ends_with_target &&
	    !options->recording && watch_target(live, options->target))
		return -1;
	return session_open(&live->session, &tool->diag, tool->home);
}

/* What the kernel's log and 'sonde status' call the script. */
static const char *label_of(struct arena *arena,
			    const struct run_options *options)
{
	struct buffer label = {};
	char path[PATH_MAX];

	if (options->text) {
		buffer_printf(arena, &label, "-%c '", options->text_flag);
		for (const char *c = options->text;
		     *c && label.length < SONDE_LABEL_BYTES; c++)
			if (!isspace((unsigned char)*c))
				buffer_putc(arena, &label, *c);
			else if (c[1] && !isspace((unsigned char)c[1]))
				buffer_putc(arena, &label, ' ');
		buffer_putc(arena, &label, '\'');
	} else if (!strcmp(options->file, "-")) {
		buffer_puts(arena, &label, "(stdin)");
	} else {
		buffer_puts(arena, &label,
			    realpath(options->file, path) ?: options->file);
	}
	vec_for_each(argument, &options->args)
		buffer_printf(arena, &label, " %s", *argument);
	return buffer_text(&label);
}

/* The module is touched only once the script is known to be good. */
static int compile_and_run(struct tool *tool, struct run_options *options,
			   const struct environment *env, struct live *live,
			   int (*run)(struct live *live))
{
	const struct language *language = options->language;
	const struct program *program = language->compile(tool, options, env);

	if (program && options->goal == GOAL_COMPILE)
		return EXIT_SUCCESS;
	if (!program || open_session(tool, live, program))
		return EXIT_FAILURE;
	if (settings_take_defaults(&options->settings, &live->session.info) &&
	    language->recompile)
		program = language->recompile(tool, options, env);
	return !program || live_load(live, program) ? EXIT_FAILURE : run(live);
}

static int reach_goal(struct tool *tool, struct run_options *options,
		      struct live *live, int (*run)(struct live *live))
{
	struct environment env = launch_environment(tool, live);
	int status;

	if (options->goal == GOAL_PARSE)
		status = !!options->language->parse(tool, options, &env);
	else if (options->goal == GOAL_LIST)
		status = !!options->language->list(tool, options, &env);
	else
		status = compile_and_run(tool, options, &env, live, run);
	points_free(env.points);
	return status;
}

int launch_with(struct tool *tool, struct run_options *options,
		int (*run)(struct live *live), void *context)
{
	struct live live = { .diag = &tool->diag,
			     .options = options,
			     .label = label_of(&tool->arena, options),
			     .context = context,
			     .kernel = kernel_new(NULL) };
	int status = EXIT_FAILURE;

	if (options->goal != GOAL_RUN)
		kallsyms_fake_hidden_addresses(kernel_symbols(live.kernel));
	settings_read_defaults(&options->settings);
	if (options->goal == GOAL_PARSE || !options->command ||
	    !fork_command(tool, &live.child, options->command))
		status = reach_goal(tool, options, &live, run);
	live_close(&live);
	kernel_free(live.kernel);
	return status;
}

int launch(struct tool *tool, struct run_options *options)
{
	bool detach = options->detach && options->goal != GOAL_LIST;
	int status = -1;

	if (detach && !options->output)
		options->name =
			options->detached_name ?:
				arena_printf(&tool->arena, "stap_%d", getpid());
	if (options->name)
		return launch_detached(tool, options);
	if (detach)
		status = daemon_fork(&tool->diag, &options->daemon_fd);
	return status < 0 ? launch_with(tool, options, live_run, NULL) : status;
}
