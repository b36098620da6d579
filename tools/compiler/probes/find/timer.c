// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "compiler/probes/find/search.h"

#define SECOND 1000000000LL
#define MAX_HZ (SECOND / SONDE_MIN_PERIOD_NS)
/* Far from where the kernel's times overflow. */
#define MAX_PERIOD (SECOND * 3600 * 24 * 365 * 10)

static int add_frequency(struct query *q, const struct point_part *hz,
			 enum sonde_probe_kind kind)
{
	if (hz->number < 1 || hz->number > MAX_HZ)
		return point_fail(q->error, query_index(q, hz),
				  "a timer's frequency is from 1 to %lld Hz",
				  MAX_HZ);
	query_add(q, kind)->desc.value = SECOND / hz->number;
	return query_end(q);
}

/* profile [ .tick | .freq.hz(N) ] */
static int point_profile(struct query *q)
{
	const struct point_part *hz;

	if (query_accept(q, "tick", POINT_PLAIN) ||
	    !query_accept(q, "freq", POINT_PLAIN)) {
		query_add(q, SONDE_PROBE_PROFILE);
		return query_end(q);
	}
	hz = query_accept(q, "hz", POINT_NUMBER);
	if (!hz)
		return query_unexpected(q);
	return add_frequency(q, hz, SONDE_PROBE_PROFILE);
}

/* UNIT(N) [ .randomize(M) ] */
static int point_interval(struct query *q, const struct point_part *period,
			  int64_t unit)
{
	const struct point_part *jitter =
		query_accept(q, "randomize", POINT_NUMBER);
	struct site *site;

	if (period->number < 1 || period->number > MAX_PERIOD / unit ||
	    period->number * unit < SONDE_MIN_PERIOD_NS)
		return point_fail(q->error, query_index(q, period),
				  "a timer's period is from %d us to 10 years",
				  SONDE_MIN_PERIOD_NS / 1000);
	if (jitter && (jitter->number < 0 || jitter->number >= period->number))
		return point_fail(q->error, query_index(q, jitter),
				  "randomize takes from 0 to %" PRId64
				  ", less than the period",
				  period->number - 1);
	site = query_add(q, SONDE_PROBE_TIMER);
	site->desc.value = period->number * unit;
	site->desc.extra = jitter ? jitter->number * unit : 0;
	return query_end(q);
}

int point_timer(struct query *q)
{
	const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "s", SECOND },
		{ "sec", SECOND },
		{ "ms", 1000000 },
		{ "msec", 1000000 },
		{ "us", 1000 },
		{ "usec", 1000 },
		{ "ns", 1 },
		{ "nsec", 1 },
		{ "jiffies", (int64_t)kernel_tick_ns() },
	};
	const struct point_part *part;

	if (query_accept(q, "profile", POINT_PLAIN))
		return point_profile(q);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		part = query_accept(q, units[i].name, POINT_NUMBER);
		if (part)
			return point_interval(q, part, units[i].ns);
	}
	part = query_accept(q, "hz", POINT_NUMBER);
	if (part)
		return add_frequency(q, part, SONDE_PROBE_TIMER);
	return query_unexpected(q);
}
