// SPDX-License-Identifier: GPL-2.0
/* What all kinds of probe have in common. */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/sort.h>

#include "arch/x86/arch.h"
#include "probe/probe.h"
#include "runtime/memory.h"

static const char *control_problem(const struct sonde_program *program,
				   const struct sonde_probe_desc *desc)
{
	return desc->value || desc->extra ? "it takes no value" : NULL;
}

static const struct sonde_probe_kind_ops control_ops = {
	.problem = control_problem,
};

static const struct sonde_probe_kind_ops *const kinds[SONDE_PROBE_KINDS] = {
	[SONDE_PROBE_BEGIN] = &control_ops,
	[SONDE_PROBE_END] = &control_ops,
	[SONDE_PROBE_ERROR] = &control_ops,
	[SONDE_PROBE_TIMER] = &sonde_timer_ops,
	[SONDE_PROBE_PROFILE] = &sonde_profile_ops,
	[SONDE_PROBE_FUNCTION] = &sonde_function_ops,
	[SONDE_PROBE_KPROBE] = &sonde_kprobe_ops,
	[SONDE_PROBE_RETURN] = &sonde_return_ops,
	[SONDE_PROBE_TRACEPOINT] = &sonde_tracepoint_ops,
	[SONDE_PROBE_SYSCALL] = &sonde_syscall_ops,
	[SONDE_PROBE_SYSCALL_RETURN] = &sonde_syscall_return_ops,
};

#define for_each_group(group, set)                                             \
	for (group = (set)->groups; group < (set)->groups + SONDE_PROBE_KINDS; \
	     group++)                                                          \
		if (group->count)

/* Sets with anything attached, for the unloading of kernel modules. */
static LIST_HEAD(live_sets);
static DEFINE_MUTEX(live_lock);

const char *sonde_address_problem(const struct sonde_program *program,
				  const struct sonde_probe_desc *desc)
{
	if (desc->value < TASK_SIZE_MAX)
		return "its address is not in the kernel";
	if (within_module(desc->value, THIS_MODULE))
		return "sonde cannot probe its own code";
	return NULL;
}

/* A function that was asked for by name gets a kprobe if it must. */
static u32 kind_of(const struct sonde_probe_desc *desc)
{
	if (desc->kind == SONDE_PROBE_FUNCTION &&
	    !(desc->flags & SONDE_PROBE_OPTIONAL) &&
	    !sonde_ftrace_site(desc->value))
		return SONDE_PROBE_KPROBE;
	return desc->kind;
}

static const char *probe_problem(const struct sonde_program *program,
				 const struct sonde_probe_desc *desc)
{
	const struct sonde_probe_kind_ops *kind =
		desc->kind < SONDE_PROBE_KINDS ? kinds[desc->kind] : NULL;

	if (!kind)
		return "unknown kind; upgrade the module if it is older than the tool";
	if ((desc->flags & ~(kind->flags | SONDE_PROBE_OPTIONAL)) || desc->zero)
		return "unknown flag";
	if (desc->args > kind->max_args)
		return "it has fewer arguments than that";
	return kind->problem(program, desc);
}

static size_t group_bytes(const struct sonde_probe_kind_ops *kind, u32 places)
{
	return places * kind->place_bytes +
	       (kind->hook_bytes ? kind->hook_bytes(places) : 0);
}

/* As if no two probes shared a place. */
int sonde_probes_plan(const struct sonde_program *program,
		      struct sonde_cost *cost)
{
	u32 counts[SONDE_PROBE_KINDS] = {}, i;

