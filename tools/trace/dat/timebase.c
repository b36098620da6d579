// SPDX-License-Identifier: GPL-2.0
/* Converts between a trace clock's ticks and nanoseconds. */
#include "trace/dat/timebase.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define RATE_LABEL "clock cycles per second: "
#define USER_HZ 100

/* Any other clock, such as "counter", has no fixed rate. */
static const struct timebase clocks[] = {
	{ "local", SECOND, true },
	{ "global", SECOND, true },
	{ "perf", SECOND, true },
	{ "mono", SECOND, true },
	{ "mono_raw", SECOND, true },
	{ "tai", SECOND, true },
	{ "uptime", USER_HZ, true },
	/* trace-cmd shows its nanoseconds as they are. */
	{ "boot", SECOND, false },
};

static uint64_t recorded_rate(const struct dat_header *header)
{
	struct dat_cursor option = {};
	uint64_t hz = 0;

	while (dat_next_option(header, DAT_OPTION_STATISTICS, &option))
		if (!strncmp(option.text, RATE_LABEL, strlen(RATE_LABEL)))
			hz = strtoull(option.text + strlen(RATE_LABEL), NULL,
				      10);
	return hz;
}

struct timebase timebase_of(const struct dat_header *header)
{
	const char *name = strchr(header->clock ?: "", '[');
	struct timebase base = {};

	/* With that option, the library turns cycles into nanoseconds. */
	if (!name || dat_next_option(header, DAT_OPTION_TSC_TO_NS,
				     &(struct dat_cursor){}))
		return clocks[0];
	snprintf(base.name, sizeof(base.name), "%.*s",
		 (int)strspn(name + 1,
			     "abcdefghijklmnopqrstuvwxyz0123456789_-"),
		 name + 1);
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++)
		if (!strcmp(base.name, clocks[i].name))
			return clocks[i];
	if (timebase_counts_cycles(&base))
		base.hz = recorded_rate(header);
	return base;
}

static uint64_t scale(uint64_t value, uint64_t from_hz, uint64_t to_hz)
{
	unsigned __int128 scaled;

	if (!from_hz || !to_hz || from_hz == to_hz)
		return value;
	scaled = ((unsigned __int128)value * to_hz + from_hz / 2) / from_hz;
	return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

uint64_t timebase_ns(const struct timebase *base, uint64_t ticks)
{
	return scale(ticks, base->hz, SECOND);
}

uint64_t timebase_ticks(const struct timebase *base, uint64_t ns)
{
	return scale(ns, SECOND, base->hz);
}

bool timebase_counts_cycles(const struct timebase *base)
{
	return !strcmp(base->name, "x86-tsc") || !strcmp(base->name, "ppc-tb");
}

const char *timebase_unit(const struct timebase *base)
{
	return timebase_counts_cycles(base) ? "cycles" : "ticks";
}

void timebase_add_rate(struct arena *arena, struct dat_header *header,
		       uint64_t hz)
{
	dat_add_option(arena, header, DAT_OPTION_STATISTICS,
		       arena_printf(arena, RATE_LABEL "%" PRIu64 "\n", hz));
}
