// SPDX-License-Identifier: GPL-2.0
/* perf.*: the kernel's hardware and software events. */
#include <linux/perf_event.h>
#include <string.h>

#include "compiler/probes/find/search.h"

#define DEFAULT_PERIOD 1000000
#define MAX_HZ (1000000000 / SONDE_MIN_PERIOD_NS)

/* Each list is in the order of its perf_event_attr.config. */
static const char *const hardware[] = {
	"cpu_cycles",
	"instructions",
	"cache_references",
	"cache_misses",
	"branch_instructions",
	"branch_misses",
	"bus_cycles",
	"stalled_cycles_frontend",
	"stalled_cycles_backend",
	"ref_cpu_cycles",
	NULL,
};

static const char *const software[] = {
	"cpu_clock",	    "task_clock",
	"page_faults",	    "context_switches",
	"cpu_migrations",   "page_faults_min",
	"page_faults_maj",  "alignment_faults",
	"emulation_faults", NULL,
};

static const char *const caches[] = { "l1d",  "l1i", "ll",   "dtlb",
				      "itlb", "bpu", "node", NULL };
static const char *const operations[] = { "read", "write", "prefetch", NULL };
static const char *const results[] = { "access", "miss", NULL };

/* Each component of an event's name gives one byte of its config. */
static const struct family {
	const char *name;
	uint32_t type;
	const char *const *levels[4];
} families[] = {
	{ "hw", PERF_TYPE_HARDWARE, { hardware } },
	{ "sw", PERF_TYPE_SOFTWARE, { software } },
	{ "hw_cache", PERF_TYPE_HW_CACHE, { caches, operations, results } },
};

static void add_event(struct query *q, uint32_t type, uint64_t config,
		      const char *pp)
{
	struct site *site = query_add(q, SONDE_PROBE_PERF);

	site->desc.event = type;
	site->desc.value = config;
	site->pp = pp;
}

/* Takes the next component if it matches any of @names, and gives those. */
static unsigned int accept_names(struct query *q, const char *const *names)
{
	const struct point_part *part = q->parts + q->next;
	bool plain = q->next < q->count && part->argument == POINT_PLAIN;
	unsigned int chosen = 0;

	for (int i = 0; names[i]; i++) {
		if (plain && point_matches(part->name, names[i]))
			chosen |= 1U << i;
		vec_push(q->arena, &q->offers,
			 (struct offer){ names[i], POINT_PLAIN });
	}
	if (chosen) {
		q->next++;
		q->offers.count = 0;
	}
	return chosen;
}

static int add_named(struct query *q, const struct family *family,
		     unsigned int level, uint64_t config, const char *pp)
{
	const char *const *names = family->levels[level];
	unsigned int chosen;
	size_t next;

	if (!names) {
		add_event(q, family->type, config, pp);
		return 0;
	}
	chosen = accept_names(q, names);
	next = q->next;
	for (uint64_t i = 0; names[i]; i++) {
		if (!(chosen >> i & 1))
			continue;
		q->next = next;
		if (add_named(q, family, level + 1, config | i << 8 * level,
			      arena_printf(q->arena, "%s.%s", pp, names[i])))
			return -1;
	}
	return chosen ? 0 : query_unexpected(q);
}

/* FAMILY . NAME ... | type(N) . config(N) */
static int add_events(struct query *q)
{
	const struct point_part *type, *config;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (query_accept(q, families[i].name, POINT_PLAIN))
			return add_named(q, &families[i], 0, 0,
					 arena_printf(q->arena, "perf.%s",
						      families[i].name));
	type = query_accept(q, "type", POINT_NUMBER);
	config = type ? query_accept(q, "config", POINT_NUMBER) : NULL;
	if (!config)
		return query_unexpected(q);
	if (type->number < 0 || type->number > UINT32_MAX)
		return point_fail(q->error, query_index(q, type),
				  "an event's type is from 0 to %u",
				  UINT32_MAX);
	add_event(q, type->number, config->number,
		  arena_printf(q->arena, "perf.type(%lld).config(%lld)",
			       (long long)type->number,
			       (long long)config->number));
	return 0;
}

/* event [ .sample(N) | .hz(N) ] */
int point_perf(struct query *q)
{
	const struct point_part *sample, *hz, *rate;

	if (add_events(q))
		return -1;
	sample = query_accept(q, "sample", POINT_NUMBER);
	hz = sample ? NULL : query_accept(q, "hz", POINT_NUMBER);
	rate = sample ?: hz;
	if (sample && sample->number < 1)
		return point_fail(q->error, query_index(q, sample),
				  "a sample takes at least 1 event");
	if (hz && (hz->number < 1 || hz->number > MAX_HZ))
		return point_fail(q->error, query_index(q, hz),
				  "an event's frequency is from 1 to %d Hz",
				  MAX_HZ);
	vec_for_each(site, &q->sites) {
		site->desc.extra = rate ? rate->number : DEFAULT_PERIOD;
		site->desc.flags = hz ? SONDE_PROBE_FREQUENCY : 0;
		if (rate)
			site->pp = arena_printf(q->arena, "%s.%s(%lld)",
						site->pp, rate->name,
						(long long)rate->number);
	}
	return query_end(q);
}
