// SPDX-License-Identifier: GPL-2.0
#include "cli/live.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "cli/report.h"
#include "cli/signals.h"

/* Light output wakes nobody, so it waits this long at most. */
#define POLL_MS 100
#define KILLED_BY(signal) (128 + (signal))

/* The name is a strftime() format, as in stap. */
static int open_output(struct live *live)
{
	const char *name = live->flags->output;
	time_t now = time(NULL);
	char path[PATH_MAX];
	int fd;

	if (!name)
		return STDOUT_FILENO;
	if (strchr(name, '%') &&
	    strftime(path, sizeof(path), name, localtime(&now)))
		name = path;
	fd = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0)
		diag_error(live->diag, NOWHERE, "cannot write to %s: %s", name,
			   strerror(errno));
	return fd;
}

static int open_frame_file(void *context, uint32_t file)
{
	struct live *live = context;
	int fd = session_file(&live->session, file, false);

	if (fd >= 0)
		feeder_offer(&live->feeder, file, fd);
	return fd;
}

static int drain(struct live *live)
{
	struct session *session = &live->session;
	int error = live->take ? session_read(session, live->take, live) :
				 session_read(session, printer_record,
					      &live->printer);
	struct sonde_error fault;

	printer_flush(&live->printer);
	names_age(&live->printer.names);
	while (live->faults < MIN(session->status.errors, SONDE_KEPT_ERRORS) &&
	       session_fault(session, &fault)) {
		report_fault(live->diag, session, &live->flags->settings,
			     &fault);
		live->faults++;
	}
	return error;
}

static bool is_over(struct live *live)
{
	if (signals_caught() || live->done || live->printer.error ||
	    live->session.status.state != SONDE_STATE_RUNNING ||
	    live->session.status.stop_cause != SONDE_STOP_NONE)
		return true;
	live->command_ended = child_ended(&live->child);
	return live->command_ended;
}

static bool is_pipe(int fd)
{
	struct stat about;

	return !fstat(fd, &about) && S_ISFIFO(about.st_mode);
}

static int follow(struct live *live)
{
	uint64_t timeout = live->flags->timeout_ms;
	uint64_t deadline = timeout ? clock_ms() + timeout : UINT64_MAX;
	/* A pipe's reader may leave while the script has nothing to say. */
	struct pollfd fds[] = {
		{ .fd = live->session.fd, .events = POLLIN | POLLPRI },
		{ .fd = is_pipe(live->printer.fd) ? live->printer.fd : -1 },
	};
	/* What the begin probes printed comes before the command's output. */
	int error = drain(live);

	if (live->tick)
		live->tick(live);
	/* The files that were mapped already are out of the command's way. */
	feeder_serve(&live->feeder);
	if (!error && !is_over(live))
		child_release(&live->child);
	while (!error && !is_over(live)) {
		uint64_t now = clock_ms();

		if (now >= deadline)
			break;
		if (poll(fds, ARRAY_SIZE(fds), MIN(deadline - now, POLL_MS)) <
			    0 &&
		    errno != EINTR)
			return -errno;
		if (fds[1].revents)
			live->printer.error = EPIPE;
		if (fds[0].revents & POLLPRI)
			feeder_serve(&live->feeder);
		error = drain(live);
		if (live->tick)
			live->tick(live);
	}
	return error;
}

/* The rings are emptied first, to make room for what the end probes print. */
static int wind_up(struct live *live)
{
	int error = session_stop(&live->session);

	feeder_wind_up(&live->feeder);
	error = error ?: drain(live);
	error = error ?: session_finish(&live->session);
	return error ?: drain(live);
}

static bool command_failed(struct live *live)
{
	const struct child *child = &live->child;

	/* Ctrl-C reaches the command too, and is no fault of its. */
	if (!live->command_ended || !child->status || signals_caught())
		return false;
	if (child->exec_error)
		diag_error(live->diag, NOWHERE, "cannot run '%s': %s",
			   live->flags->command, strerror(child->exec_error));
	else if (WIFEXITED(child->status))
		fprintf(live->diag->out,
			"WARNING: Child process exited with status %d\n",
			WEXITSTATUS(child->status));
	else
		fprintf(live->diag->out,
			"WARNING: Child process exited with signal %d (%s)\n",
			WTERMSIG(child->status),
			strsignal(WTERMSIG(child->status)));
	return true;
}

