// SPDX-License-Identifier: GPL-2.0
/* Finds out that ftrace has shut down, or that kprobes were switched off. */
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#include "probe/kernel/disabled_hooks.h"

bool sonde_ftrace_is_dead(void)
{
	struct ftrace_ops ops = {};

	/* That is checked first. This is no site, so no filter is left behind. */
	return ftrace_set_filter_ip(&ops, PAGE_SIZE, 0, 0) == -ENODEV;
}

int sonde_check_ftrace(struct sonde_reason *reason)
{
	if (!sonde_ftrace_is_dead())
		return 0;
	return sonde_refuse(
		reason, -ENODEV, SONDE_NO_TABLE, 0,
		"ftrace has shut itself down after an error, which is in the kernel's log; only a reboot brings it back");
}

/* The flag is also set if ftrace shut down during the registration. */
bool sonde_release_ftrace(struct ftrace_ops *ops)
{
	int err = 0;

	if (ops->flags & FTRACE_OPS_FL_ENABLED)
		err = unregister_ftrace_function(ops);
	if (!err) {
		ftrace_free_filter(ops);
		return true;
	}
	__module_get(THIS_MODULE);
	pr_err("sonde: ftrace cannot remove a hook (error %d), so its memory is kept and the module cannot be unloaded\n",
	       -err);
	return false;
}

/*
 * The kprobes switch in debugfs has no notifier, and its state is not exported.
 * So a kprobe, the canary, is put on code that never runs: kprobes are on if
 * its breakpoint is there. To notice a time with kprobes off that has ended,
 * the canary is also checked at the start of each write to the switch.
 */
static struct kprobe canary, switch_finder;
static atomic_t times_off;

static void canary_target(void)
{
	asm volatile("nop");
}

/* A post-handler keeps the canary a plain breakpoint. */
static void stepped(struct kprobe *kprobe, struct pt_regs *regs,
		    unsigned long flags)
{
}

static bool kprobes_are_off(void)
{
	return READ_ONCE(*canary.addr) == canary.opcode;
}

void sonde_kprobes_switch_written(unsigned long site, unsigned long caller,
				  struct ftrace_ops *ops,
				  struct ftrace_regs *fregs)
{
	if (kprobes_are_off())
		atomic_inc(&times_off);
}

int sonde_canary_start(unsigned long *writer, struct sonde_reason *reason)
{
	int err;

	canary = (struct kprobe){ .addr = (void *)canary_target,
				  .post_handler = stepped };
	err = register_kprobe(&canary);
	if (err)
		return sonde_refuse(reason, err, SONDE_NO_TABLE, 0,
				    "the kernel refused a kprobe (error %d)",
				    -err);
	/* This one only looks the address up. Without debugfs there is none. */
	switch_finder = (struct kprobe){
		.symbol_name = "write_enabled_file_bool",
		.flags = KPROBE_FLAG_DISABLED,
	};
	if (register_kprobe(&switch_finder))
		switch_finder.addr = NULL;
	*writer = kprobe_ftrace(&switch_finder) ?
			  (unsigned long)switch_finder.addr :
			  0;
	return 0;
}

void sonde_canary_stop(void)
{
	struct kprobe *both[] = { &canary, &switch_finder };

	unregister_kprobes(both, switch_finder.addr ? 2 : 1);
}

int sonde_check_kprobes(struct sonde_probes *set)
{
	set->kprobes_off = atomic_read(&times_off);
	if (!kprobes_are_off())
		return 0;
	return sonde_refuse(
		set->reason, -EPERM, SONDE_NO_TABLE, 0,
		"the script needs kprobes, and they are switched off; write 1 to /sys/kernel/debug/kprobes/enabled");
}

static void mark_all_silenced(struct sonde_probes *set,
			      enum sonde_silence cause)
{
	const struct sonde_group *functions =
		&set->groups[SONDE_PROBE_FUNCTION];
	struct sonde_group *group;
	struct sonde_hook *hook;

	/*
	 * The bit also covers the kprobes that track mappings, which have no
	 * probe to mark.
	 */
	if (atomic_fetch_or(BIT(cause), &set->silenced) & BIT(cause))
		return;
	sonde_for_each_group(group, set) {
		if (!group->kind->on_kprobes &&
		    !(cause == SONDE_SILENCE_FTRACE && group == functions &&
		      group->attached))
			continue;
		sonde_for_each_hook(hook, group) if (hook->attached)
			sonde_mark_silenced(set, hook, cause);
	}
}

void sonde_check_disabled_hooks(struct sonde_probes *set)
{
	/*
	 * Read the state first: a write increments times_off before it turns
	 * kprobes back on.
	 */
	if (set->holds_ftrace) {
		bool off = kprobes_are_off();

		smp_rmb();
		if (off || atomic_read(&times_off) != set->kprobes_off)
			mark_all_silenced(set, SONDE_SILENCE_KPROBES);
	}
	if ((set->holds_ftrace || set->groups[SONDE_PROBE_FUNCTION].attached) &&
	    sonde_ftrace_is_dead())
		mark_all_silenced(set, SONDE_SILENCE_FTRACE);
}
