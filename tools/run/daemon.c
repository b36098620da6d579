// SPDX-License-Identifier: GPL-2.0
/* Forks a daemon, and returns in the parent once its probes are live. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/live.h"

int daemon_fork(struct diag *diag, int *ready)
{
	int ends[2], status = 0;
	pid_t pid = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	char byte;

	if (pid < 0) {
		diag_error(diag, NOWHERE, "cannot go into the background: %s",
			   strerror(errno));
		return EXIT_FAILURE;
	}
	close(ends[!!pid]);
	if (!pid) {
		*ready = ends[1];
		return -1;
	}
	if (read(ends[0], &byte, 1) == 1)
		printf("%d\n", pid);
	else
		waitpid(pid, &status, 0);
	close(ends[0]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

void daemon_ready(int ready)
{
	int null = open("/dev/null", O_RDWR);

	setsid();
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	close(null);
	TEMP_FAILURE_RETRY(write(ready, "", 1));
	close(ready);
}
