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

#include "probe/probe.h"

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
	RULE("__fentry__", HOOKS, TRAPS),
	RULE("optprobe_*", HOOKS, TRAPS),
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
	RULE("memcpy_[eo]r*", HANDLERS, TRAPS),
	RULE("memset_[eo]r*", HANDLERS, TRAPS),
	RULE("strlen", HANDLERS, TRAPS),
	RULE("strnlen", HANDLERS, TRAPS),
	RULE("rep_movs_alternative", HANDLERS, TRAPS),
	RULE("copy_user_*", HANDLERS, TRAPS),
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

	RULE("*text_poke*", PATCHING, TRAPS | RETURNS),
	RULE("*sync_core*", PATCHING, TRAPS | RETURNS),

	RULE("entry_*", ENTRY, TRAPS),
	RULE("asm_*", ENTRY, TRAPS),
	RULE("ret_from_fork*", ENTRY, TRAPS | RETURNS),
	RULE("__switch_to*", ENTRY, TRAPS | RETURNS),
	RULE("*load_gs_index", ENTRY, TRAPS),
	RULE("__*gsbase_inactive", ENTRY, TRAPS),
	RULE("xen_*", ENTRY, TRAPS),
	RULE("*hypercall*", ENTRY, TRAPS),
	RULE("__*_vcpu_run", ENTRY, TRAPS),
	RULE("__efi_call", ENTRY, TRAPS),
	RULE("*efi64_thunk", ENTRY, TRAPS),

	RULE("_text", BARE_CPU, TRAPS),
	RULE("_stext", BARE_CPU, TRAPS),
	RULE("*startup_64*", BARE_CPU, TRAPS),
	RULE("__pi_*", BARE_CPU, TRAPS),
	RULE("*bringup_idt*", BARE_CPU, TRAPS),
	RULE("cc_platform_has", BARE_CPU, TRAPS),
	RULE("sev_*", BARE_CPU, TRAPS),
	RULE("snp_*", BARE_CPU, TRAPS),
	RULE("svsm_*", BARE_CPU, TRAPS),
	RULE("*_ghcb*", BARE_CPU, TRAPS),
	RULE("pvh_start_xen", BARE_CPU, TRAPS),
	RULE("start_secondary", BARE_CPU, ALL),
	RULE("*start_cpu0", BARE_CPU, TRAPS),
	RULE("soft_restart_cpu", BARE_CPU, TRAPS),
	RULE("verify_cpu", BARE_CPU, TRAPS),
	RULE("cr4_*", BARE_CPU, ALL),
	RULE("syscall_init", BARE_CPU, TRAPS),
	RULE("early_setup_idt", BARE_CPU, ALL),
	RULE("setup_ghcb", BARE_CPU, ALL),
	RULE("do_trace_*_msr", BARE_CPU, TRAPS),
	RULE("cpu_init*", BARE_CPU, ALL),
	RULE("*load_*[gil]dt*", BARE_CPU, ALL),
	RULE("*load_tr_desc", BARE_CPU, ALL),
	RULE("*set_tss_desc", BARE_CPU, ALL),
	RULE("*write_[gi]dt_entry", BARE_CPU, ALL),
	RULE("*idt_invalidate", BARE_CPU, ALL),
	RULE("switch_*gdt*", BARE_CPU, ALL),
	RULE("load_percpu_segment", BARE_CPU, ALL),
	RULE("native_write_cr[04]", BARE_CPU, TRAPS),
	RULE("native_*_msr*", BARE_CPU, TRAPS),
	RULE("paravirt_*_msr*", BARE_CPU, TRAPS),
	RULE("native_cpuid", BARE_CPU, TRAPS),
	RULE("__loadsegment_*", BARE_CPU, TRAPS),
	RULE("*_processor_state", BARE_CPU, ALL),
	RULE("*suspend_lowlevel", BARE_CPU, ALL),
	RULE("wakeup_long64", BARE_CPU, TRAPS),
	RULE("swsusp_arch_*", BARE_CPU, ALL),
	RULE("*restore_registers", BARE_CPU, TRAPS),
	RULE("*restore_image", BARE_CPU, TRAPS),
	RULE("core_restore_code", BARE_CPU, TRAPS),
	RULE("machine_kexec", BARE_CPU, ALL),
	RULE("machine_real_restart", BARE_CPU, ALL),
	RULE("relocate_kernel", BARE_CPU, TRAPS),
	RULE("identity_mapped", BARE_CPU, TRAPS),
	RULE("virtual_mapped", BARE_CPU, TRAPS),
	RULE("swap_pages", BARE_CPU, TRAPS),
	RULE("*play_dead*", BARE_CPU, TRAPS | RETURNS),

	RULE("*_thunk*", THUNK, TRAPS),
	RULE("__SCT__*", THUNK, TRAPS),
	RULE("__static_call_return*", THUNK, TRAPS),
	RULE("*_untrain_ret", THUNK, TRAPS),
	RULE("srso_*", THUNK, TRAPS),
	RULE("__bhi_args*", THUNK, TRAPS),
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
