// SPDX-License-Identifier: GPL-2.0
/* perf.*: the kernel's hardware and software events. */
#include <linux/perf_event.h>

#include "lang/stap/points/grammar.h"

#define DEFAULT_PERIOD 1000000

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

/* [ .sample(N) | .hz(N) ], after the event @name that is in the query */
static int add_event(struct point_parser *p, struct site_list *events,
		     const char *name)
{
	const struct point_part *sample, *rate;
	struct buffer text = {};

	sample = point_accept(p, "sample", POINT_NUMBER);
	rate = sample ?: point_accept(p, "hz", POINT_NUMBER);
	p->origins[FIELD_NAME] = rate;
	p->query.frequency = rate && !sample;
	p->query.rate = rate ? rate->number : DEFAULT_PERIOD;
	if (point_finish(p))
		return -1;
	buffer_puts(p->arena, &text, name);
	if (rate)
		point_spell_part(p->arena, &text, rate);
	p->list.items->name = text.data;
	vec_push(p->arena, events, *p->list.items);
	return 0;
}

/* Takes the next component if it matches any of @names. Returns a mask of them. */
static unsigned int accept_names(struct point_parser *p,
				 const char *const *names)
{
	const struct point_part *part = p->parts + p->next;
	bool plain = p->next < p->count && part->argument == POINT_PLAIN;
	unsigned int chosen = 0;

	for (int i = 0; names[i]; i++) {
		if (plain && point_matches(part->name, names[i]))
			chosen |= 1U << i;
		vec_push(p->arena, &p->expected,
			 (struct point_part){ .name = names[i] });
	}
	if (chosen) {
		p->next++;
		p->expected.count = 0;
	}
	return chosen;
}

static int add_named(struct point_parser *p, struct site_list *events,
		     const struct family *family, unsigned int level,
		     uint64_t config, const char *name)
{
	const char *const *names = family->levels[level];
	unsigned int chosen;
	size_t next;

	if (!names) {
		p->query.event_type = family->type;
		p->query.event_config = config;
		return add_event(p, events, name);
	}
	chosen = accept_names(p, names);
	next = p->next;
	for (uint64_t i = 0; names[i]; i++) {
		if (!(chosen >> i & 1))
			continue;
		p->next = next;
		if (add_named(p, events, family, level + 1,
			      config | i << 8 * level,
			      arena_printf(p->arena, "%s.%s", name, names[i])))
			return -1;
	}
	return chosen ? 0 : point_unexpected(p);
}

/* FAMILY . NAME ... | type(N) . config(N) */
static int add_events(struct point_parser *p, struct site_list *events)
{
	const struct point_part *type, *config;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (point_accept(p, families[i].name, POINT_PLAIN))
			return add_named(p, events, &families[i], 0, 0,
					 arena_printf(p->arena, "perf.%s",
						      families[i].name));
	type = point_accept(p, "type", POINT_NUMBER);
	config = type ? point_accept(p, "config", POINT_NUMBER) : NULL;
	if (!config)
		return point_unexpected(p);
	if (type->number < 0 || type->number > UINT32_MAX)
		return point_fail(p->error, point_index(p, type), NULL,
				  "an event's type is from 0 to %u",
				  UINT32_MAX);
	p->query.event_type = type->number;
	p->query.event_config = config->number;
	return add_event(p, events,
			 arena_printf(p->arena, "perf.type(%lld).config(%lld)",
				      (long long)type->number,
				      (long long)config->number));
}

int point_perf(struct point_parser *p)
{
	struct site_list events = {};

	p->query.kind = POINT_PERF;
	if (add_events(p, &events))
		return -1;
	p->list = events;
	return 0;
}
