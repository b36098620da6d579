// SPDX-License-Identifier: GPL-2.0
/* dtrace:::BEGIN, END and ERROR, and profile:::tick-N and profile-N. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lang/d/compiler.h"

#define SECOND 1000000000ull

static void add(struct search *s, const struct provider *provider,
		const char *name, enum point_kind kind, uint64_t period)
{
	const char *const fields[] = { provider->name, "", "", name };
	struct point_query query = { .kind = kind, .period = period };
	struct point_error error;
	struct site_list list;

	if (!d_matches(s, D_MODULE, "") || !d_matches(s, D_FUNCTION, "") ||
	    !d_matches(s, D_NAME, name))
		return;
	/* A period that is out of range only names a probe that is not there. */
	if (points_find(s->c->env->points, &query, &list, &error))
		s->hint = arena_strdup(s->c->arena, error.text);
	else
		d_add_match(s, fields, provider, list.items);
}

static void search_dtrace(struct search *s)
{
	add(s, &d_dtrace_provider, "BEGIN", POINT_BEGIN, 0);
	add(s, &d_dtrace_provider, "END", POINT_END, 0);
	/* It is never attached: faults.c calls its clauses. */
	add(s, &d_dtrace_provider, "ERROR", POINT_ERROR, 0);
}

static struct ir_value dtrace_argument(struct compiler *c,
				       const struct site *site, unsigned int n)
{
	const struct ir_values *args = &c->code.error_args;

	return site->desc.kind == SONDE_PROBE_ERROR && n < args->count ?
		       args->items[n] :
		       ir_number(0);
}

const struct provider d_dtrace_provider = { .name = "dtrace",
					    .search = search_dtrace,
					    .raw = dtrace_argument,
					    .exclusive = true };

/* The period in ns that "97", "97hz" or "10ms" means, or 0 for other text. */
static uint64_t period_of(const char *text)
{
	static const struct {
		const char *names[2];
		uint64_t ns;
	} units[] = {
		{ { "ns", "nsec" }, 1 },
		{ { "us", "usec" }, 1000 },
		{ { "ms", "msec" }, 1000000 },
		{ { "s", "sec" }, SECOND },
		{ { "m", "min" }, SECOND * 60 },
		{ { "h", "hour" }, SECOND * 3600 },
		{ { "d", "day" }, SECOND * 86400 },
	};
	char *unit;
	uint64_t n = strtoull(text, &unit, 10);

	if (!isdigit((unsigned char)*text) || !n)
		return 0;
	if (!*unit || !strcasecmp(unit, "hz"))
		return SECOND / n ?: 1;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(unit, units[i].names[0]) ||
		    !strcasecmp(unit, units[i].names[1]))
			return n > UINT64_MAX / units[i].ns ? UINT64_MAX :
							      n * units[i].ns;
	return 0;
}

static void add_timer(struct search *s, const char *name)
{
	bool tick = !strncmp(name, "tick-", 5);
	uint64_t period;

	if (!tick && strncmp(name, "profile-", 8) != 0)
		return;
	period = period_of(strchr(name, '-') + 1);
	if (period)
		add(s, &d_profile_provider, name,
		    tick ? POINT_TIMER : POINT_PROFILE, period);
	else
		s->hint =
			"a timer has a rate, as tick-10 or tick-10hz, or a period in ns, us, ms, s, m, h or d";
}

/* Any rate can be asked for by name. A glob sees the customary ones. */
static void search_profile(struct search *s)
{
	static const char *const customary[] = {
		"profile-97",	"profile-199",	"profile-499",	"profile-997",
		"profile-1999", "profile-4001", "profile-4999", "tick-1",
		"tick-10",	"tick-100",	"tick-500",	"tick-1000",
		"tick-5000",
	};
	const char *pattern = d_pattern(s, D_NAME);

	if (!point_is_glob(pattern))
		add_timer(s, pattern);
	else
		for (size_t i = 0; i < ARRAY_SIZE(customary); i++)
			add_timer(s, customary[i]);
}

/* arg0 is where the kernel was interrupted, and arg1 where a process was. */
static struct ir_value profile_argument(struct compiler *c,
					const struct site *site, unsigned int n)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value address = ir_new_var(b, IR_LONG), user;
	struct ir_label *done = ir_new_label(b);

	(void)site;
	if (n > 1)
		return ir_number(0);
	user = ir_fetch(b, SONDE_OP_CONTEXT, SONDE_CONTEXT_USER_MODE);
	ir_move(b, address, ir_number(0));
	ir_branch(b, IR_NE, user, ir_number(n), done);
	ir_move(b, address,
		ir_fetch(b, SONDE_OP_CONTEXT,
			 n ? SONDE_CONTEXT_USER_ADDRESS :
			     SONDE_CONTEXT_ADDRESS));
	ir_place(b, done);
	return address;
}

const struct provider d_profile_provider = { .name = "profile",
					     .search = search_profile,
					     .raw = profile_argument,
					     .exclusive = true };