	for (i = 0; i < sonde_entries(program, PROBES); i++) {
		const struct sonde_probe_desc *desc = &program->probes[i];
		const char *problem = probe_problem(program, desc);
		u32 kind;

		if (problem)
			return sonde_refuse(program->reason, -EINVAL,
					    SONDE_TABLE_PROBES, i, "%s",
					    problem);
		kind = kind_of(desc);
		counts[kind]++;
		if (kinds[kind]->cost)
			kinds[kind]->cost(desc, cost);
		cond_resched();
	}
	cost->shared += sonde_alloc_bytes(i * sizeof(struct sonde_probe));
	for (i = 0; i < SONDE_PROBE_KINDS; i++)
		if (counts[i])
			cost->shared += sonde_alloc_bytes(
				group_bytes(kinds[i], counts[i]));
	return 0;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_places(const struct sonde_probe *a,
			  const struct sonde_probe *b)
{
	return COMPARE(a->desc.kind, b->desc.kind)	     ?:
		       COMPARE(a->desc.value, b->desc.value) ?:
		       COMPARE(a->desc.extra, b->desc.extra) ?:
		       COMPARE(a->desc.flags & SONDE_PROBE_COMPAT,
			       b->desc.flags & SONDE_PROBE_COMPAT);
}

static int compare_probes(const void *a, const void *b)
{
	const struct sonde_probe *x = *(void *const *)a, *y = *(void *const *)b;

	return compare_places(x, y) ?: COMPARE(x->index, y->index);
}

/* Chain the probes on each place, and keep only the first ones in @sorted. */
static u32 chain_places(struct sonde_probe **sorted, u32 count)
{
	u32 places = 0, i;

	for (i = count; i-- > 1;) {
		if (compare_places(sorted[i - 1], sorted[i]))
			continue;
		sorted[i - 1]->next = sorted[i];
		sorted[i - 1]->args = max(sorted[i - 1]->args, sorted[i]->args);
		sorted[i] = NULL;
	}
	for (i = 0; i < count; i++)
		if (sorted[i])
			sorted[places++] = sorted[i];
	return places;
}

static int make_groups(struct sonde_probes *set, struct sonde_probe **firsts,
		       u32 count)
{
	struct sonde_group *group;
	struct sonde_place *place;
	u32 i;

	for (i = 0; i < count; i++)
		set->groups[firsts[i]->desc.kind].count++;
	for_each_group(group, set) {
		group->set = set;
		group->kind = kinds[group - set->groups];
		group->places =
			sonde_alloc(group_bytes(group->kind, group->count));
		if (!group->places)
			return -ENOMEM;
		group->hook = sonde_place_at(group, group->count);
		sonde_for_each_place(place, group)
			place->probe = *firsts++;
	}
	return 0;
}

int sonde_probes_create(struct sonde_probes *set, struct sonde_run *run,
			const struct sonde_program *program, const u64 **texts)
{
	struct sonde_probe **sorted;
	u32 count = 0, i;
	int err;

	set->run = run;
	set->texts = texts;
	INIT_LIST_HEAD(&set->link);
	mutex_init(&set->attaching);
	run->probes = sonde_alloc(run->probe_count * sizeof(*run->probes));
	if (!run->probes)
		return -ENOMEM;
	sorted = sonde_alloc(run->probe_count * sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;
	for (i = 0; i < run->probe_count; i++) {
		struct sonde_probe *probe = &run->probes[i];

		probe->run = run;
		probe->index = i;
		probe->desc = program->probes[i];
		probe->desc.kind = kind_of(&probe->desc);
		probe->code = run->code[probe->desc.handler];
		probe->args = probe->desc.args;
		probe->frame = kinds[probe->desc.kind]->frame;
		if (probe->frame == SONDE_FRAME_ENTRY ||
		    probe->frame == SONDE_FRAME_INSN ||
		    probe->frame == SONDE_FRAME_RETURN)
			probe->address = probe->desc.value;
		if (kinds[probe->desc.kind]->place_bytes)
			sorted[count++] = probe;
		else
			probe->state = SONDE_PROBE_ATTACHED;
		cond_resched();
	}
	sort(sorted, count, sizeof(*sorted), compare_probes, NULL);
	err = make_groups(set, sorted, chain_places(sorted, count));
	sonde_free(sorted);
	return err;
}

void sonde_probes_destroy(struct sonde_probes *set)
{
	struct sonde_group *group;

	for_each_group(group, set)
		sonde_free(group->places);
	if (set->run)
		sonde_free(set->run->probes);
}

static const char *explain(int err)
{
	switch (err) {
	case -ENOENT:
		return "it is gone, or is not a function that ftrace can hook";
	case -EINVAL:
		return "the kernel does not allow a probe there";
	case -EILSEQ:
		return "no instruction starts there";
	case -EBUSY:
		return "something else is patching that code";
	case -ENOMEM:
		return "the kernel is out of memory";
	default:
		return "the kernel refused it";
	}
}

int sonde_settle(struct sonde_group *group, struct sonde_place *place, int err)
{
	struct sonde_probe *probe;

	place->attached = !err;
	for (probe = place->probe; probe; probe = probe->next) {
		probe->state = err ? SONDE_PROBE_LEFT_OUT :
				     SONDE_PROBE_ATTACHED;
		probe->error = -err;
		/* Running out of memory is no reason to trace less. */
		if (err == -ENOMEM ||
		    (err && !(probe->desc.flags & SONDE_PROBE_OPTIONAL)))
			return sonde_refuse(group->set->reason, err,
					    SONDE_TABLE_PROBES, probe->index,
					    "%s (error %d)", explain(err),
					    -err);
	}
	return 0;
}

bool sonde_interrupted(void)
{
	sigset_t pending;

	sigorsets(&pending, &current->pending.signal,
		  &current->signal->shared_pending.signal);
	return sigtestsetmask(&pending, sigmask(SIGKILL) | sigmask(SIGINT) |
						sigmask(SIGTERM) |
						sigmask(SIGHUP));
}

int sonde_attach_each(struct sonde_group *group,
		      int (*attach)(struct sonde_group *group, void *place))
{
	struct sonde_place *place;
	int err;

	sonde_for_each_place(place, group) {
		if (sonde_interrupted())
			return -EINTR;
		err = sonde_settle(group, place, attach(group, place));
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

int sonde_probes_attach(struct sonde_probes *set, bool clocked,
			struct sonde_reason *reason)
{
	struct sonde_group *group;
	int err = 0;

	mutex_lock(&live_lock);
	list_move(&set->link, &live_sets);
	mutex_unlock(&live_lock);

	mutex_lock(&set->attaching);
	set->reason = reason;
	if (!clocked && set->run->mappings)
		err = sonde_mm_watch_start(set);
	for_each_group(group, set) {
		if (err || group->kind->clocked != clocked)
			continue;
		group->attached = true;
		err = group->kind->attach(group);
	}
	set->reason = NULL;
	mutex_unlock(&set->attaching);
	return err;
}

void sonde_probes_detach(struct sonde_probes *set)
{
	struct sonde_group *group;

	mutex_lock(&live_lock);
	list_del_init(&set->link);
	mutex_unlock(&live_lock);
	for_each_group(group, set) {
		if (group->attached)
			group->kind->detach(group);
		group->attached = false;
	}
	sonde_mm_watch_stop(set);
}

void sonde_probes_collect(struct sonde_probes *set, bool count)
{
	struct sonde_group *group;
	struct sonde_place *place;

	for_each_group(group, set)
		if (group->attached && group->kind->collect)
			sonde_for_each_place(place, group)
				group->kind->collect(place, count);
}

void sonde_probes_run(struct sonde_probes *set, enum sonde_probe_kind kind)
{
	struct sonde_run *run = set->run;
	u32 before = READ_ONCE(run->store.stop_cause), i;

	for (i = 0; i < run->probe_count; i++) {
		if (run->probes[i].desc.kind != kind)
			continue;
		sonde_run_alone(&run->probes[i]);
		if (READ_ONCE(run->store.stop_cause) != before ||
		    fatal_signal_pending(current))
			break;
		cond_resched();
	}
}

void sonde_mark_gone(struct sonde_probes *set, struct sonde_place *place)
{
	struct sonde_probe *probe;

	for (probe = place->probe; probe; probe = probe->next) {
		if (probe->state == SONDE_PROBE_ATTACHED)
			atomic_inc(&set->gone);
		WRITE_ONCE(probe->state, SONDE_PROBE_GONE);
	}
}

static void forget_module(struct sonde_group *group, struct module *module)
{
	struct sonde_place *place;

	sonde_for_each_place(place, group) {
		if (!within_module(place->probe->address, module) ||
		    !place->attached)
			continue;
		if (group->kind->forget)
			group->kind->forget(group, place);
		sonde_mark_gone(group->set, place);
	}
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct sonde_group *group;
	struct sonde_probes *set;

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	mutex_lock(&live_lock);
	list_for_each_entry(set, &live_sets, link) {
		mutex_lock(&set->attaching);
		for_each_group(group, set)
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
	int err = sonde_timers_init();

	if (err)
		return err;
	err = sonde_tracepoints_init();
	if (err)
		goto undo_timers;
	err = register_module_notifier(&module_notifier);
	if (err)
		goto undo_tracepoints;
	return 0;

undo_tracepoints:
	sonde_tracepoints_exit();
undo_timers:
	sonde_timers_exit();
	return err;
}

void sonde_probes_exit(void)
{
	unregister_module_notifier(&module_notifier);
	sonde_tracepoints_exit();
	sonde_timers_exit();
}
