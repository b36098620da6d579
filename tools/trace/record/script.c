// SPDX-License-Identifier: GPL-2.0
/* The control tool runs the script. run/recorder.h says how the two take turns. */
#include "trace/record/script.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/record/ftrace.h"
#include "uapi/sonde.h"

#define TRIGGER "events/" SONDE_FREEZE_SYSTEM "/" SONDE_FREEZE_EVENT "/trigger"

struct companion {
	struct recording *recording;
	bool named;
	bool live; /* its probes are, or have been */
	int socket; /* until then */
	pid_t pid; /* of the control tool; 0 once it has ended */
	int status; /* as from waitpid(), by then */
};

/* The control tool dies with this process, and a session without a name too. */
static int spawn(struct companion *companion, const char *const *argv,
		 int passed)
{
	struct tool *tool = companion->recording->tool;
	pid_t parent = getpid(), pid;

	fflush(NULL);
	pid = fork();
	if (pid < 0)
		return trace_fail(tool, NULL, "cannot run %s: %s", argv[0],
				  strerror(errno));
	companion->pid = pid;
	if (pid)
		return 0;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
	if (passed >= 0)
		fcntl(passed, F_SETFD, 0);
	execv(argv[0], (char *const *)argv);
	trace_fail(tool, NULL, "cannot run %s: %s", argv[0], strerror(errno));
	_exit(EXIT_FAILURE);
}

static void reap(struct companion *companion, int options)
{
	if (companion->pid &&
	    TEMP_FAILURE_RETRY(
		    waitpid(companion->pid, &companion->status, options)))
		companion->pid = 0;
}

/* The script's target is the recording's, where that has just one. */
static pid_t target_of(const struct recording *recording)
{
	const struct request *request = recording->request;

	if (request->command && (request->only_command || !request->pids.count))
		return recording->child.pid;
	return request->pids.count == 1 ? request->pids.items[0] : 0;
}

static const char *const *command_line(const struct companion *companion,
				       int socket)
{
	const struct recording *recording = companion->recording;
	struct arena *arena = &recording->tool->arena;
	VEC(const char *) words = {};

	vec_push(arena, &words, recording->tool->sonde);
	vec_push(arena, &words, companion->named ? "start" : "run");
	vec_push(arena, &words,
		 arena_printf(arena, "--beside=%s,%d,%d",
			      recording->instance ? recording->name :
						    SONDE_TOP_LEVEL,
			      socket, target_of(recording)));
	vec_push(arena, &words, "--");
	if (companion->named)
		vec_push(arena, &words, recording->name);
	vec_push(arena, &words, recording->request->script);
	vec_for_each(word, &recording->request->script_args)
		vec_push(arena, &words, *word);
	vec_push(arena, &words, NULL);
	return words.items;
}

static bool hear(int socket)
{
	char sign;

	return TEMP_FAILURE_RETRY(read(socket, &sign, 1)) == 1;
}

static void hang_up(struct companion *companion)
{
	close(companion->socket);
	companion->socket = -1;
}

/* The control tool has said why. */
static int give_up(struct companion *companion)
{
	const struct recording *recording = companion->recording;

	hang_up(companion);
	reap(companion, 0);
	return trace_fail(recording->tool, NULL,
			  "%s did not start, so nothing is recorded",
			  recording->request->script);
}

struct companion *companion_start(struct recording *recording)
{
	struct tool *tool = recording->tool;
	struct companion *companion = arena_new(&tool->arena, struct companion);
	int ends[2], error;

	companion->recording = recording;
	companion->named = recording->request->use == USE_START;
	/* The module stops the top level without one. */
	if (recording->instance &&
	    ftrace_set(tool, recording->instance, TRIGGER, "traceoff"))
		return NULL;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		trace_fail(tool, NULL, "cannot make a socket: %s",
			   strerror(errno));
		return NULL;
	}
	companion->socket = ends[0];
	error = spawn(companion, command_line(companion, ends[1]), ends[1]);
	close(ends[1]);
	if (!error && hear(companion->socket))
		return companion;
	give_up(companion);
	return NULL;
}

int companion_go(struct companion *companion)
{
	if (send(companion->socket, "", 1, MSG_NOSIGNAL) != 1 ||
	    !hear(companion->socket))
		return give_up(companion);
	if (companion->named)
		reap(companion, 0);
	if (companion->status)
		return give_up(companion);
	hang_up(companion);
	companion->live = true;
	return 0;
}

bool companion_is_over(struct companion *companion)
{
	reap(companion, WNOHANG);
	return !companion->named && !companion->pid;
}

static bool has_session(const char *name)
{
	int fd = open("/dev/sonde", O_RDWR | O_CLOEXEC);
	struct sonde_session_info about = {};
	bool found = false;

	if (fd < 0)
		return false;
	while (!found && !ioctl(fd, SONDE_IOC_LIST, &about))
		found = about.uid == geteuid() && !strcmp(about.name, name);
	close(fd);
	return found;
}

/* That prints what the recording did not take. */
static void end_session(struct companion *companion)
{
	const struct recording *recording = companion->recording;
	const char *argv[] = { recording->tool->sonde, "stop", recording->name,
			       NULL };

	if (has_session(recording->name) && !spawn(companion, argv, -1))
		reap(companion, 0);
}

int companion_stop(struct companion *companion)
{
	const struct recording *recording = companion->recording;
	const char *script = recording->request->script;

	if (!companion->live) {
		if (companion->pid)
			hang_up(companion);
		reap(companion, 0);
		return 0;
	}
	if (companion->named)
		end_session(companion);
	else if (companion->pid)
		kill(companion->pid, SIGTERM);
	reap(companion, 0);
	if (WIFSIGNALED(companion->status))
		return trace_fail(recording->tool, NULL, "%s was killed: %s",
				  script,
				  strsignal(WTERMSIG(companion->status)));
	if (companion->status)
		return trace_fail(recording->tool, NULL,
				  "%s ended with status %d", script,
				  WEXITSTATUS(companion->status));
	return 0;
}

void companion_reset(struct recording *recording)
{
	end_session(&(struct companion){ .recording = recording });
}
