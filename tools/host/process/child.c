// SPDX-License-Identifier: GPL-2.0
/* Splits, forks, releases and ends the command of -c. */
#include "host/process/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vec.h"

#define SHELL "/bin/sh"
#define GRACE_MS 1000

/* Shared with the child, which can use it without a system call. */
struct child_gate {
	volatile bool open;
	volatile int error;
};

/* Adds a word without its quotes. Returns its end, or NULL if it needs a shell. */
static const char *take_word(struct arena *arena, struct buffer *word,
			     const char *at)
{
	char quote = '\0';

	for (; *at && (quote || (*at != ' ' && *at != '\t')); at++) {
		if (*at == quote)
			quote = '\0';
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		else if (quote != '\'' &&
			 strchr(quote ? "$`\\" : "$`\\|&;<>(){}*?[~#!\n", *at))
			return NULL;
		else
			buffer_putc(arena, word, *at);
	}
	return quote ? NULL : at;
}

static bool is_shell_word(const char *word)
{
	static const char *const builtins[] = { ".",	   ":",	     "cd",
						"command", "eval",   "exec",
						"exit",	   "export", "read",
						"set",	   "ulimit", "umask" };

	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (!strcmp(word, builtins[i]))
			return true;
	return word[strcspn(word, "=/")] == '=';
}

char **child_split(struct arena *arena, const char *line)
{
	VEC(char *) words = {};
	const char *at = line;

	while (at && *(at += strspn(at, " \t"))) {
		struct buffer word = {};

		at = take_word(arena, &word, at);
		vec_push(arena, &words,
			 arena_strdup(arena, buffer_text(&word)));
	}
	if (!words.count)
		return NULL;
	if (!at || is_shell_word(words.items[0])) {
		words.count = 0;
		vec_push(arena, &words, SHELL);
		vec_push(arena, &words, "-c");
		vec_push(arena, &words, arena_strdup(arena, line));
	}
	vec_push(arena, &words, NULL);
	return words.items;
}

static int check_program(const char *path)
{
	struct stat about;

	if (stat(path, &about) || access(path, X_OK))
		return -errno;
	return S_ISDIR(about.st_mode) ? -EISDIR : 0;
}

int child_find_program(struct arena *arena, const char *name, const char **path)
{
	char *folders = arena_strdup(arena, getenv("PATH") ?: "/usr/bin:/bin");

	*path = name;
	if (strchr(name, '/'))
		return check_program(name);
	while (folders) {
		const char *folder = strsep(&folders, ":");

		*path = arena_printf(arena, "%s/%s", *folder ? folder : ".",
				     name);
		if (!check_program(*path))
			return 0;
	}
	return -ENOENT;
}

/*
 * If the parent dies, SIGCONT lets a waiting child exit, and does not disturb a
 * command that is already running.
 */
static _Noreturn void wait_and_exec(struct child_gate *gate, pid_t parent,
				    const char *path, char *const *argv)
{
	prctl(PR_SET_PDEATHSIG, SIGCONT);
	while (!gate->open) {
		if (getppid() != parent)
			_exit(EXIT_FAILURE);
		kill(getpid(), SIGSTOP);
	}
	/* Unlike execv(), this gives a script without "#!" to the shell. */
	execvp(path, argv);
	gate->error = errno;
	_exit(127);
}

static void reap(struct child *child, int options)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(child->pid, &status, options)) <= 0 ||
	    WIFSTOPPED(status))
		return;
	child->ended = true;
	child->status = status;
	child->exec_error = child->gate->error;
}

static int fork_stopped(struct child *child, struct arena *arena,
			char *const *argv)
{
	pid_t parent = getpid(), pid;
	struct child_gate *gate;
	const char *path;
	int error = child_find_program(arena, argv[0], &path);

	if (error)
		return error;
	gate = mmap(NULL, sizeof(*gate), PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (gate == MAP_FAILED)
		return -errno;
	/* If it was inherited as ignored, there would be no status to get. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (pid < 0) {
		error = -errno;
		munmap(gate, sizeof(*gate));
		return error;
	}
	if (!pid)
		wait_and_exec(gate, parent, path, argv);
	*child = (struct child){
		.pid = pid, .path = path, .argv = argv, .gate = gate
	};
	reap(child, WUNTRACED);
	return 0;
}

int child_fork(struct child *child, struct tool *tool, char *const *argv)
{
	int error = fork_stopped(child, &tool->arena, argv);

	if (error)
		return tool_error(tool, NULL, "cannot run '%s': %s", argv[0],
				  strerror(-error));
	return 0;
}

void child_release(struct child *child)
{
	if (!child->pid || child_ended(child))
		return;
	child->released = true;
	child->gate->open = true;
	kill(child->pid, SIGCONT);
}

bool child_ended(struct child *child)
{
	if (child->pid && !child->ended)
		reap(child, WNOHANG);
	return child->ended;
}

bool child_close(struct child *child)
{
	if (!child->pid)
		return true;
	if (!child_ended(child)) {
		kill(child->pid, child->released ? SIGTERM : SIGKILL);
		kill(child->pid, SIGCONT);
	}
	for (int ms = 0; ms < GRACE_MS && !child_ended(child); ms++)
		usleep(1000);
	munmap(child->gate, sizeof(*child->gate));
	return child->ended;
}

int process_watch(pid_t pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	return fd < 0 ? -errno : fd;
}

bool process_ended(int fd)
{
	struct pollfd watch = { .fd = fd, .events = POLLIN };

	return poll(&watch, 1, 0) > 0;
}