static int conclude(struct live *live, int error)
{
	const struct sonde_status *status = &live->session.status;
	bool failed = command_failed(live) || status->errors ||
		      status->stop_cause >= SONDE_STOP_ERRORS;

	if (error)
		diag_error(live->diag, NOWHERE, "cannot read the session: %s",
			   strerror(-error));
	else if (live->collect && live->collect(live))
		failed = true;
	report_names(live->diag, &live->printer.names);
	report_stacks(live->diag, status, &live->feeder, live->flags->verbose);
	report_end(live->diag, &live->session, live->flags->verbose);
	if (live->flags->progress)
		fputs("Pass 5: run completed.\n", live->diag->out);
	if (error || failed)
		return EXIT_FAILURE;
	return (int)(status->exit_value & 0xff);
}

static int trace(struct live *live)
{
	int error;

	printer_prepare(&live->printer);
	feeder_start(&live->feeder, &live->session);
	signals_catch();
	error = session_start(&live->session);
	if (error == -EINTR && signals_caught())
		return KILLED_BY(signals_caught());
	if (error) {
		report_refusal(live->diag, &live->session, -error);
		return EXIT_FAILURE;
	}
	report_left_out(live->diag, &live->session, live->flags->verbose);
	if (live->flags->progress)
		fputs("Pass 5: starting run.\n", live->diag->out);
	error = follow(live);
	return conclude(live, wind_up(live) ?: error);
}

int live_load(struct live *live, const struct program *program)
{
	const struct flags *flags = live->flags;
	struct sonde_limits limits =
		settings_for_module(&flags->settings, program);
	bool unguarded = flags->settings.given[SETTING_STP_NO_OVERLOAD];
	struct session *session = &live->session;
	int error;

	feeder_plan(&live->feeder, program, &flags->settings, &live->child,
		    flags->target);
	do {
		limits.unwind_bytes = live->feeder.pool;
		error = session_load(session, program, &limits,
				     unguarded ? SONDE_LOAD_NO_OVERLOAD : 0);
	} while ((error == -EDQUOT || error == -ENOMEM) &&
		 feeder_shrink(&live->feeder, &session->load.bill));
	if (error)
		report_refusal(live->diag, session, -error);
	else if (flags->verbose)
		report_loaded(live->diag, session);
	return error ? -1 : 0;
}

void live_close(struct live *live)
{
	feeder_free(&live->feeder);
	session_close(&live->session);
	if (!child_close(&live->child))
		fprintf(live->diag->out,
			"WARNING: the command (pid %d) was sent SIGTERM, and is still running\n",
			live->child.pid);
}

int live_run(struct live *live)
{
	const struct program *program = live->session.program;
	struct printer *printer = &live->printer;
	int status, fd = open_output(live);

	if (fd < 0)
		return EXIT_FAILURE;
	*printer = (struct printer){
		.formats = program->formats,
		.format_count = program->format_count,
		.fd = fd,
		.diag = live->diag,
		.names = { .kallsyms = kernel_symbols(live->kernel),
			   .open_file = open_frame_file,
			   .context = live,
			   .feeder = &live->feeder },
	};
	status = trace(live);
	if (live->flags->output && close(fd) && !printer->error)
		printer->error = errno;
	printer_free(printer);
	/* Like any filter, we need not tell "| head" that it left. */
	if (printer->error == EPIPE && !live->flags->output)
		return KILLED_BY(SIGPIPE);
	if (!printer->error)
		return status;
	diag_error(live->diag, NOWHERE,
		   "the output is incomplete: cannot write to %s: %s",
		   live->flags->output ?: "stdout", strerror(printer->error));
	return EXIT_FAILURE;
}
