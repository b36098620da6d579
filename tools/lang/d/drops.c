// SPDX-License-Identifier: GPL-2.0
/* Reports losses as dtrace does, and gives advice with the names of its options. */
#include <inttypes.h>
#include <sys/param.h>

#include "lang/d/flags.h"

/* One reason why there was no room for something. */
struct drop_cause {
	uint64_t total;
	uint64_t *reported;
	const char *hint;
};

/* Each cause's hint comes only with its first drops. */
static void report_kind(struct diag *diag, const char *kind,
			const struct drop_cause *causes, size_t count)
{
	uint64_t drops = 0;

	for (size_t i = 0; i < count; i++)
		drops += causes[i].total - *causes[i].reported;
	if (!drops)
		return;
	fprintf(diag->out, "dtrace: %" PRIu64 " %s%s\n", drops, kind,
		drops == 1 ? "" : "s");
	for (size_t i = 0; i < count; i++) {
		if (causes[i].total && !*causes[i].reported)
			diag_hint(diag, "%s", causes[i].hint);
		*causes[i].reported = causes[i].total;
	}
}

void d_report_drops(struct diag *diag, struct session *session,
		    struct reported_drops *reported)
{
#define COUNT(name) session->status.counts[name], &reported->counts[name]
	uint64_t variables = session_variable_drops(session);
	const struct drop_cause records[] = {
		{ COUNT(SONDE_COUNT_RING_FULL),
		  "a CPU's buffer was full; raise it with -x bufsize=SIZE" },
		{ COUNT(SONDE_COUNT_REPORT_FULL),
		  "the buffer of BEGIN, END and printa() was full; raise it with -x reportsize=SIZE" },
		{ COUNT(SONDE_COUNT_RING_BUSY),
		  "a sample interrupted a clause that was printing; count in an aggregation instead" },
	};
	const struct drop_cause aggregation = {
		COUNT(SONDE_COUNT_ARRAY_FULL),
		"an aggregation was full; raise -x aggsize=SIZE, or give its rows with -x maxmapentries=N"
	};
	const struct drop_cause variable = {
		MAX(variables, reported->variables), &reported->variables,
		"a variable was full; assign 0 to what is done with, raise -x dynvarsize=SIZE, or give its rows with -x maxmapentries=N"
	};
#undef COUNT

	report_kind(diag, "drop", records, ARRAY_SIZE(records));
	report_kind(diag, "aggregation drop", &aggregation, 1);
	report_kind(diag, "dynamic variable drop", &variable, 1);
}

/* A D program reports most of its faults itself, so few come here. */
static const char *hint_for_fault(struct arena *arena,
				  const struct program *program,
				  const struct sonde_error *fault)
{
	(void)arena;
	(void)program;
	return fault->fault == SONDE_FAULT_ARRAY_FULL ?
		       "raise -x dynvarsize=SIZE" :
		       NULL;
}

/* clang-format off */
const struct language_hints d_hints = {
	.skipped = {
		[SONDE_SKIP_LOCK] = "a variable stayed locked for too long; count in an aggregation, which never waits",
		[SONDE_SKIP_RETURN] = "too many calls were waiting to return; raise -x kretactive=N (but a thread can await only 64 returns of user functions)",
		[SONDE_SKIP_WORK] = "earlier clauses of the same event or interrupt, in this session or another, did all the work that one hit may do; leave long work to a tick or END, and see 'sonde status'",
	},
	/* The counts that d_report_drops() covers have no text here. */
	.lost = {
		[SONDE_COUNT_MAPPING_LOST] = "mappings found no room, so their frames have no names; raise -x maxmappings=N and -x maxfiles=N",
		[SONDE_COUNT_STRING_CUT] = "strings were cut short, and may look alike; raise -x strsize=SIZE",
		[SONDE_COUNT_OVERWRITTEN] = "records of output were overwritten by newer ones while no tool was attached; raise -x bufsize=SIZE, or -x reportsize=SIZE for BEGIN, END and printa()",
	},
	.memory = {
		[SONDE_ESTIMATE_ARRAYS] = "lower -x aggsize, -x dynvarsize or -x maxmapentries",
		[SONDE_ESTIMATE_RINGS] = "lower -x bufsize or -x reportsize",
		[SONDE_ESTIMATE_CODE] = "lower -x strsize or -x scratchsize",
		[SONDE_ESTIMATE_PROBES] = "probe fewer functions, or lower -x kretactive",
		[SONDE_ESTIMATE_MAPPINGS] = "lower -x maxmappings and -x maxfiles",
		[SONDE_ESTIMATE_UNWIND] = "lower -x unwindsize",
	},
	.program_too_large = "give each probe fewer or shorter clauses, or lower the sizes given with -x",
	.fault = hint_for_fault,
	.unwind_size = "-x unwindsize",
	.unwind_size_unit = "k",
	.user_stack_depth = "-x ustackframes",
	.no_overload_guard = "-x nooverload",
	.target_flag = "-p",
	.list_command = "sonde dtrace -l",
	.system_command = "sonde run",
};
/* clang-format on */
