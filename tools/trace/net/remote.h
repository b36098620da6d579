/* SPDX-License-Identifier: GPL-2.0 */
/* The two ends of a remote recording. Both report an error, and return -1. */
#ifndef SONDE_TRACE_NET_REMOTE_H
#define SONDE_TRACE_NET_REMOTE_H

#include <signal.h>

#include "trace/net/cpu_port.h"
#include "trace/record/recording.h"

struct receiver_setup {
	const char *folder; /* with its slash, or empty */
	struct port_range ports;
	sigset_t stop_signals;
	int stop_fd; /* a signalfd of those */
};

/* Runs an open recording, and sends it to the listener of -N. */
int sender_record(struct recording *recording);
/* Receives a recording from @fd into a file. The process must exit after it. */
int receiver_run(struct tool *tool, const struct receiver_setup *setup, int fd,
		 const union address *recorder);

#endif
