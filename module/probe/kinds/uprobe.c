// SPDX-License-Identifier: GPL-2.0
/* Instructions and function returns in user programs, by uprobe. */
#include <linux/sched/signal.h>

#include "arch/arch.h"
#include "compat/compat.h"
#include "probe/hit.h"
#include "probe/hook_timing.h"
#include "probe/kinds/kinds.h"
#include "runtime/memory.h"
#include "store/value.h"

/* The kernel's own record of a uprobe. Copied pages are the processes'. */
#define UPROBE_BYTES 256

struct uprobe_hook {
	struct sonde_hook hook;
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	struct calls *calls;
};

/*
 * The arguments of calls that have not returned yet, by probe, thread and stack
 * pointer. The array wraps, since a call that is left by longjmp() never
 * returns.
 */
struct calls {
	struct sonde_array array;
	void *memory;
};

/*
 * Saved arguments are stored as a stack value, which is a count and so many
 * words.
 */
struct arguments {
	u64 header;
	u64 words[SONDE_MAX_ARGS];
};

static struct uprobe_hook *hook_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct uprobe_hook, consumer);
}

#ifdef CONFIG_MEMCG
static struct task_struct *owner_of(struct mm_struct *mm)
{
	return rcu_dereference(mm->owner);
}
#else
static struct task_struct *owner_of(struct mm_struct *mm)
{
	struct task_struct *process, *thread;

	for_each_process_thread(process, thread)
		if (READ_ONCE(thread->mm) == mm)
			return thread;
	return NULL;
}
#endif

static bool is_for(const struct sonde_probe *probe, struct task_struct *task,
		   struct mm_struct *mm)
{
	const struct sonde_unpriv *unpriv = probe->run->unpriv;

	return (!unpriv || sonde_unpriv_owns(unpriv, task, mm)) &&
	       sonde_matches_process(probe, task);
}

static bool is_for_current(const struct sonde_probe *probe)
{
	return is_for(probe, current, current->mm);
}

/* The child of a vfork() runs in its parent's memory, and either may be chosen. */
static bool is_wanted(const struct sonde_probe *probe, struct mm_struct *mm)
{
	struct task_struct *owner;
	bool wanted;

	if (mm == current->mm && is_for_current(probe))
		return true;
	rcu_read_lock();
	owner = owner_of(mm);
	wanted = owner && is_for(probe, owner, mm);
	rcu_read_unlock();
	return wanted;
}

/* Keeps breakpoints out of processes that the probe is not for. */
static bool wants(struct uprobe_consumer *consumer, SONDE_UPROBE_FILTER_ARGS)
{
	return is_wanted(hook_of(consumer)->hook.probe, mm);
}

/*
 * For a process that the probe is not for, but that inherited the breakpoint in
 * a fork.
 */
static int filter_out(struct sonde_probe *probe)
{
	sonde_charge_filtered(probe);
	return is_wanted(probe, current->mm) ? 0 : UPROBE_HANDLER_REMOVE;
}

static int reached(struct uprobe_consumer *consumer, SONDE_UPROBE_ARGS)
{
	struct sonde_probe *probe = hook_of(consumer)->hook.probe;
	struct sonde_hit hit;
	bool timed;

	if (!is_for_current(probe))
		return filter_out(probe);
	timed = sonde_trap_arrives(probe, regs);
	if (!sonde_enter(&hit, probe, regs))
		return 0;
	if (probe->args)
		sonde_user_args(hit.ctx->args, probe->args, regs);
	sonde_fire(&hit);
	if (timed)
		sonde_time_single_step(probe);
	return 0;
}

static struct sonde_caller *set_call_key(struct sonde_ctx *ctx,
					 const struct uprobe_hook *at,
					 unsigned long sp)
{
	ctx->caller.work = SONDE_FIRST_WORK;
	ctx->caller.dst_size = SONDE_MAX_ARGS;
	ctx->caller.key[0] = at->hook.probe->index;
	ctx->caller.key[1] = current->pid;
	ctx->caller.key[2] = sp;
	return &ctx->caller;
}

/* If this fails, the return finds no arguments and is counted as missed. */
static void keep_arguments(struct uprobe_hook *at, struct pt_regs *regs)
{
	struct sonde_probe *probe = at->hook.probe;
	struct arguments kept = { .header = probe->args };
	struct sonde_hit hit;

	if (!sonde_borrow_context(&hit, probe->run))
		return;
	sonde_user_args(kept.words, probe->args, regs);
	sonde_array_set(set_call_key(hit.ctx, at, sonde_caller_sp(regs)),
			&at->calls->array, (unsigned long)&kept);
	sonde_caller_cleanup(&hit.ctx->caller);
	sonde_leave(&hit);
}

