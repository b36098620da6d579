// SPDX-License-Identifier: GPL-2.0
/* Starts a session, prints its output as it comes, and ends it. */
#include "run/live.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "output/aggregate/aggregations.h"
#include "output/export/json_lines.h"

/* The module wakes no reader for a little output, so that waits this long at most. */
#define POLL_MS 100
#define DROPS_PERIOD_MS 1000
/* A step ends with the record that passes this, so most fit one atomic pipe write. */
#define STEP_BYTES (PIPE_BUF / 2)
#define KILLED_BY(signal) (128 + (signal))

static int open_output(struct live *live)
{
	const struct run_options *options = live->options;
	struct outfile *file = &live->outfile;
	int error;

	if (!options->output)
		return STDOUT_FILENO;
	*file = (struct outfile){ .name = options->output,
				  .max_bytes = (uint64_t)options->file_mb << 20,
				  .max_files = options->file_count };
	live->printer.file = file;
	error = options->language->appends_output ? outfile_append(file) :
						    outfile_next(file);
	if (error)
		diag_error(live->diag, NOWHERE, "cannot write to %s: %s",
			   outfile_path(file), strerror(error));
	return file->fd;
}

static int open_frame_file(void *context, uint32_t file)
{
	struct live *live = context;
	int fd = session_file(&live->session, file, live->joined);

	if (fd >= 0 && live->joined)
		unwind_loader_inspect(&live->unwind_loader, file, fd);
	else if (fd >= 0)
		unwind_loader_offer(&live->unwind_loader, file, fd);
	return fd;
}

static int print_until_full(void *context, const struct sonde_record *record)
{
	struct printer *printer = context;
	int error = printer_record(printer, record);

	/* The next reader could make nothing of the rest of a table. */
	if (error || printer_is_mid_table(printer))
		return error;
	/* Nothing is pending if the record made the printer flush, as a warning does. */
	return !printer->pending.length ||
	       printer->pending.length >= STEP_BYTES;
}

/*
 * Records leave a named session only once their text is written. So the next
 * reader misses nothing if this one is killed, or its disk is full.
 */
static int print_in_steps(struct live *live)
{
	struct printer *printer = &live->printer;
	struct session *session = &live->session;
	int more;

	do {
		more = session_read(session, print_until_full, printer);
		printer_flush(printer);
		if (!printer->error)
			rings_release(&session->rings);
	} while (more > 0 && !printer->error &&
		 (session->stopped ||
		  (!signals_caught() && !session->status.stop_cause)));
	return MIN(more, 0);
}

static int drain(struct live *live)
{
	struct session *session = &live->session;
	struct sonde_error fault;
	int error;

	if (live->take)
		error = session_read(session, live->take, live);
	else if (session->rings.held)
		error = print_in_steps(live);
	else
		error = session_read(session, printer_record, &live->printer);
	printer_flush(&live->printer);
	resolver_expire(&live->printer.resolver);
	commands_reap(&live->commands);
	while (!session_suppresses_errors(session) &&
	       live->faults < MIN(session->status.errors, SONDE_KEPT_ERRORS) &&
	       session_fault(session, &fault)) {
		report_fault(live, &fault);
		live->faults++;
	}
	return error;
}

static bool is_over(struct live *live)
{
	if (signals_caught() || live->printer.error ||
	    live->session.status.state != SONDE_STATE_RUNNING ||
	    live->session.status.stop_cause != SONDE_STOP_NONE)
		return true;
	live->command_ended =
		child_ended(&live->child) ||
		(live->target_fd && process_ended(live->target_fd));
	return live->command_ended;
}

static bool is_pipe(int fd)
{
	struct stat file;

	return !fstat(fd, &file) && S_ISFIFO(file.st_mode);
}

