/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A command that is forked early, so that its pid is known, and runs later.
 *
 * It waits in the stopped state and not in a system call, so the first call
 * that a probe sees from that pid is the one execve().
 */
#ifndef SONDE_HOST_PROCESS_CHILD_H
#define SONDE_HOST_PROCESS_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/subcommand.h"

struct child {
	pid_t pid; /* 0 if there is none */
	const char *path; /* of its program */
	char *const *argv;
	bool released;
	bool ended;
	int status; /* as from waitpid(), once it has ended */
	int exec_error; /* likewise: why it never ran, or 0 */
	struct child_gate *gate;
};

/* The words of @line, or "/bin/sh -c LINE" if it needs a shell. NULL if blank. */
char **child_split(struct arena *arena, const char *line);

/* Where PATH has the program @name. Returns 0 or a negative errno. */
int child_find_program(struct arena *arena, const char *name,
		       const char **path);

/* Looks for argv[0] in PATH. Reports a failure and returns -1. */
int child_fork(struct child *child, struct tool *tool, char *const *argv);
void child_release(struct child *child);
/* Never waits. */
bool child_ended(struct child *child);
/* Asks a running command to end. False if it still runs a second later. */
bool child_close(struct child *child);

/* Watches any process: returns a pidfd to poll, or a negative errno. */
int process_watch(pid_t pid);
bool process_ended(int fd);

#endif
