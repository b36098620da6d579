// SPDX-License-Identifier: GPL-2.0
/* Starts a named session, which runs on after the tool has returned. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "run/launch.h"

#define NEEDS_TOOL \
	" needs the tool to keep running, but a named session runs without it"

/*
 * A script with user stacks leaves a process behind, which loads the unwind
 * tables of programs that start later.
 */
struct helper {
	struct session session;
	struct unwind_loader unwind_loader;
};

static void report_started(const struct live *live)
{
	const char *name = live->options->name;

	if (live->session.status.stop_cause)
		diag_note(
			live->diag, NOWHERE,
			"'%s' has ended already; 'sonde stop %s' prints its output",
			name, name);
	else if ((isatty(STDERR_FILENO) && !live->options->recording) ||
		 live->options->detach)
		fprintf(live->diag->out,
			"'%s' is running. Next: sonde status, show, attach or stop %s\n",
			name, name);
}

static void warn_no_helper(struct diag *diag, int error)
{
	fprintf(diag->out,
		"WARNING: stacks in programs that start later will be cut short: cannot start a helper: %s\n",
		strerror(error));
}

/* Commands would run whenever someone next reads the output, and as that user. */
static bool runs_commands(const struct live *live)
{
	const struct program *program = live->session.program;

	for (size_t i = 0; i < program->format_count; i++) {
		if (program->formats[i].destination != FORMAT_COMMAND)
			continue;
		diag_error(live->diag, NOWHERE, "system()" NEEDS_TOOL);
		diag_hint(live->diag, "use '%s'",
			  live_hints(live)->system_command);
		return true;
	}
	return false;
}

static int start(struct live *live)
{
	struct sonde_session_info info = { .id = live->session.load.id };
	struct helper *helper = live->context;
	int status = runs_commands(live) ? EXIT_FAILURE : live_start(live);
	int error;
	struct session device = {};

	if (status)
		return status;
	report_started(live);
	if (!live->unwind_loader.pool || live->session.status.stop_cause)
		return EXIT_SUCCESS;
	error = session_open(&device, live->diag, "") ?:
			session_join(&device, &info, false, &helper->session);
	session_close(&device);
	if (error) {
		warn_no_helper(live->diag, -error);
		return EXIT_SUCCESS;
	}
	helper->unwind_loader = live->unwind_loader;
	helper->unwind_loader.session = &helper->session;
	live->unwind_loader = (struct unwind_loader){};
	return EXIT_SUCCESS;
}

/* It holds on to no terminal, pipe or folder, and ends with the session. */
static void become_helper(struct tool *tool, struct helper *helper)
{
	int null = open("/dev/null", O_RDWR), fd = helper->session.fd;

	setsid();
	prctl(PR_SET_NAME, "sonde-helper");
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	for (int stream = 0; stream <= STDERR_FILENO; stream++)
		dup2(null, stream);
	if (fd > STDERR_FILENO + 1)
		close_range(STDERR_FILENO + 1, fd - 1, 0);
	close_range(fd + 1, ~0u, 0);
	arena_free(&tool->arena);
	malloc_trim(0);
	if (!chdir("/"))
		unwind_loader_follow(&helper->unwind_loader);
	_exit(EXIT_SUCCESS);
}

static void fork_helper(struct tool *tool, struct helper *helper)
{
	pid_t pid = fork();

	if (!pid)
		become_helper(tool, helper);
	if (pid < 0)
		warn_no_helper(&tool->diag, errno);
	unwind_loader_free(&helper->unwind_loader);
	session_close(&helper->session);
}

static int check_detached(struct tool *tool, const struct run_options *options)
{
	const struct language_hints *hints = options->language->hints;
	struct arena *arena = &tool->arena;
	const char *name = options->name;

	if (options->command)
		return tool_error(
			tool,
			arena_printf(
				arena,
				"start the command yourself and pass %s PID, or use 'sonde run'",
				hints->target_flag),
			"-c" NEEDS_TOOL);
	if (options->output)
		return tool_error(
			tool,
			arena_printf(
				arena,
				"'sonde attach %s >>%s' writes the output there",
				name, options->output),
			"-o" NEEDS_TOOL);
	if (options->format)
		return tool_error(
			tool, "give it to 'sonde show', 'attach' or 'stop'",
			"--format has no effect here, since starting a session prints no output");
	if (options->timing)
		return tool_error(
			tool,
			arena_printf(arena, "'sonde status %s' gives the times",
				     name),
			"-t" NEEDS_TOOL);
	if (options->goal == GOAL_LIST)
		return tool_error(tool,
				  arena_printf(arena, "use '%s'",
					       hints->list_command),
				  "-l and -L start no session");
	return 0;
}

int launch_detached(struct tool *tool, struct run_options *options)
{
	struct helper helper = {};
	int status;

	if (check_detached(tool, options))
		return EXIT_FAILURE;
	status = launch_with(tool, options, start, &helper);
	if (helper.unwind_loader.session)
		fork_helper(tool, &helper);
	return status;
}
