/* SPDX-License-Identifier: GPL-2.0 */
/* What the timestamps of a recording count. */
#ifndef SONDE_TRACE_DAT_TIMEBASE_H
#define SONDE_TRACE_DAT_TIMEBASE_H

#include "trace/dat/dat.h"

#define SECOND 1000000000ull

struct timebase {
	char name[32]; /* of the clock */
	uint64_t hz; /* its ticks in a second, or 0 if that is not known */
	bool in_seconds; /* 'report' shows those, and not the ticks */
};

struct timebase timebase_of(const struct dat_header *header);

/* If the rate is not known, these give what they are given. */
uint64_t timebase_ns(const struct timebase *base, uint64_t ticks);
uint64_t timebase_ticks(const struct timebase *base, uint64_t ns);

/* Whether the clock is the CPU's, whose rate a recorder has to measure. */
bool timebase_counts_cycles(const struct timebase *base);
/* What to call its ticks. */
const char *timebase_unit(const struct timebase *base);
/* Notes such a rate, in a way that other readers pass over. */
void timebase_add_rate(struct arena *arena, struct dat_header *header,
		       uint64_t hz);

#endif