static bool take_arguments(struct uprobe_hook *at, struct sonde_ctx *ctx,
			   struct pt_regs *regs)
{
	struct sonde_caller *caller =
		set_call_key(ctx, at, user_stack_pointer(regs));
	struct arguments kept = {};

	if (!sonde_array_get(caller, &at->calls->array, &kept.header))
		sonde_array_delete(caller, &at->calls->array);
	sonde_caller_cleanup(caller);
	memcpy(ctx->args, kept.words, sizeof(kept.words));
	return kept.header;
}

static int called(struct uprobe_consumer *consumer, SONDE_UPROBE_ARGS)
{
	struct uprobe_hook *at = hook_of(consumer);
	struct sonde_probe *probe = at->hook.probe;
	bool timed;

	if (!is_for_current(probe))
		return filter_out(probe);
	timed = sonde_trap_arrives(probe, regs);
	/* The kernel then leaves the return alone, and counts nothing. */
	if (current->utask->depth >= MAX_URETPROBE_DEPTH) {
		if (READ_ONCE(probe->run->running))
			sonde_skip_chain(probe, SONDE_SKIP_RETURN, 1);
		sonde_charge_filtered(probe);
	} else if (probe->args) {
		keep_arguments(at, regs);
	}
	if (timed)
		sonde_time_single_step(probe);
	return 0;
}

static int returned(struct uprobe_consumer *consumer, unsigned long function,
		    SONDE_UPROBE_ARGS)
{
	struct uprobe_hook *at = hook_of(consumer);
	struct sonde_probe *probe = at->hook.probe;
	struct sonde_hit hit;

	if (!is_for_current(probe))
		return 0;
	sonde_trap_arrives(probe, regs);
	if (!sonde_enter(&hit, probe, regs))
		return 0;
	if (probe->args && !take_arguments(at, hit.ctx, regs)) {
		sonde_skip_chain(probe, SONDE_SKIP_RETURN, 1);
		sonde_leave(&hit);
		return 0;
	}
	hit.ctx->args[SONDE_ARG_RESULT] = regs_return_value(regs);
	hit.ctx->saved_frame.ip = function;
	sonde_fire(&hit);
	return 0;
}

static const char *entry_problem(const struct sonde_program *program,
				 const struct sonde_probe_desc *desc)
{
	if (!desc->file)
		return "it needs a file";
	if (desc->value > MAX_LFS_FILESIZE || desc->extra > MAX_LFS_FILESIZE)
		return "its offset is too large";
	return NULL;
}

static const char *return_problem(const struct sonde_program *program,
				  const struct sonde_probe_desc *desc)
{
	return sonde_maxactive_problem(desc) ?: entry_problem(program, desc);
}

static void cost(const struct sonde_probe_desc *desc, struct sonde_cost *cost)
{
	cost->shared += UPROBE_BYTES;
}

static size_t plan_calls(struct sonde_array *array, u32 most)
{
	const struct sonde_array_desc desc = {
		.rows = most,
		.flags = SONDE_ARRAY_WRAP,
		.value = { SONDE_STACK, SONDE_MAX_ARGS },
		.columns = 3,
		.keys = { { SONDE_INT }, { SONDE_INT }, { SONDE_INT } },
	};

	return sonde_array_plan(array, 0, &desc, NULL);
}

static size_t pool_bytes(const struct sonde_probe_desc *desc)
{
	struct sonde_array array = {};

	return desc->args ? sonde_alloc_bytes(plan_calls(&array, desc->extra)) :
			    0;
}

static size_t shared_bytes(u32 hooks)
{
	return sizeof(struct calls);
}

/*
 * The kernel checks the instruction only when a process maps it, and does not
 * report a rejection then. It also accepts some instructions that it runs
 * wrongly.
 */
static int check_instruction(struct sonde_probe *probe)
{
	loff_t offset = probe->desc.value;
	u8 code[SONDE_MAX_INSN_BYTES];
	ssize_t size = kernel_read(probe->file, code, sizeof(code), &offset);

	if (size <= 0)
		return size ?: -EINVAL;
	probe->single_steps = !sonde_uprobe_emulates(code, size);
	if (sonde_uprobe_misreads(code, size))
		return -ENOEXEC;
	return sonde_uprobe_refuses(code, size) ? -ENOTSUPP : 0;
}

