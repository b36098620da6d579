/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The listener's port for one CPU of a recorder, and the file of its pages.
 * Calls that can fail set errno and return -1.
 */
#ifndef SONDE_TRACE_NET_CPU_PORT_H
#define SONDE_TRACE_NET_CPU_PORT_H

#include "trace/dat/dat.h"
#include "trace/net/address.h"

/* If both are 0, the kernel chooses. */
struct port_range {
	uint16_t low, high;
};

struct cpu_port {
	const union address *recorder; /* data from other hosts is ignored */
	const char *path;
	uint32_t page_size;
	bool tcp;

	int socket; /* -1 once it has ended */
	int file; /* -1 until data arrives */
	off_t size;
	bool connected; /* the recorder has connected, or sent a datagram */
	uint64_t malformed; /* datagrams that were not whole pages */
	uint64_t foreign; /* datagrams and connections from other hosts */
};

/* Binds the first free port of @range, and moves the low end up to it. */
int cpu_port_open(struct cpu_port *port, const union address *self,
		  struct port_range *range);
/* How many pages a UDP port's receive buffer holds. */
uint32_t cpu_port_capacity(const struct cpu_port *port);
/* Stores the pages that have arrived, up to a bounded number. */
int cpu_port_take(struct cpu_port *port);
/* Pages that are known to be missing: cut short, or dropped by this host. */
uint64_t cpu_port_lost(const struct cpu_port *port);
/* Puts datagrams that arrived out of order back in order of time. */
int cpu_port_sort(struct cpu_port *port, const struct dat_header *header);

#endif