static int follow(struct live *live)
{
	/* A pipe's reader may leave while the script has nothing to say. */
	struct pollfd fds[] = {
		{ .fd = live->session.fd,
		  .events = live->joined ? POLLIN : POLLIN | POLLPRI },
		{ .fd = is_pipe(live->printer.fd) ? live->printer.fd : -1 },
		{ .fd = live->target_fd ?: -1, .events = POLLIN },
	};
	/* What the begin probes printed comes before the command's output. */
	int error = drain(live);

	if (live->tick)
		live->tick(live);
	/* Load the tables of the files that are mapped already, before the command starts. */
	unwind_loader_serve(&live->unwind_loader);
	if (!error && !is_over(live))
		child_release(&live->child);
	while (!error && !is_over(live)) {
		if (poll(fds, ARRAY_SIZE(fds), POLL_MS) < 0 && errno != EINTR)
			return -errno;
		if (fds[1].revents)
			live->printer.error = EPIPE;
		if (fds[0].revents & POLLPRI)
			unwind_loader_serve(&live->unwind_loader);
		error = drain(live);
		if (clock_ms() >= live->drops_due_ms) {
			live->drops_due_ms = clock_ms() + DROPS_PERIOD_MS;
			report_drops(live);
		}
		if (live->printer.json)
			summary_print_losses(&live->json_losses, &live->printer,
					     &live->session);
		if (live->tick)
			live->tick(live);
	}
	return error;
}

static void report_stop(struct live *live)
{
	const struct run_options *options = live->options;
	const struct language *language = options->language;

	/* The newline moves on from the terminal's "^C". */
	if (language->spaces_final_output && signals_caught() &&
	    !options->recording && !live->printer.json)
		text_puts(&live->printer.pending, "\n");
	else if (language->reports_target_exit && live->command_ended &&
		 !options->quiet)
		fprintf(live->diag->out, "%s: pid %d has exited\n",
			language->syntax->name,
			live->child.pid ?: options->target);
	printer_flush(&live->printer);
}

/* Prints the aggregations that the program has not printed itself. */
static int print_final_tables(struct live *live)
{
	bool any = live->session.program->aggregation_count;
	int error = 0;

	if (live->options->language->spaces_final_output &&
	    !live->printer.json && (any || !live->options->recording))
		text_puts(&live->printer.pending, "\n");
	if (any)
		error = aggregations_print(&live->printer, &live->session,
					   false);
	printer_flush(&live->printer);
	return error;
}

/* The rings are emptied first, to make room for what the end probes print. */
static int stop_and_finish(struct live *live)
{
	int error = session_stop(&live->session);

	unwind_loader_finish(&live->unwind_loader);
	error = error ?: drain(live);
	report_stop(live);
	error = error ?: session_finish(&live->session);
	error = error ?: drain(live);
	return error ?: print_final_tables(live);
}

