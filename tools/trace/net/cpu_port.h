/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The listener's port for one CPU of a recorder, and the file of its pages.
 * Calls that can fail set errno and return -1.
 */
#ifndef SONDE_TRACE_NET_CPU_PORT_H
#define SONDE_TRACE_NET_CPU_PORT_H

#include "trace/dat/dat.h"
#include "trace/net/address.h"

/* From 0 to 0, the kernel chooses. */
struct port_range {
	uint16_t low, high;
};

struct cpu_port {
	const union address *recorder; /* nobody else is heard */
	const char *path;
	uint32_t page_size;
	bool tcp;

	int socket; /* -1 once it has ended */
	int file; /* -1 until something comes */
	off_t size;
	bool connected;
	uint64_t malformed; /* datagrams that were not whole pages */
	uint64_t foreign;
};

/* Takes the first free port of @range, and moves its low end up to there. */
int cpu_port_open(struct cpu_port *port, const union address *self,
		  struct port_range *range);
void cpu_port_close(struct cpu_port *port);
/* The pages that can wait in a UDP port. */
uint32_t cpu_port_capacity(const struct cpu_port *port);
/* Takes what is waiting, or as much of a flood as a port holds. */
int cpu_port_take(struct cpu_port *port);
/* Pages that are known to be missing: cut short, or dropped by this host. */
uint64_t cpu_port_lost(const struct cpu_port *port);
/* Puts datagrams that overtook each other back in order of time. */
int cpu_port_sort(struct cpu_port *port, const struct dat_header *header);

#endif
