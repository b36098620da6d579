// SPDX-License-Identifier: GPL-2.0
/* Turns SIGINT, SIGTERM and SIGHUP into a request to end the session. */
#include <signal.h>
#include <time.h>

#include "run/live.h"

/*
 * timeout(1) and sudo may pass one request on twice, so only a signal that
 * comes this much later is a user who will not wait for stalled output.
 */
#define FORCE_QUIT_SECONDS 2

/* Global, since a signal handler has no context. */
static volatile sig_atomic_t caught, caught_at;

static void on_request(int number)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (!caught) {
		caught = number;
		caught_at = (sig_atomic_t)now.tv_sec;
	} else if (number != SIGHUP &&
		   now.tv_sec - caught_at >= FORCE_QUIT_SECONDS) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

/* So that poll() returns when the command ends. */
static void on_child(int number)
{
	(void)number;
}

void signals_catch(void)
{
	struct sigaction action = { .sa_handler = on_request,
				    .sa_flags = SA_RESTART | SA_NOCLDSTOP };
	struct sigaction hangup;

	sigfillset(&action.sa_mask);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* nohup asked for a session that outlives its terminal. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	action.sa_handler = on_child;
	sigaction(SIGCHLD, &action, NULL);
	/* These would kill us before the losses are reported. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

int signals_caught(void)
{
	return caught;
}
