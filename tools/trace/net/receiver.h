/* SPDX-License-Identifier: GPL-2.0 */
/* The listener's dealings with one recorder, in a process of their own. */
#ifndef SONDE_TRACE_NET_RECEIVER_H
#define SONDE_TRACE_NET_RECEIVER_H

#include <signal.h>

#include "trace/net/cpu_port.h"

struct receiver_setup {
	const char *folder; /* with its slash, or empty */
	struct port_range ports;
	sigset_t stop_signals;
	int stop_fd; /* a signalfd of those */
};

/* Makes a file of what comes. Reports a failure and returns -1. */
int receiver_run(struct tool *tool, const struct receiver_setup *setup, int fd,
		 const union address *recorder);

#endif