static int arm(struct sonde_group *group, void *data)
{
	bool entry = group->kind == &sonde_user_ops;
	struct uprobe_hook *at = data;
	struct sonde_probe *probe = at->hook.probe;

	at->calls = group->shared;
	at->consumer.handler = entry ? reached : called;
	at->consumer.ret_handler = entry ? NULL : returned;
	at->consumer.filter = probe->process || probe->run->unpriv ? wants :
								     NULL;
	return check_instruction(probe) ?:
		       sonde_uprobe_register(probe->inode, probe->desc.value,
					     entry ? probe->desc.extra :
						     probe->desc.event,
					     &at->consumer, &at->uprobe);
}

static int make_calls(struct sonde_group *group, struct calls *calls)
{
	struct sonde_hook *hook;
	u32 most = 0;

	sonde_for_each_hook(hook, group) if (hook->probe->args)
		most = max_t(u32, most, hook->probe->desc.extra);
	if (!most)
		return 0;
	calls->memory = sonde_alloc(plan_calls(&calls->array, most));
	if (!calls->memory)
		return -ENOMEM;
	sonde_array_init(&calls->array, calls->memory);
	return 0;
}

static bool comes_before(const struct sonde_probe *a,
			 const struct sonde_probe *b)
{
	return a->inode == b->inode ? a->desc.value < b->desc.value :
				      a->inode < b->inode;
}

/*
 * If an entry probe is on the same instruction, charge its trap only once. Both
 * groups are sorted.
 */
static void share_entries(struct sonde_group *returns)
{
	struct sonde_group *entries = &returns->set->groups[SONDE_PROBE_USER];
	struct sonde_hook *hook, *entry;
	u32 next = 0;

	sonde_for_each_hook(hook, returns)
	{
		for (; next < entries->count; next++) {
			entry = sonde_hook_at(entries, next);
			if (comes_before(entry->probe, hook->probe))
				continue;
			if (!comes_before(hook->probe, entry->probe)) {
				hook->probe->hook_ns -=
					sonde_hook_ns(sonde_user_ops.hook_cost);
				hook->probe->single_steps = false;
			}
			break;
		}
	}
}

static int attach(struct sonde_group *group)
{
	int err;

	sonde_trap_timing_get();
	if (group->kind == &sonde_user_ops)
		return sonde_attach_each(group, arm);
	err = make_calls(group, group->shared) ?: sonde_attach_each(group, arm);
	share_entries(group);
	return err;
}

static void detach(struct sonde_group *group)
{
	struct calls *calls = group->shared;
	struct uprobe_hook *at;

	sonde_for_each_hook(at, group)
	{
		const struct sonde_probe *probe = at->hook.probe;

		if (at->hook.attached)
			sonde_uprobe_unregister(probe->inode, probe->desc.value,
						&at->consumer, at->uprobe);
		cond_resched();
	}
	uprobe_unregister_sync();
	sonde_trap_timing_put();
	sonde_free(calls->memory);
}

const struct sonde_probe_kind_ops sonde_user_ops = {
	.hook_bytes = sizeof(struct uprobe_hook),
	.frame = SONDE_REGS_USER,
	.max_args = SONDE_MAX_ARGS,
	.flags = SONDE_PROBE_DESCENDANTS,
	.takes = SONDE_TAKES_PROCESS,
	.hook_cost = { .steps = 15, .traps = 1, .locks = 10 },
	.problem = entry_problem,
	.cost = cost,
	.shared_bytes = shared_bytes,
	.attach = attach,
	.detach = detach,
};

const struct sonde_probe_kind_ops sonde_user_return_ops = {
	.hook_bytes = sizeof(struct uprobe_hook),
	.frame = SONDE_REGS_USER_RETURN,
	.max_args = SONDE_MAX_ARGS,
	.flags = SONDE_PROBE_DESCENDANTS,
	.takes = SONDE_TAKES_PROCESS | SONDE_TAKES_EVENT,
	.hook_cost = { .steps = 32, .traps = 2, .locks = 20 },
	.problem = return_problem,
	.cost = cost,
	.pool_bytes = pool_bytes,
	.shared_bytes = shared_bytes,
	.attach = attach,
	.detach = detach,
};
