// SPDX-License-Identifier: GPL-2.0
/* Sites that fire at a rate: timers, and performance events. */
#include "compiler/probes/find/search.h"

#define SECOND 1000000000ULL
#define MAX_HZ (SECOND / SONDE_MIN_PERIOD_NS)
/* Far below where the kernel's times overflow. */
#define MAX_PERIOD (SECOND * 3600 * 24 * 365 * 10)

int find_timer(struct site_search *s)
{
	const struct point_query *q = s->query;
	bool profile = q->kind == POINT_PROFILE;
	struct site *site;

	if ((q->period || !profile) &&
	    (q->period < SONDE_MIN_PERIOD_NS || q->period > MAX_PERIOD))
		return point_fail(s->error, FIELD_NAME, NULL,
				  "a timer's period is from %d us to 10 years",
				  SONDE_MIN_PERIOD_NS / 1000);
	site = search_add(s, profile ? SONDE_PROBE_PROFILE : SONDE_PROBE_TIMER);
	site->desc.value = q->period;
	site->desc.extra = q->jitter;
	return 0;
}

int find_perf_event(struct site_search *s)
{
	const struct point_query *q = s->query;
	struct site *site;

	if (q->frequency && (q->rate < 1 || (uint64_t)q->rate > MAX_HZ))
		return point_fail(s->error, FIELD_NAME, NULL,
				  "an event's frequency is from 1 to %llu Hz",
				  MAX_HZ);
	if (q->rate < 1)
		return point_fail(s->error, FIELD_NAME, NULL,
				  "a sample takes at least 1 event");
	site = search_add(s, SONDE_PROBE_PERF);
	site->desc.event = q->event_type;
	site->desc.value = q->event_config;
	site->desc.extra = q->rate;
	site->desc.flags = q->frequency ? SONDE_PROBE_FREQUENCY : 0;
	return 0;
}
