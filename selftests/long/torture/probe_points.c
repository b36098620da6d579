// SPDX-License-Identifier: GPL-2.0
/* Where in the kernel the tests put their probes. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "common.h"

#define MODULE_TEXT "/sys/module/binfmt_misc/sections/.text"
#define MODULE_FUNCTION "load_misc_binary"

#define CALL_BYTES 5
#define ENDBR_BYTES 4
#define MILLISECOND 1000000

#define CALL(name)                                   \
	{                                            \
		"__x64_sys_" #name, SYS_##name, 0, 0 \
	}

struct system_call system_calls[] = {
	CALL(sched_get_priority_max),
	CALL(sched_get_priority_min),
	CALL(sched_rr_get_interval),
	CALL(ioprio_get),
	CALL(getitimer),
	CALL(sched_getattr),
	CALL(getpgid),
};

const char *const kind_names[SONDE_PROBE_KINDS] = {
#define KIND(name) [SONDE_PROBE_##name] = #name
	KIND(BEGIN),	      KIND(END),
	KIND(ERROR),	      KIND(TIMER),
	KIND(PROFILE),	      KIND(FUNCTION),
	KIND(KPROBE),	      KIND(RETURN),
	KIND(TRACEPOINT),     KIND(SYSCALL),
	KIND(SYSCALL_RETURN), KIND(USER),
	KIND(USER_RETURN),    KIND(PROCESS_BEGIN),
	KIND(PROCESS_END),    KIND(PERF),
#undef KIND
};

static __u64 module_offset;

void find_probe_points(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	__u32 prologue = CALL_BYTES;
	struct system_call *call;
	char line[1024];

	while (fgets(line, sizeof(line), symbols)) {
		char *name;
		__u64 address = strtoull(line, &name, 16);

		name += strlen(" T ");
		name[strcspn(name, "\t\n")] = 0;
		if (!strcmp(name, "ibt_save"))
			prologue += ENDBR_BYTES;
		if (!strcmp(name, MODULE_FUNCTION))
			module_offset = address - read_number(MODULE_TEXT);
		for (call = system_calls; call <= &system_calls[COMMON_CALL];
		     call++)
			if (!strcmp(name, call->name))
				call->function = address;
	}
	fclose(symbols);
	for (call = system_calls; call <= &system_calls[COMMON_CALL]; call++) {
		if (!call->function)
			die("the kernel has no %s", call->name);
		call->inside = call->function + prologue;
	}
	for (int kind = SONDE_PROBE_BEGIN; kind < SONDE_PROBE_KINDS; kind++)
		if (!kind_names[kind])
			die("probe kind %d is new: add it to %s", kind,
			    __FILE__);
}

__u64 module_function(void)
{
	__u64 text = read_number(MODULE_TEXT);

	return text ? text + module_offset : 0;
}

/* One has a function that every exec calls, and the other has tracepoints. */
void load_modules(void)
{
	shell("modprobe -a binfmt_misc fuse");
}

/* An exec holds binfmt_misc for a moment. */
static void unload_module(const char *name)
{
	for (int tries = 100; syscall(SYS_delete_module, name, 0); tries--) {
		if (errno != EWOULDBLOCK || !tries)
			die("rmmod %s: %m", name);
		usleep(100000);
	}
}

void unload_modules(void)
{
	unload_module("binfmt_misc");
	/* Some kernels have it built in. */
	if (!access("/sys/module/fuse/refcnt", F_OK))
		unload_module("fuse");
}

void set_probe_point(struct build *b, struct sonde_probe_desc *desc,
		     const struct system_call *point)
{
	switch (desc->kind) {
	case SONDE_PROBE_TIMER:
		desc->flags |=
			ANY_OF(0, SONDE_PROBE_ORDERED,
			       SONDE_PROBE_ORDERED | SONDE_PROBE_THREADED);
		/* fall through */
	case SONDE_PROBE_PROFILE:
		desc->value = (10 + below(40)) * MILLISECOND;
		desc->extra = one_in(2) ? below(desc->value) : 0;
		break;
	case SONDE_PROBE_FUNCTION:
		desc->value = point->function;
		desc->args = below(3);
		break;
	case SONDE_PROBE_KPROBE:
		desc->value = one_in(3) ? point->function : point->inside;
		break;
	case SONDE_PROBE_RETURN:
		desc->value = point->function;
		desc->args = below(3);
		desc->extra = ANY_OF(1, 4, 64);
		break;
	case SONDE_PROBE_TRACEPOINT:
		desc->value = text(b, "sys_enter") & ~SONDE_OPERAND_CLASS;
		desc->args = ANY_OF(0, 2, SONDE_MAX_ARGS);
		break;
	case SONDE_PROBE_SYSCALL:
	case SONDE_PROBE_SYSCALL_RETURN:
		desc->value = point->number;
		desc->args = below(7);
		break;
	case SONDE_PROBE_USER_RETURN:
		desc->extra = ANY_OF(1, 64);
		/* fall through */
	case SONDE_PROBE_USER:
		desc->args = below(3);
		break;
	case SONDE_PROBE_PERF:
		desc->event = PERF_TYPE_SOFTWARE;
		desc->value = ANY_OF(PERF_COUNT_SW_CPU_CLOCK,
				     PERF_COUNT_SW_PAGE_FAULTS,
				     PERF_COUNT_SW_CONTEXT_SWITCHES);
		desc->extra = desc->value == PERF_COUNT_SW_CPU_CLOCK ?
				      20 * MILLISECOND :
				      1 + below(20);
		break;
	}
}
