// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel code that must not be probed, beyond what the kernel itself refuses.
 *
 * A handler can run wherever an NMI can, so what is unsafe is the hook. An
 * ftrace site is a plain call, which the kernel has left out of all code that
 * cannot make one. A kprobe is a trap that fits anywhere, and the kernel's own
 * list of exceptions has gaps. So most rules are for code without a site.
 */
#include <linux/glob.h>
#include <linux/kallsyms.h>
#include <linux/module.h>

#include "probe/checks/checks.h"

#define ENTRIES BIT(SONDE_PROBE_FUNCTION)
#define TRAPS BIT(SONDE_PROBE_KPROBE)
#define RETURNS BIT(SONDE_PROBE_RETURN)
#define ALL (ENTRIES | TRAPS | RETURNS)

struct rule {
	const char *pattern;
	enum sonde_hazard hazard;
	u32 kinds;
};

#define RULE(pattern, hazard, kinds)                  \
	{                                             \
		pattern, SONDE_HAZARD_##hazard, kinds \
	}

static const struct rule rules[] = {
	RULE("*kprobe*", HOOKS, TRAPS),
	RULE("*kretprobe*", HOOKS, TRAPS | RETURNS),
	RULE("*rethook*", HOOKS, ALL),
	RULE("*fprobe*", HOOKS, TRAPS),
	RULE("*ftrace*", HOOKS, TRAPS),
	RULE("*function_graph*", HOOKS, TRAPS),
	RULE("return_to_handler", HOOKS, TRAPS),
	RULE("rcu_is_watching", HOOKS, TRAPS),
	RULE("lockdep_*", HOOKS, TRAPS),
	RULE("trace_hardirqs_*", HOOKS, TRAPS),
	RULE("__*san_*", HOOKS, TRAPS),
	RULE("*kasan_*", HOOKS, TRAPS),
	RULE("__sanitizer_*", HOOKS, TRAPS),
	RULE("trace_hwlat_callback", HOOKS, TRAPS),
	RULE("trace_osnoise_callback", HOOKS, TRAPS),

	/*
	 * Handlers call these. The kernel survives a kprobe inside a kprobe, but
	 * not a third in an NMI on top of that.
	 */
	RULE("*memcpy", HANDLERS, TRAPS),
	RULE("*memset", HANDLERS, TRAPS),
	RULE("strlen", HANDLERS, TRAPS),
	RULE("strnlen", HANDLERS, TRAPS),
	RULE("*sched_clock*", HANDLERS, TRAPS),
	RULE("ktime_get_*_fast_ns", HANDLERS, TRAPS),
	/* These are for a recording. Other names with "rb_" are of trees. */
	RULE("*ring_buffer_*", HANDLERS, TRAPS),
	RULE("*rb_reserve_next*", HANDLERS, TRAPS),
	RULE("rb_*commit*", HANDLERS, TRAPS),
	RULE("rb_*event*", HANDLERS, TRAPS),
	RULE("rb_*page*", HANDLERS, TRAPS),
	RULE("rb_*tail*", HANDLERS, TRAPS),
	RULE("rb_*time*", HANDLERS, TRAPS),
	RULE("rb_list_head", HANDLERS, TRAPS),
	RULE("rb_wakeups", HANDLERS, TRAPS),
	RULE("*irq_work_queue*", HANDLERS, TRAPS),
	RULE("*ftrace_trace_stack", HANDLERS, TRAPS),
	RULE("stack_trace_*", HANDLERS, TRAPS),
	RULE("*trace_array_puts", HANDLERS, TRAPS),
	RULE("trace_clock*", HANDLERS, TRAPS),
	RULE("tracing_gen_ctx*", HANDLERS, TRAPS),
	RULE("event_triggers_post_call", HANDLERS, TRAPS),
	RULE("traceoff_*trigger", HANDLERS, TRAPS),
	RULE("tracer_tracing_*", HANDLERS, TRAPS),
	RULE("tracing_off", HANDLERS, TRAPS),

	RULE("ret_from_fork*", ENTRY, TRAPS | RETURNS),
	RULE("__switch_to*", ENTRY, TRAPS | RETURNS),
	RULE("xen_*", ENTRY, TRAPS),
	RULE("*hypercall*", ENTRY, TRAPS),

#include "arch_denylist.h"

	RULE("_text", BARE_CPU, TRAPS),
	RULE("_stext", BARE_CPU, TRAPS),
	RULE("__pi_*", BARE_CPU, TRAPS),
	RULE("cc_platform_has", BARE_CPU, TRAPS),
	RULE("*_processor_state", BARE_CPU, ALL),
	RULE("swsusp_arch_*", BARE_CPU, ALL),
	RULE("machine_kexec", BARE_CPU, ALL),

	RULE("*_thunk*", THUNK, TRAPS),
	RULE("__SCT__*", THUNK, TRAPS),
	RULE("__static_call_return*", THUNK, TRAPS),
	RULE("__pfx_*", THUNK, TRAPS),

	/* An offline CPU's idle task starts afresh, and would keep the hook. */
	RULE("do_idle", NO_RETURN, RETURNS),
	RULE("cpu_startup_entry", NO_RETURN, RETURNS),
	RULE("arch_cpu_idle_dead", NO_RETURN, RETURNS),
};

enum sonde_hazard sonde_hazard_at(unsigned long address, u32 kind)
{
	char name[KSYM_SYMBOL_LEN];
	const struct rule *rule;

	if (within_module(address, THIS_MODULE))
		return SONDE_HAZARD_OWN;
	/* "name.isra.0 [module]", or "0x1". */
	sprint_symbol_no_offset(name, address);
	if (name[0] == '0')
		return SONDE_HAZARD_NAMELESS;
	name[strcspn(name, ". ")] = '\0';
	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		if ((rule->kinds & BIT(kind)) &&
		    glob_match(rule->pattern, name))
			return rule->hazard;
	return SONDE_HAZARD_NONE;
}
