// SPDX-License-Identifier: GPL-2.0
/* The child process that reads an untrusted file, and its parent's side. */
#include "trace/dat/isolate.h"

#include <errno.h>
#include <limits.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/startup.h"
#include "trace/dat/dat.h"

#define EXIT_CRASHED 2

/* What the child leaves for the parent, in memory that they share. */
static struct crash_report {
	int error; /* errno at the crash */
	size_t pending; /* bytes of @output that were not written yet */
	char message[2 * PATH_MAX];
	char hint[256];
	char unfinished[PATH_MAX];
	char output[64 << 10]; /* the buffer of the child's stdout */
} * report;

static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGVTALRM };

volatile sig_atomic_t isolate_progress;

/* An exit, unlike the default action, leaves no core file and no kernel log. */
static void exit_crashed(int number)
{
	if (number == SIGVTALRM && isolate_progress) {
		isolate_progress = false;
		return;
	}
	report->error = errno;
	report->pending = __fpending(stdout);
	_exit(EXIT_CRASHED);
}

static void handle_faults(void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler,
				    .sa_flags = SA_ONSTACK | SA_RESTART };

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigaction(faults[i], &action, NULL);
}

static void set_timer(int seconds)
{
	struct itimerval timer = { { seconds, 0 }, { seconds, 0 } };

	setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

void isolate_enter(int seconds, const char *hint, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(report->message, sizeof(report->message), format, args);
	va_end(args);
	snprintf(report->hint, sizeof(report->hint), "%s", hint);
	isolate_progress = false;
	handle_faults(exit_crashed);
	set_timer(seconds);
	errno = 0;
}

void isolate_leave(void)
{
	set_timer(0);
	handle_faults(SIG_DFL);
}

void isolate_set_unfinished(const char *path)
{
	snprintf(report->unfinished, sizeof(report->unfinished), "%s", path);
}

static _Noreturn void run_child(struct tool *tool, pid_t parent,
				int (*work)(void *context), void *context)
{
	/* The library's parser recurses as deep as a format asks. */
	static char stack[64 << 10];

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) },
		    NULL);
	setvbuf(stdout, report->output, _IOFBF, sizeof(report->output));
	_exit(startup_end(&tool->arena, &tool->diag,
			  work(context) ? EXIT_FAILURE : EXIT_SUCCESS));
}

/* Passes on each of the blocked @signals but SIGCHLD. Returns the wait status. */
static int wait_for_child(pid_t child, const sigset_t *signals)
{
	int status = W_EXITCODE(EXIT_FAILURE, 0);

	while (!waitpid(child, &status, WNOHANG)) {
		int number = sigwaitinfo(signals, NULL);

		if (number > 0 && number != SIGCHLD)
			kill(child, number);
	}
	return status;
}

/* A child that ran wild may have overwritten the report, so all is bounded. */
static int report_crash(struct tool *tool, const char *path)
{
	if (report->pending <= sizeof(report->output))
		fwrite(report->output, 1, report->pending, stdout);
	fflush(stdout);
	if (is_system_error(report->error))
		return dat_cannot_read(tool, path, report->error);
	report->hint[sizeof(report->hint) - 1] = '\0';
	return tool_error(tool, report->hint, "%.*s",
			  (int)sizeof(report->message), report->message);
}

static int conclude(struct tool *tool, const char *path, int status)
{
	if (WIFSIGNALED(status)) {
		/* The child has dumped its core, if one was due. */
		prctl(PR_SET_DUMPABLE, 0);
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
	} else if (WEXITSTATUS(status) == EXIT_CRASHED) {
		return report_crash(tool, path);
	}
	return status ? -1 : 0;
}

int isolate_run(struct tool *tool, const char *path, int (*work)(void *context),
		void *context)
{
	static const int awaited[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT,
				       SIGTERM };
	pid_t parent = getpid(), child;
	sigset_t signals, before;
	int status, error;

	report = mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (report == MAP_FAILED)
		return dat_cannot_read(tool, path, errno);
	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(awaited); i++)
		sigaddset(&signals, awaited[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	child = fork();
	error = errno;
	status = child > 0 ? wait_for_child(child, &signals) : 0;
	if (status && *report->unfinished)
		unlink(report->unfinished);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!child)
		run_child(tool, parent, work, context);
	if (child < 0)
		return tool_error(tool, "raise 'ulimit -u'",
				  "cannot start a process to read %s: %s", path,
				  strerror(error));
	return conclude(tool, path, status);
}
