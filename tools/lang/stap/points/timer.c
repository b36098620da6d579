// SPDX-License-Identifier: GPL-2.0
/* timer.*: periods, frequencies and timer.profile. */
#include <inttypes.h>

#include "host/kernel/kernel.h"
#include "lang/stap/points/grammar.h"

#define SECOND 1000000000LL
#define MAX_HZ (SECOND / SONDE_MIN_PERIOD_NS)

/* hz(N) */
static int point_frequency(struct point_parser *p)
{
	const struct point_part *hz = point_accept(p, "hz", POINT_NUMBER);

	if (!hz)
		return point_unexpected(p);
	if (hz->number < 1 || hz->number > MAX_HZ)
		return point_fail(p->error, point_index(p, hz), NULL,
				  "a timer's frequency is from 1 to %lld Hz",
				  MAX_HZ);
	p->query.period = SECOND / hz->number;
	return point_finish(p);
}

/* profile [ .tick | .freq.hz(N) ] */
static int point_profile(struct point_parser *p)
{
	p->query.kind = POINT_PROFILE;
	if (point_accept(p, "tick", POINT_PLAIN) ||
	    !point_accept(p, "freq", POINT_PLAIN))
		return point_finish(p);
	return point_frequency(p);
}

/* UNIT(N) [ .randomize(M) ] */
static int point_interval(struct point_parser *p,
			  const struct point_part *period, uint64_t unit)
{
	const struct point_part *jitter =
		point_accept(p, "randomize", POINT_NUMBER);

	p->origins[FIELD_NAME] = period;
	/* The query rejects a period of 0. */
	if (__builtin_mul_overflow(period->number, unit, &p->query.period))
		p->query.period = 0;
	if (jitter && p->query.period &&
	    (jitter->number < 0 || jitter->number >= period->number))
		return point_fail(p->error, point_index(p, jitter), NULL,
				  "randomize takes from 0 to %" PRId64
				  ", less than the period",
				  period->number - 1);
	p->query.jitter = jitter ? jitter->number * unit : 0;
	return point_finish(p);
}

int point_timer(struct point_parser *p)
{
	const struct {
		const char *name;
		uint64_t ns;
	} units[] = {
		{ "s", SECOND },
		{ "sec", SECOND },
		{ "ms", 1000000 },
		{ "msec", 1000000 },
		{ "us", 1000 },
		{ "usec", 1000 },
		{ "ns", 1 },
		{ "nsec", 1 },
		{ "jiffies", kernel_tick_ns() },
	};

	if (point_accept(p, "profile", POINT_PLAIN))
		return point_profile(p);
	p->query.kind = POINT_TIMER;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		const struct point_part *period =
			point_accept(p, units[i].name, POINT_NUMBER);

		if (period)
			return point_interval(p, period, units[i].ns);
	}
	return point_frequency(p);
}
