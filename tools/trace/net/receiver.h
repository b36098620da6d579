/* SPDX-License-Identifier: GPL-2.0 */
/* The listener's side of one recording, which runs in a process of its own. */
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

/* Receives a recording from @fd into a file. Reports an error and returns -1. */
int receiver_run(struct tool *tool, const struct receiver_setup *setup, int fd,
		 const union address *recorder);

#endif
