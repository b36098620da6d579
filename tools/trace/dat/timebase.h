/* SPDX-License-Identifier: GPL-2.0 */
/* What the timestamps of a recording count. */
#ifndef SONDE_TRACE_DAT_TIMEBASE_H
#define SONDE_TRACE_DAT_TIMEBASE_H

#include "trace/dat/dat.h"

#define SECOND 1000000000ull

struct timebase {
	char name[32]; /* of the clock */
	uint64_t hz; /* its ticks in a second, or 0 if that is not known */
	bool in_seconds; /* 'report' shows seconds, and not ticks */
};

struct timebase timebase_of(const struct dat_header *header);

/* If the rate is not known, these return their argument unchanged. */
uint64_t timebase_ns(const struct timebase *base, uint64_t ticks);
uint64_t timebase_ticks(const struct timebase *base, uint64_t ns);

/* Whether the clock is the CPU's, whose rate a recorder has to measure. */
bool timebase_counts_cycles(const struct timebase *base);
/* "cycles" or "ticks". */
const char *timebase_unit(const struct timebase *base);
/* Records a measured rate in the header, in a form that other readers ignore. */
void timebase_add_rate(struct arena *arena, struct dat_header *header,
		       uint64_t hz);

#endif