static bool command_failed(struct live *live)
{
	const struct child *child = &live->child;

	/* Ctrl-C reaches the command too, and that is not a failure. */
	if (!live->command_ended || !child->status || signals_caught())
		return false;
	if (!live->options->language->errors_fail_run && !child->exec_error)
		return false;
	if (child->exec_error)
		diag_error(live->diag, NOWHERE, "cannot run '%s': %s",
			   live->options->command, strerror(child->exec_error));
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

static int report_outcome(struct live *live, int error)
{
	const struct sonde_status *status = &live->session.status;
	bool failed =
		command_failed(live) ||
		(status->errors && live->options->language->errors_fail_run &&
		 !session_suppresses_errors(&live->session)) ||
		status->stop_cause == SONDE_STOP_ALL ||
		status->stop_cause >= SONDE_STOP_ERRORS;

	if (error)
		diag_error(live->diag, NOWHERE, "cannot read the session: %s",
			   strerror(-error));
	else if (live->collect && live->collect(live))
		failed = true;
	if (live->printer.json)
		summary_print(&live->printer, &live->session);
	if (live->options->timing)
		report_times(live->diag, &live->session);
	report_stacks(live);
	report_end(live);
	if (live->options->progress)
		fputs("Pass 5: run completed.\n", live->diag->out);
	if (error || failed)
		return EXIT_FAILURE;
	if (live->printer.has_status)
		return live->printer.status & 0xff;
	return (int)(status->exit_value & 0xff);
}

/* The next two take turns with sonde-trace; see take_recorder(). */
static void notify_recorder(int fd)
{
	TEMP_FAILURE_RETRY(send(fd, "", 1, MSG_NOSIGNAL));
}

/* False if the recorder has left. */
static bool await_recorder(int fd)
{
	char byte;

	notify_recorder(fd);
	return TEMP_FAILURE_RETRY(read(fd, &byte, 1)) == 1;
}

/* Returns 0, or the exit status. */
static int begin(struct live *live)
{
	const struct run_options *options = live->options;
	int error;

	unwind_loader_start(&live->unwind_loader, &live->session);
	if (options->recording && !await_recorder(options->recorder_fd))
		return EXIT_FAILURE;
	signals_catch();
	error = session_start(&live->session);
	if (error == -EINTR && signals_caught())
		return KILLED_BY(signals_caught());
	if (error) {
		report_load_error(live, -error);
		return EXIT_FAILURE;
	}
	if (options->greeting)
		fputs(options->greeting, live->diag->out);
	report_left_out(live->diag, &live->session, options->verbose);
	if (options->progress)
		fputs("Pass 5: starting run.\n", live->diag->out);
	if (options->daemon_fd)
		daemon_ready(options->daemon_fd);
	if (options->recording) {
		notify_recorder(options->recorder_fd);
		close(options->recorder_fd);
	}
	return 0;
}

void live_close(struct live *live)
{
	outfile_close(&live->outfile);
	arena_free(&live->outfile.arena);
	unwind_loader_free(&live->unwind_loader);
	session_close(&live->session);
	if (live->target_fd)
		close(live->target_fd);
	if (!child_close(&live->child))
		fprintf(live->diag->out,
			"WARNING: the command (pid %d) was sent SIGTERM, and is still running\n",
			live->child.pid);
}

void live_prepare(struct live *live, int fd)
{
	const struct program *program = live->session.program;
	struct printer *printer = &live->printer;

	printer->program = program;
	printer->formats = program->formats;
	printer->format_count = program->format_count;
	printer->fd = fd;
	printer->diag = live->diag;
	printer->waits_for_commands = live->options->language->waits_for_system;
	printer->resolver.kallsyms = kernel_symbols(live->kernel);
	printer->resolver.open_file = open_frame_file;
	printer->resolver.context = live;
	printer->resolver.unwind_loader = &live->unwind_loader;
	if (live->options->format == OUTPUT_JSON)
		json_lines_start(printer);
	printer_prepare(printer);
}

/* Returns @status, unless the output failed. */
static int close_output(struct live *live, int status)
{
	struct printer *printer = &live->printer;

	if (printer->file && !printer->error)
		printer->error = outfile_close(printer->file);
	printer_free(printer);
	/* Like any filter, we say nothing if "| head" has closed the pipe. */
	if (printer->error == EPIPE && !live->options->output)
		return KILLED_BY(SIGPIPE);
	if (!printer->error)
		return status;
	diag_error(live->diag, NOWHERE,
		   "the output is incomplete: cannot write to %s: %s",
		   printer->file ? outfile_path(printer->file) : "stdout",
		   strerror(printer->error));
	return EXIT_FAILURE;
}

int live_run(struct live *live)
{
	int status, fd = open_output(live);

	if (fd < 0)
		return EXIT_FAILURE;
	live_prepare(live, fd);
	live->printer.commands = &live->commands;
	status = begin(live);
	if (!status) {
		int error = follow(live);

		status = report_outcome(live, stop_and_finish(live) ?: error);
	}
	return close_output(live, status);
}

int live_start(struct live *live)
{
	struct session *session = &live->session;
	int status = begin(live);

	if (status)
		return status;
	unwind_loader_serve(&live->unwind_loader);
	if (session_status(session) ||
	    session->status.stop_cause < SONDE_STOP_ERRORS)
		return EXIT_SUCCESS;
	session->rings.held = true;
	return live_collect(live);
}

int live_attach(struct live *live)
{
	int error;

	live_prepare(live, STDOUT_FILENO);
	signals_catch();
	error = follow(live);
	if (!error && live->session.status.stop_cause && !live->printer.error)
		error = stop_and_finish(live);
	return close_output(live, report_outcome(live, error));
}

int live_collect(struct live *live)
{
	const char *name = live->session.load.name;
	int error = session_stop(&live->session), status;

	live_prepare(live, STDOUT_FILENO);
	signals_catch();
	error = error ?: stop_and_finish(live);
	status = close_output(live, report_outcome(live, error));
	if (!error && !live->printer.error && !session_forget(&live->session))
		return status;
	diag_note(
		live->diag, NOWHERE,
		"'%s' has stopped, and keeps the rest of its output for another 'sonde stop'",
		name);
	return status ?: EXIT_FAILURE;
}
