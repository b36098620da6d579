/* SPDX-License-Identifier: GPL-2.0 */
/* Shell commands that run beside the tool. */
#ifndef SONDE_HOST_PROCESS_COMMANDS_H
#define SONDE_HOST_PROCESS_COMMANDS_H

#include <sys/types.h>

/* A probe can ask for commands far faster than they end. */
#define MOST_COMMANDS 64

/* Starts zeroed. */
struct commands {
	pid_t pids[MOST_COMMANDS];
	unsigned int count;
};

/* Waits first if too many are running. Returns 0 or an errno. */
int commands_start(struct commands *commands, const char *line);
/* Takes note of those that have ended. */
void commands_reap(struct commands *commands);
/* Returns when all have. */
void commands_wait(struct commands *commands);

#endif
