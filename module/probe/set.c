// SPDX-License-Identifier: GPL-2.0
/*
 * Builds a session's hooks from its program's table of probes, grouped by kind.
 */
#include <linux/file.h>
#include <linux/sort.h>

#include "probe/track/track.h"
#include "probe/checks/checks.h"
#include "arch/arch.h"
#include "probe/hit.h"
#include "probe/kinds/kinds.h"
#include "runtime/memory.h"

static const struct sonde_probe_kind_ops control_ops = {
	.problem = sonde_no_value_problem,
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
	[SONDE_PROBE_USER] = &sonde_user_ops,
	[SONDE_PROBE_USER_RETURN] = &sonde_user_return_ops,
	[SONDE_PROBE_PROCESS_BEGIN] = &sonde_process_begin_ops,
	[SONDE_PROBE_PROCESS_END] = &sonde_process_end_ops,
	[SONDE_PROBE_PERF] = &sonde_perf_ops,
};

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
	if (((desc->file || desc->process) &&
	     !(kind->takes & SONDE_TAKES_PROCESS)) ||
	    (desc->event && !(kind->takes & SONDE_TAKES_EVENT)) || desc->unused)
		return "it has a field that its kind does not take";
	if (desc->args > kind->max_args)
		return "it has fewer arguments than that";
	return kind->problem(program, desc);
}

static size_t group_bytes(const struct sonde_probe_kind_ops *kind, u32 hooks)
{
	return L1_CACHE_ALIGN(hooks * kind->hook_bytes) +
	       (kind->shared_bytes ? kind->shared_bytes(hooks) : 0);
}

/* The estimate assumes that no two probes share a hook. */
int sonde_probes_plan(const struct sonde_program *program,
		      struct sonde_cost *cost)
{
	size_t pools[SONDE_PROBE_KINDS] = {};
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
		if (++counts[kind] > (kinds[kind]->most ?: SONDE_MAX_PROBES))
			return sonde_refuse(
				program->reason, -E2BIG, SONDE_TABLE_PROBES, i,
				"a session can have %u probes of this kind",
				kinds[kind]->most);
		if (kinds[kind]->cost)
			kinds[kind]->cost(desc, cost);
		if (kinds[kind]->pool_bytes)
			pools[kind] =
				max(pools[kind], kinds[kind]->pool_bytes(desc));
		cond_resched();
	}
	cost->shared += sonde_alloc_bytes(i * sizeof(struct sonde_probe));
	cost->shared += sonde_family_bytes(&program->limits);
	for (i = 0; i < SONDE_PROBE_KINDS; i++)
		if (counts[i])
			cost->shared +=
				pools[i] + sonde_alloc_bytes(group_bytes(
						   kinds[i], counts[i]));
	return 0;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Probes that differ only in these flags share a hook. */
#define PROBE_FLAGS (SONDE_PROBE_OPTIONAL | SONDE_PROBE_THREADED)

static int compare_hooks(const struct sonde_probe *a,
			 const struct sonde_probe *b)
{
	const struct sonde_probe_desc *x = &a->desc, *y = &b->desc;

	return COMPARE(x->kind, y->kind)	       ?:
		       COMPARE(a->inode, b->inode)     ?:
		       COMPARE(x->value, y->value)     ?:
		       COMPARE(x->extra, y->extra)     ?:
		       COMPARE(x->process, y->process) ?:
		       COMPARE(x->event, y->event)     ?:
		       COMPARE(x->flags & ~PROBE_FLAGS,
			       y->flags & ~PROBE_FLAGS);
}

static int compare_probes(const void *a, const void *b)
{
	const struct sonde_probe *x = *(void *const *)a, *y = *(void *const *)b;

	return compare_hooks(x, y) ?: COMPARE(x->index, y->index);
}

/* Chains the probes of each hook, and keeps only the first of each in @sorted. */
static u32 chain_probes(struct sonde_probe **sorted, u32 count)
{
	u32 hooks = 0, i;

	for (i = count; i-- > 1;) {
		if (compare_hooks(sorted[i - 1], sorted[i]))
			continue;
		sorted[i - 1]->next = sorted[i];
		sorted[i - 1]->args = max(sorted[i - 1]->args, sorted[i]->args);
		sorted[i] = NULL;
	}
	for (i = 0; i < count; i++)
		if (sorted[i])
			sorted[hooks++] = sorted[i];
	return hooks;
}

static int make_groups(struct sonde_probes *set, struct sonde_probe **heads,
		       u32 count)
{
	struct sonde_group *group;
	struct sonde_hook *hook;
	u32 i;

	for (i = 0; i < count; i++)
		set->groups[heads[i]->desc.kind].count++;
	sonde_for_each_group(group, set) {
		group->set = set;
		group->kind = kinds[group - set->groups];
		group->hooks =
			sonde_alloc(group_bytes(group->kind, group->count));
		if (!group->hooks)
			return -ENOMEM;
		group->shared = PTR_ALIGN(sonde_hook_at(group, group->count),
					  L1_CACHE_BYTES);
		sonde_for_each_hook(hook, group)
		{
			hook->probe = *heads++;
			hook->probe->sole_without_args = !hook->probe->args &&
							 !hook->probe->next;
			hook->probe->hook_ns =
				sonde_hook_ns(group->kind->hook_cost);
		}
	}
	return 0;
}

