// SPDX-License-Identifier: GPL-2.0
/* Attaching and detaching, for all kinds of probe. */
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "probe/track/track.h"
#include "probe/kernel/boost.h"
#include "probe/kinds/kinds.h"
#include "probe/kernel/disabled_hooks.h"

/* Sets with anything attached, for the unloading of kernel modules. */
static LIST_HEAD(live_sets);
static DEFINE_MUTEX(live_lock);

static int hold_ftrace_if_needed(struct sonde_probes *set)
{
	bool needed = set->run->mappings;
	struct sonde_group *group;
	int err;

	sonde_for_each_group(group, set)
		needed |= group->kind->on_kprobes;
	if (!needed || set->holds_ftrace)
		return 0;
	err = sonde_hold_ftrace_enabled(set->reason);
	set->holds_ftrace = !err;
	return err ?: sonde_check_kprobes(set);
}

static int attach_group(struct sonde_group *group, bool after_begin)
{
	if (!group->count || group->attached ||
	    group->kind->after_begin != after_begin)
		return 0;
	group->attached = true;
	return group->kind->attach(group);
}

/* The kernel turns such a kprobe into a jump later, and back again. */
static bool may_be_optimized(const struct sonde_probes *set)
{
	return set->groups[SONDE_PROBE_KPROBE].count;
}

int sonde_probes_attach(struct sonde_probes *set, bool after_begin,
			struct sonde_reason *reason)
{
	struct sonde_group *group;
	int err = 0;

	/*
	 * An unprivileged session probes no module, and must not be able to
	 * stall those who wait for the list.
	 */
	if (!set->run->unpriv) {
		mutex_lock(&live_lock);
		list_move(&set->link, &live_sets);
		mutex_unlock(&live_lock);
	}

	if (may_be_optimized(set))
		sonde_boost_begin();
	mutex_lock(&set->attaching);
	set->reason = reason;
	err = hold_ftrace_if_needed(set) ?:
		      sonde_family_start(set->run->family, reason);
	if (!err && !after_begin && set->run->mappings)
		err = sonde_track_mappings_start(set);
	/*
	 * Return probes go first, since their hooks can run some of the entry
	 * probes.
	 */
	err = err   ?:
		      attach_group(&set->groups[SONDE_PROBE_RETURN],
				   after_begin);
	sonde_for_each_group(group, set)
		err = err ?: attach_group(group, after_begin);
	if (!err && after_begin)
		sonde_worker_start(&set->worker);
	set->reason = NULL;
	mutex_unlock(&set->attaching);
	if (may_be_optimized(set))
		sonde_boost_end(true);
	return err;
}

void sonde_probes_detach(struct sonde_probes *set)
{
	bool on_ftrace = set->holds_ftrace ||
			 set->groups[SONDE_PROBE_FUNCTION].attached;
	struct sonde_group *group;

	mutex_lock(&live_lock);
	list_del_init(&set->link);
	mutex_unlock(&live_lock);
	if (on_ftrace)
		sonde_boost_begin();
	sonde_for_each_group(group, set) {
		if (group->attached)
			group->kind->detach(group);
		group->attached = false;
	}
	sonde_track_mappings_stop(set);
	sonde_family_stop(set->run->family);
	if (set->holds_ftrace)
		sonde_drop_ftrace_enabled();
	set->holds_ftrace = false;
	if (on_ftrace)
		sonde_boost_end(may_be_optimized(set));
	sonde_worker_stop(&set->worker);
}

void sonde_probes_collect(struct sonde_probes *set, bool count)
{
	struct sonde_group *group;
	struct sonde_hook *hook;

	if (count)
		sonde_check_disabled_hooks(set);
	sonde_for_each_group(group, set)
		if (group->attached && group->kind->collect)
			sonde_for_each_hook(hook, group)
				group->kind->collect(hook, count);
}

void sonde_probes_run(struct sonde_probes *set, enum sonde_probe_kind kind)
{
	struct sonde_run *run = set->run;
	struct sonde_caller *caller = &run->control->caller;
	u32 before = READ_ONCE(run->store.stop_cause), i;

	/* End handlers run after a stop, so that request must not abort them. */
	caller->abort_on = SONDE_REQUEST_FORGET;
	if (kind == SONDE_PROBE_BEGIN)
		caller->abort_on |= SONDE_REQUEST_STOP;
	for (i = 0; i < run->probe_count && !sonde_must_give_up(caller); i++) {
		if (run->probes[i].desc.kind != kind)
			continue;
		sonde_run_control(&run->probes[i], current);
		if (READ_ONCE(run->store.stop_cause) != before ||
		    fatal_signal_pending(current))
			break;
		cond_resched();
	}
}

static void forget_module(struct sonde_group *group, struct module *module)
{
	struct sonde_hook *hook;

	sonde_for_each_hook(hook, group)
	{
		if (!within_module(hook->probe->address, module) ||
		    !hook->attached)
			continue;
		if (group->kind->forget)
			group->kind->forget(group, hook);
		sonde_mark_gone(group->set, hook);
	}
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	bool patch = state == MODULE_STATE_LIVE && is_livepatch_module(module);
	struct sonde_group *group;
	struct sonde_probes *set;

	if (state != MODULE_STATE_GOING && !patch)
		return NOTIFY_DONE;
	mutex_lock(&live_lock);
	list_for_each_entry(set, &live_sets, link) {
		mutex_lock(&set->attaching);
		if (patch)
			sonde_note_live_patch(set);
		else
			sonde_for_each_group(group, set)
				forget_module(group, module);
		mutex_unlock(&set->attaching);
	}
	mutex_unlock(&live_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int __init sonde_probes_init(void)
{
	int err = sonde_cpu_listeners_init();

	if (err)
		return err;
	err = sonde_tracepoints_init();
	if (err)
		goto undo_online;
	err = register_module_notifier(&module_notifier);
	if (err)
		goto undo_tracepoints;
	return 0;

undo_tracepoints:
	sonde_tracepoints_exit();
undo_online:
	sonde_cpu_listeners_exit();
	return err;
}

void sonde_probes_exit(void)
{
	sonde_boost_exit();
	unregister_module_notifier(&module_notifier);
	sonde_tracepoints_exit();
	sonde_cpu_listeners_exit();
}
