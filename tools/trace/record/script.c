// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the script of --script, by starting sonde with --recorder. The two
 * synchronize with single bytes on a socket: loaded, start, and running.
 */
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

#include "base/startup.h"
#include "trace/record/setup.h"
#include "uapi/sonde.h"

#define TRIGGER "events/" SONDE_FREEZE_SYSTEM "/" SONDE_FREEZE_EVENT "/trigger"

struct script {
	struct recording *recording;
	bool named;
	bool live; /* its probes have been attached */
	int socket; /* open until @live */
	pid_t pid; /* of sonde; 0 once it has ended */
	int status; /* its wait status, once it has ended */
};

static const char *sonde_path(struct tool *tool)
{
	return startup_sibling(&tool->arena, tool->home, "sonde", "../../bin");
}

/* The child dies with this process, and so does its session unless named. */
static int spawn(struct script *script, const char *const *argv, int passed)
{
	struct tool *tool = script->recording->tool;
	pid_t parent = getpid(), pid;

	fflush(NULL);
	pid = fork();
	if (pid < 0)
		return tool_perror(tool, NULL, "cannot run %s", argv[0]);
	script->pid = pid;
	if (pid)
		return 0;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
	if (passed >= 0)
		fcntl(passed, F_SETFD, 0);
	execv(argv[0], (char *const *)argv);
	tool_perror(tool, NULL, "cannot run %s", argv[0]);
	_exit(EXIT_FAILURE);
}

static void reap(struct script *script, int options)
{
	if (script->pid &&
	    TEMP_FAILURE_RETRY(waitpid(script->pid, &script->status, options)))
		script->pid = 0;
}

/* The script's target is the recording's, where that has just one. */
static pid_t target_of(const struct recording *recording)
{
	const struct request *request = recording->request;

	if (request->command && (request->only_command || !request->pids.count))
		return recording->child.pid;
	return request->pids.count == 1 ? request->pids.items[0] : 0;
}

static const char *const *command_line(const struct script *script, int socket)
{
	const struct recording *recording = script->recording;
	struct arena *arena = &recording->tool->arena;
	VEC(const char *) words = {};

	vec_push(arena, &words, sonde_path(recording->tool));
	vec_push(arena, &words, script->named ? "start" : "run");
	vec_push(arena, &words,
		 arena_printf(arena, "--recorder=%s,%d,%d",
			      recording->instance ? recording->name :
						    SONDE_TOP_LEVEL,
			      socket, target_of(recording)));
	vec_push(arena, &words, "--");
	if (script->named)
		vec_push(arena, &words, recording->name);
	vec_push(arena, &words, recording->request->script);
	vec_for_each(word, &recording->request->script_args)
		vec_push(arena, &words, *word);
	vec_push(arena, &words, NULL);
	return words.items;
}

static bool await_byte(int socket)
{
	char sign;

	return TEMP_FAILURE_RETRY(read(socket, &sign, 1)) == 1;
}

/* sonde has already printed the reason. */
static int start_failed(struct script *script)
{
	const struct recording *recording = script->recording;

	close(script->socket);
	reap(script, 0);
	return tool_error(recording->tool, NULL,
			  "%s did not start, so nothing is recorded",
			  recording->request->script);
}

int script_load(struct recording *recording)
{
	struct tool *tool = recording->tool;
	struct script *script = arena_new(&tool->arena, struct script);
	int ends[2], error;

	script->recording = recording;
	script->named = recording->request->mode == MODE_START;
	/* The module can stop the top level without a trigger. */
	if (recording->instance &&
	    ftrace_set(tool, recording->instance, TRIGGER, "traceoff"))
		return -1;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return tool_perror(tool, NULL, "cannot make a socket");
	script->socket = ends[0];
	error = spawn(script, command_line(script, ends[1]), ends[1]);
	close(ends[1]);
	if (error || !await_byte(script->socket))
		return start_failed(script);
	recording->script = script;
	return 0;
}

int script_start(struct script *script)
{
	if (send(script->socket, "", 1, MSG_NOSIGNAL) != 1 ||
	    !await_byte(script->socket))
		return start_failed(script);
	if (script->named)
		reap(script, 0);
	if (script->status)
		return start_failed(script);
	close(script->socket);
	script->live = true;
	return 0;
}

bool script_is_over(struct script *script)
{
	reap(script, WNOHANG);
	return !script->named && !script->pid;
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

/* 'sonde stop' also prints the output that did not go into the trace. */
static void end_session(struct script *script)
{
	const struct recording *recording = script->recording;
	const char *argv[] = { sonde_path(recording->tool), "stop",
			       recording->name, NULL };

	if (has_session(recording->name) && !spawn(script, argv, -1))
		reap(script, 0);
}

void script_stop(struct script *script)
{
	const struct recording *recording = script->recording;
	const char *path = recording->request->script;

	if (!script->live) {
		if (script->pid)
			close(script->socket);
		reap(script, 0);
		return;
	}
	if (script->named)
		end_session(script);
	else if (script->pid)
		kill(script->pid, SIGTERM);
	reap(script, 0);
	if (WIFSIGNALED(script->status))
		tool_error(recording->tool, NULL, "%s was killed: %s", path,
			   strsignal(WTERMSIG(script->status)));
	else if (script->status)
		tool_error(recording->tool, NULL, "%s ended with status %d",
			   path, WEXITSTATUS(script->status));
}

void script_reset(struct recording *recording)
{
	end_session(&(struct script){ .recording = recording });
}