static bool only_sets_elements(const struct sonde_program *program,
			       const struct sonde_probe *probe)
{
	for (; probe; probe = probe->next)
		if (!program->info[probe->desc.handler].only_sets_elements)
			return false;
	return true;
}

/*
 * Finds the entry probes that a return probe's hook can run. Both groups are
 * sorted by address.
 */
static void pair_calls(struct sonde_probes *set,
		       const struct sonde_program *program)
{
	struct sonde_group *entries = &set->groups[SONDE_PROBE_FUNCTION];
	struct sonde_group *returns = &set->groups[SONDE_PROBE_RETURN];
	u32 i = 0, j = 0;

	while (i < entries->count && j < returns->count) {
		struct sonde_hook *in = sonde_hook_at(entries, i);
		struct sonde_hook *out = sonde_hook_at(returns, j);
		int order = COMPARE(in->probe->address, out->probe->address);

		if (!order && only_sets_elements(program, in->probe))
			out->probe->entry = in->probe;
		i += order <= 0;
		j += order >= 0;
	}
}

static int find_process(struct sonde_probe *probe, struct sonde_reason *reason)
{
	if (probe->desc.file) {
		probe->file = fget(probe->desc.file - 1);
		if (!probe->file || !(probe->file->f_mode & FMODE_READ) ||
		    !S_ISREG(file_inode(probe->file)->i_mode))
			return sonde_refuse(
				reason, -EBADF, SONDE_TABLE_PROBES,
				probe->index,
				"its file is not a regular one that is open for reading");
		probe->inode = d_real_inode(probe->file->f_path.dentry);
	}
	if (probe->desc.process) {
		probe->process = find_get_pid(probe->desc.process);
		if (!probe->process ||
		    !pid_has_task(probe->process, PIDTYPE_TGID))
			return sonde_refuse(reason, -ESRCH, SONDE_TABLE_PROBES,
					    probe->index,
					    "there is no process %u",
					    probe->desc.process);
	}
	return probe->run->unpriv ? sonde_check_unpriv_uprobe(probe, reason) :
				    0;
}

static int check_hazard(struct sonde_probe *probe, struct sonde_reason *reason)
{
	probe->hazard = sonde_hazard_at(probe->address, probe->desc.kind);
	if (!probe->hazard)
		return 0;
	probe->state = SONDE_PROBE_LEFT_OUT;
	probe->error = EPERM;
	if (probe->desc.flags & SONDE_PROBE_OPTIONAL)
		return 0;
	return sonde_refuse(reason, -EPERM, SONDE_TABLE_PROBES, probe->index,
			    "it is unsafe to probe: %s",
			    sonde_hazard_text(probe->hazard));
}

static int make_probe(struct sonde_run *run,
		      const struct sonde_program *program, u32 index)
{
	struct sonde_probe *probe = &run->probes[index];

	probe->run = run;
	probe->index = index;
	probe->desc = program->probes[index];
	probe->desc.kind = kind_of(&probe->desc);
	probe->code = run->code[probe->desc.handler];
	probe->args = probe->desc.args;
	probe->frame = kinds[probe->desc.kind]->frame;
	if (probe->frame != SONDE_REGS_ENTRY &&
	    probe->frame != SONDE_REGS_INSN &&
	    probe->frame != SONDE_REGS_RETURN)
		return find_process(probe, program->reason);
	probe->address = probe->desc.value;
	return check_hazard(probe, program->reason);
}

int sonde_probes_create(struct sonde_probes *set, struct sonde_run *run,
			const struct sonde_program *program, const u64 **texts)
{
	struct sonde_probe **sorted;
	u32 count = 0, i;
	int err = 0;

	run->probes = sonde_alloc(run->probe_count * sizeof(*run->probes));
	if (!run->probes)
		return -ENOMEM;
	set->run = run;
	set->texts = texts;
	INIT_LIST_HEAD(&set->link);
	mutex_init(&set->attaching);
	sonde_worker_init(&set->worker, run);
	sorted = sonde_alloc(run->probe_count * sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;
	for (i = 0; !err && i < run->probe_count; i++) {
		struct sonde_probe *probe = &run->probes[i];

		err = make_probe(run, program, i);
		if (!kinds[probe->desc.kind]->hook_bytes)
			probe->state = SONDE_PROBE_ATTACHED;
		else if (!probe->hazard)
			sorted[count++] = probe;
		cond_resched();
	}
	if (!err) {
		sort(sorted, count, sizeof(*sorted), compare_probes, NULL);
		err = make_groups(set, sorted, chain_probes(sorted, count));
	}
	if (!err)
		pair_calls(set, program);
	sonde_free(sorted);
	return err ?: sonde_family_create(run);
}

void sonde_probes_destroy(struct sonde_probes *set)
{
	struct sonde_group *group;
	u32 i;

	if (!set->run)
		return;
	sonde_for_each_group(group, set)
		if (!group->leaked)
			sonde_free(group->hooks);
	for (i = 0; i < set->run->probe_count; i++) {
		struct sonde_probe *probe = &set->run->probes[i];

		if (probe->file)
			fput(probe->file);
		put_pid(probe->process);
	}
	sonde_free(set->run->probes);
	sonde_family_destroy(set->run->family);
	sonde_sampled_destroy(&set->sampled);
}
