// SPDX-License-Identifier: GPL-2.0
/* Advice for losses and run-time errors, with the names of stap's flags. */
#include "lang/stap/flags.h"

static const char *hint_for_full_array(struct arena *arena,
				       const struct program *program,
				       uint64_t index)
{
	const struct program_array *array;

	if (index >= program->tables[SONDE_TABLE_ARRAYS].count)
		return NULL;
	array = &program->arrays[index];
	if (array->sized)
		return "raise the size in its declaration, which counts instead of MAXMAPENTRIES";
	return arena_printf(
		arena,
		"raise it with -D MAXMAPENTRIES=N, or declare 'global %s[N]'; with 'global %s%%' old entries give way",
		array->name, array->name);
}

static const char *hint_for_work(uint64_t budget)
{
	if (budget == SONDE_BUDGET_NMI)
		return "only count or take stacks here, and leave the rest to a timer";
	if (budget == SONDE_BUDGET_THREAD)
		return "look for a loop that does not end, or that goes through a whole array for each row";
	return "sort, print and clear large arrays at the end, or in a timer that uses no stack, register or user memory";
}

static const char *hint_for_fault(struct arena *arena,
				  const struct program *program,
				  const struct sonde_error *fault)
{
	switch (fault->fault) {
	case SONDE_FAULT_KERNEL_READ:
		return "test the pointer first, or put the read in try { } catch { }";
	case SONDE_FAULT_USER_READ:
		return "the address is bad, or its page is not in memory; put the read in try { } catch { }";
	case SONDE_FAULT_ARRAY_FULL:
		return hint_for_full_array(arena, program, fault->value);
	case SONDE_FAULT_EMPTY:
		return "test @count() first";
	case SONDE_FAULT_NO_REGISTERS:
		return "function probes and timer.profile have them";
	case SONDE_FAULT_NESTING:
		return "raise it with -D MAXNESTING=N";
	case SONDE_FAULT_ACTIONS:
		return "raise it with -D MAXACTION=N";
	case SONDE_FAULT_WORK:
		return hint_for_work(fault->value);
	default:
		return NULL;
	}
}

/* clang-format off */
const struct language_hints stap_hints = {
	.skipped = {
		[SONDE_SKIP_LOCK] = "a global stayed locked for too long; count with <<< or ++, which never wait, or shorten the handler that holds it",
		[SONDE_SKIP_RETURN] = "too many calls were waiting to return; raise .maxactive(N) or -D KRETACTIVE=N (but a thread can await only 64 returns of user functions)",
		[SONDE_SKIP_WORK] = "earlier handlers of the same event or interrupt, in this session or another, did all the work that one hit may do; leave long work to a timer or an end probe, and see 'sonde status'",
	},
	.lost = {
		[SONDE_COUNT_RING_FULL] = "records of output were dropped: a CPU's buffer was full; raise it with -s MEGABYTES or -D BUFFER_KB=N",
		[SONDE_COUNT_REPORT_FULL] = "records of output were dropped: the report buffer was full; raise it with -D REPORT_KB=N",
		[SONDE_COUNT_RING_BUSY] = "records of output were dropped: a sample interrupted a handler that was printing; count in an array instead",
		[SONDE_COUNT_ARRAY_FULL] = "updates were lost: an array was full; raise -D MAXMAPENTRIES=N",
		[SONDE_COUNT_MAPPING_LOST] = "mappings found no room, so their frames have no names; raise -D MAXMAPPINGS=N and -D MAXFILES=N",
		[SONDE_COUNT_STRING_CUT] = "strings were cut short, and may look alike; raise -D MAXSTRINGLEN=N",
		[SONDE_COUNT_OVERWRITTEN] = "records of output were overwritten by newer ones while no tool was attached; raise -s MEGABYTES, or -D REPORT_KB=N for reports",
	},
	.memory = {
		[SONDE_ESTIMATE_ARRAYS] = "lower MAXMAPENTRIES or the arrays' own sizes, or shorten their keys with MAXSTRINGLEN and MAXBACKTRACE",
		[SONDE_ESTIMATE_RINGS] = "lower -s, BUFFER_KB or REPORT_KB",
		[SONDE_ESTIMATE_CODE] = "lower MAXSTRINGLEN or MAXNESTING",
		[SONDE_ESTIMATE_PROBES] = "probe fewer functions, or lower KRETACTIVE or .maxactive()",
		[SONDE_ESTIMATE_MAPPINGS] = "lower MAXMAPPINGS and MAXFILES",
		[SONDE_ESTIMATE_UNWIND] = "lower UNWIND_KB",
	},
	.program_too_large = "split large handlers into functions, or lower the limits given with -D",
	.fault = hint_for_fault,
	.unwind_size = "-D UNWIND_KB",
	.unwind_size_unit = "",
	.user_stack_depth = "-D MAXBACKTRACE",
	.no_overload_guard = "-DSTP_NO_OVERLOAD",
	.target_flag = "-x",
	.list_command = "sonde list",
	.system_command = "sonde stap -F -o FILE",
};
/* clang-format on */
