// SPDX-License-Identifier: GPL-2.0
/* sonde start */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/ready.h"
#include "lang/d/flags.h"
#include "run/live.h"

static const char help[] =
	"Usage: sonde start NAME [FLAGS] FILE [ARGS]\n"
	"       sonde start NAME [FLAGS] -e SCRIPT [ARGS]\n"
	"       sonde start NAME READY-SCRIPT [FLAGS]\n"
	"Start a named session, and return once its probes are live. It runs on in the\n"
	"kernel and keeps its newest output, until 'sonde stop NAME' collects it.\n"
	"\n"
	"  --for DURATION end by itself after 500ms, 90s, 1h30m or 7d, keeping the results\n"
	"  -s MEGABYTES   how much output each CPU keeps\n"
	"\n"
	"The other flags are those of 'sonde stap', but for -c, -o and -t. A D program,\n"
	"in FILE.d or after -n, takes those of 'sonde dtrace', but for -c, -l and -o.\n"
	"\n"
	"Examples:\n"
	"  sonde start calls -e 'global n; probe syscall.* { n[execname()]++ }'\n"
	"  sonde start disks biolatency\n"
	"  sonde start night --for 8h slow-reads.stp -x 1234\n"
	"  sonde start reads -n 'syscall::read:entry { @[execname] = count() }'\n";

/* What a script with user stacks leaves behind, to give new programs tables. */
struct helper {
	struct session session;
	struct unwind_loader unwind_loader;
};

static void tell_started(const struct live *live)
{
	const char *name = live->flags->name;

	if (live->session.status.stop_cause)
		diag_note(
			live->diag, NOWHERE,
			"'%s' has ended already; 'sonde stop %s' prints its output",
			name, name);
	else if ((isatty(STDERR_FILENO) && !live->flags->recording) ||
		 live->flags->detach)
		fprintf(live->diag->out,
			"'%s' is running. Next: sonde status, show, attach or stop %s\n",
			name, name);
}

static void warn_unfed(struct diag *diag, int error)
{
	fprintf(diag->out,
		"WARNING: stacks in programs that start later will be cut short: cannot start a helper: %s\n",
		strerror(error));
}

/* They would run whenever someone next reads the output, and as that user. */
static bool runs_commands(const struct live *live)
{
	const struct program *program = live->session.program;

	for (size_t i = 0; i < program->format_count; i++) {
		if (program->formats[i].destination != FORMAT_COMMAND)
			continue;
		diag_error(
			live->diag, NOWHERE,
			"system() needs a tool that stays, and this one returns");
		diag_hint(live->diag, "use '%s'",
			  program->language == LANGUAGE_D ?
				  "sonde run" :
				  "sonde stap -F -o FILE");
		return true;
	}
	return false;
}

static int start(struct live *live)
{
	struct sonde_session_info about = { .id = live->session.load.id };
	struct helper *helper = live->context;
	int status = runs_commands(live) ? EXIT_FAILURE : live_start(live);
	int error;
	struct session door = {};

	if (status)
		return status;
	tell_started(live);
	if (!live->unwind_loader.pool || live->session.status.stop_cause)
		return EXIT_SUCCESS;
	error = session_open(&door, live->diag, "") ?:
			session_join(&door, &about, false, &helper->session);
	session_close(&door);
	if (error) {
		warn_unfed(live->diag, -error);
		return EXIT_SUCCESS;
	}
	helper->unwind_loader = live->unwind_loader;
	helper->unwind_loader.session = &helper->session;
	live->unwind_loader = (struct unwind_loader){};
	return EXIT_SUCCESS;
}

/* It holds on to no terminal, pipe or folder, and ends with the session. */
static void become_helper(struct cli *cli, struct helper *helper)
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
	arena_free(&cli->arena);
	malloc_trim(0);
	if (!chdir("/"))
		unwind_loader_follow(&helper->unwind_loader);
	_exit(EXIT_SUCCESS);
}

static void leave_helper(struct cli *cli, struct helper *helper)
{
	pid_t pid = fork();

	if (!pid)
		become_helper(cli, helper);
	if (pid < 0)
		warn_unfed(&cli->diag, errno);
	unwind_loader_free(&helper->unwind_loader);
	session_close(&helper->session);
}

static bool needs_the_tool(struct diag *diag, const struct flags *flags)
{
	bool is_d = flags->language == LANGUAGE_D;

	if (flags->command) {
		diag_error(diag, NOWHERE,
			   "-c needs a tool that stays, and this one returns");
		diag_hint(
			diag,
			"start the command yourself and pass -%c PID, or use 'sonde run'",
			is_d ? 'p' : 'x');
	} else if (flags->output) {
		diag_error(diag, NOWHERE,
			   "-o needs a tool that stays, and this one returns");
		diag_hint(diag,
			  "'sonde attach %s >>%s' writes the output there",
			  flags->name, flags->output);
	} else if (flags->format) {
		diag_error(
			diag, NOWHERE,
			"--format is for the tool that prints, and this one returns");
		diag_hint(diag, "give it to 'sonde show', 'attach' or 'stop'");
	} else if (flags->timing) {
		diag_error(diag, NOWHERE, "-t needs a tool that stays");
		diag_hint(diag, "'sonde status %s' gives the times",
			  flags->name);
	} else if (flags->action == ACTION_LIST) {
		diag_error(diag, NOWHERE, "-l and -L start no session");
		diag_hint(diag, "use 'sonde %s'", is_d ? "dtrace -l" : "list");
	}
	return diag->errors;
}

int start_script(struct cli *cli, struct flags *flags)
{
	struct helper helper = {};
	int status;

	if (needs_the_tool(&cli->diag, flags))
		return EXIT_FAILURE;
	status = launch_script(cli, flags, start, &helper);
	if (helper.unwind_loader.session)
		leave_helper(cli, &helper);
	return status;
}

int command_start(struct cli *cli, int argc, char **argv)
{
	int status = ready_command(cli, argc, argv, true);
	struct dtrace_line line;
	struct flags flags;

	if (status >= 0)
		return status;
	line = dtrace_scan(&cli->arena, argc, argv, true);
	if (line.is_d)
		return run_dtrace(cli, &line);
	if (flags_parse_named(&flags, &cli->arena, &cli->diag, argc, argv))
		return EXIT_FAILURE;
	if (answer_query(&flags, help))
		return EXIT_SUCCESS;
	flags.script = read_marked_script(cli, &flags, argc, argv);
	return flags.script ? start_script(cli, &flags) : EXIT_FAILURE;
}
