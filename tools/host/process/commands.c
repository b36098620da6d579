// SPDX-License-Identifier: GPL-2.0
/* Starts and reaps background shell commands. */
#include "host/process/commands.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAUSE_US 2000

void commands_reap(struct commands *commands)
{
	for (unsigned int i = commands->count; i--;)
		if (waitpid(commands->pids[i], NULL, WNOHANG))
			commands->pids[i] = commands->pids[--commands->count];
}

void commands_wait(struct commands *commands)
{
	for (; commands->count; commands->count--)
		TEMP_FAILURE_RETRY(
			waitpid(commands->pids[commands->count - 1], NULL, 0));
}

int commands_start(struct commands *commands, const char *line)
{
	char *const argv[] = { "sh", "-c", (char *)line, NULL };
	posix_spawnattr_t how;
	sigset_t ignored;
	int error;

	for (commands_reap(commands); commands->count == MAX_COMMANDS;
	     commands_reap(commands))
		usleep(PAUSE_US);
	/* The tool ignores these, and a command should not. */
	sigemptyset(&ignored);
	sigaddset(&ignored, SIGPIPE);
	sigaddset(&ignored, SIGXFSZ);
	posix_spawnattr_init(&how);
	posix_spawnattr_setsigdefault(&how, &ignored);
	posix_spawnattr_setflags(&how, POSIX_SPAWN_SETSIGDEF);
	error = posix_spawn(&commands->pids[commands->count], "/bin/sh", NULL,
			    &how, argv, environ);
	posix_spawnattr_destroy(&how);
	commands->count += !error;
	return error;
}
