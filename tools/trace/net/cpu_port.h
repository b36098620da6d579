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

struct inlet {
	const union address *recorder; /* nobody else is heard */
	const char *path;
	uint32_t page_size;
	bool tcp;

	int socket; /* -1 once it has ended */
	int file; /* -1 until something comes */
	off_t size;
	bool heard;
	uint64_t ragged; /* datagrams that were not whole pages */
	uint64_t strangers;
};

/* Takes the first free port of @range, and moves its low end up to there. */
int inlet_open(struct inlet *inlet, const union address *self,
	       struct port_range *range);
void inlet_close(struct inlet *inlet);
/* The pages that can wait in a UDP port. */
uint32_t inlet_room(const struct inlet *inlet);
/* Takes what is waiting, or as much of a flood as a port holds. */
int inlet_take(struct inlet *inlet);
/* Pages that are known to be missing: cut short, or dropped by this host. */
uint64_t inlet_lost(const struct inlet *inlet);
/* Puts datagrams that overtook each other back in order of time. */
int inlet_sort(struct inlet *inlet, const struct dat_head *head);

#endif
