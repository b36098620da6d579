// SPDX-License-Identifier: GPL-2.0
#include "lang/d/drops.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"

#define PERIOD_MS 1000

static const struct kind {
	const char *name;
	enum drop_cause first, last;
} kinds[] = {
	{ "drop", DROP_BUFFER, DROP_SAMPLE },
	{ "aggregation drop", DROP_AGGREGATION, DROP_AGGREGATION },
	{ "dynamic variable drop", DROP_VARIABLE, DROP_VARIABLE },
};

static const char *const hints[DROP_CAUSES] = {
	[DROP_BUFFER] =
		"a CPU's buffer was full; raise it with -x bufsize=SIZE",
	[DROP_REPORT] =
		"the buffer of BEGIN, END and printa() was full; raise it with -x reportsize=SIZE",
	[DROP_SAMPLE] =
		"a sample interrupted a clause that was printing; count in an aggregation instead",
	[DROP_AGGREGATION] =
		"an aggregation was full; raise -x aggsize=SIZE, or give its rows with -x maxmapentries=N",
	[DROP_VARIABLE] =
		"a variable was full; assign 0 to what is done with, raise -x dynvarsize=SIZE, or give its rows with -x maxmapentries=N",
};

static void report_kind(struct drops *drops, struct diag *diag,
			const struct kind *kind, const uint64_t *totals)
{
	uint64_t count = 0;

	for (unsigned int i = kind->first; i <= kind->last; i++)
		count += totals[i] - drops->told[i];
	if (!count)
		return;
	fprintf(diag->out, "dtrace: %" PRIu64 " %s%s\n", count, kind->name,
		count == 1 ? "" : "s");
	for (unsigned int i = kind->first; i <= kind->last; i++) {
		if (totals[i] && !drops->told[i])
			diag_hint(diag, "%s", hints[i]);
		drops->told[i] = totals[i];
	}
}

uint64_t drops_of_variables(struct session *session)
{
	uint32_t global = session->program ? session->program->variable_drops :
					     0;
	int64_t count;

	return !global || session_global(session, global - 1, &count) ? 0 :
									count;
}

void drops_report(struct drops *drops, struct diag *diag,
		  struct session *session)
{
	const __u64 *counts = session->status.counts;
	uint64_t variables = drops_of_variables(session);
	const uint64_t totals[DROP_CAUSES] = {
		[DROP_BUFFER] = counts[SONDE_COUNT_RING_FULL],
		[DROP_REPORT] = counts[SONDE_COUNT_REPORT_FULL],
		[DROP_SAMPLE] = counts[SONDE_COUNT_RING_BUSY],
		[DROP_AGGREGATION] = counts[SONDE_COUNT_ARRAY_FULL],
		[DROP_VARIABLE] = MAX(variables, drops->told[DROP_VARIABLE]),
	};

	if (session->program->language != LANGUAGE_D)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		report_kind(drops, diag, &kinds[i], totals);
}

void drops_report_if_due(struct drops *drops, struct diag *diag,
			 struct session *session)
{
	uint64_t now = clock_ms();

	if (now < drops->due_ms)
		return;
	drops->due_ms = now + PERIOD_MS;
	drops_report(drops, diag, session);
}
