// SPDX-License-Identifier: GPL-2.0
/* Parses and prints durations. */
#include "base/duration.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define SECOND UINT64_C(1000)
#define DAY (24 * 3600 * SECOND)
#define LONGEST (36500.0 * DAY)

static const struct unit {
	const char *name;
	uint64_t ms;
} units[] = {
	{ "d", DAY },	      { "h", 3600 * SECOND },
	{ "m", 60 * SECOND }, { "s", SECOND },
	{ "ms", 1 },
};

static uint64_t take_unit(const char **text)
{
	size_t length = strspn(*text, "dhms");
	const char *name = *text;

	*text += length;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strlen(units[i].name) == length &&
		    !memcmp(units[i].name, name, length))
			return units[i].ms;
	return 0;
}

uint64_t duration_parse(const char *text)
{
	const char *start = text;
	double total = 0;

	while (*text) {
		size_t digits = strspn(text, "0123456789.");
		char *end;
		double count = strtod(text, &end);
		bool no_unit = text == start && !*end;
		uint64_t unit;

		if (!digits || end != text + digits)
			return 0;
		text = end;
		unit = no_unit ? SECOND : take_unit(&text);
		if (!unit)
			return 0;
		total += count * (double)unit;
	}
	return total >= 1 && total <= LONGEST ? (uint64_t)(total + 0.5) : 0;
}

const char *duration_text(struct arena *arena, uint64_t ms)
{
	const struct unit *unit = units;

	while (unit->ms > SECOND && ms < unit->ms)
		unit++;
	if (unit->ms == SECOND)
		return arena_printf(arena, "%" PRIu64 "s", ms / SECOND);
	return arena_printf(arena, "%" PRIu64 "%s%" PRIu64 "%s", ms / unit->ms,
			    unit->name, ms % unit->ms / unit[1].ms,
			    unit[1].name);
}
