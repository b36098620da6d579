/* SPDX-License-Identifier: GPL-2.0 */
/* The shell commands that a script starts with system(). */
#ifndef SONDE_HOST_PROCESS_COMMANDS_H
#define SONDE_HOST_PROCESS_COMMANDS_H

#include <sys/types.h>

/* A probe can ask for commands far faster than they end. */
#define MAX_COMMANDS 64

/* Starts zeroed. */
struct commands {
	pid_t pids[MAX_COMMANDS];
	unsigned int count;
};

/* Waits first if too many are running. Returns 0 or an errno. */
int commands_start(struct commands *commands, const char *line);
/* Reaps those that have ended, without waiting. */
void commands_reap(struct commands *commands);
/* Waits until all have ended. */
void commands_wait(struct commands *commands);

#endif
