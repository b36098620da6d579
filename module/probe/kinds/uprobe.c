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

struct user_place {
	struct sonde_place place;
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	struct calls *calls;
};

/*
 * The arguments of calls that await their return, by place, thread and stack
 * pointer. It wraps, since a call that is left by longjmp() never returns.
 */
struct calls {
	struct sonde_array array;
	void *memory;
};

/* They are kept in a stack's shape, which is a count and so many words. */
struct arguments {
	u64 header;
	u64 words[SONDE_MAX_ARGS];
};

static struct user_place *place_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct user_place, consumer);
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
	const struct sonde_member *member = probe->run->member;

	return (!member || sonde_member_owns(member, task, mm)) &&
	       sonde_is_chosen(probe, task);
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

/* Keeps breakpoints out of bystanders. */
static bool wants(struct uprobe_consumer *consumer, SONDE_UPROBE_FILTER_ARGS)
{
	return is_wanted(place_of(consumer)->place.probe, mm);
}

/* What to tell the kernel of a bystander that a fork gave a breakpoint. */
static int dismiss(struct sonde_probe *probe)
{
	sonde_pass(probe);
	return is_wanted(probe, current->mm) ? 0 : UPROBE_HANDLER_REMOVE;
}

static int reached(struct uprobe_consumer *consumer, SONDE_UPROBE_ARGS)
{
	struct sonde_probe *probe = place_of(consumer)->place.probe;
	struct sonde_hit hit;
	bool timed;

	if (!is_for_current(probe))
		return dismiss(probe);
	timed = sonde_trap_arrives(probe, regs);
	if (!sonde_enter(&hit, probe, regs))
		return 0;
	if (probe->args)
		sonde_user_args(hit.ctx->args, probe->args, regs);
	sonde_fire(&hit);
	if (timed)
		sonde_time_detour(probe);
	return 0;
}

static struct sonde_caller *
name_call(struct sonde_ctx *ctx, const struct user_place *at, unsigned long sp)
{
	ctx->caller.work = SONDE_FIRST_WORK;
	ctx->caller.room = SONDE_MAX_ARGS;
	ctx->caller.key[0] = at->place.probe->index;
	ctx->caller.key[1] = current->pid;
	ctx->caller.key[2] = sp;
	return &ctx->caller;
}

/* If this fails, the return finds no arguments and is counted as missed. */
static void keep_arguments(struct user_place *at, struct pt_regs *regs)
{
	struct sonde_probe *probe = at->place.probe;
	struct arguments kept = { .header = probe->args };
	struct sonde_hit hit;

	if (!sonde_visit(&hit, probe->run))
		return;
	sonde_user_args(kept.words, probe->args, regs);
	sonde_array_set(name_call(hit.ctx, at, sonde_caller_sp(regs)),
			&at->calls->array, (unsigned long)&kept);
	sonde_caller_tidy(&hit.ctx->caller);
	sonde_leave(&hit);
}

static bool take_arguments(struct user_place *at, struct sonde_ctx *ctx,
			   struct pt_regs *regs)
{
	struct sonde_caller *caller =
		name_call(ctx, at, user_stack_pointer(regs));
	struct arguments kept = {};

	if (!sonde_array_get(caller, &at->calls->array, &kept.header))
		sonde_array_delete(caller, &at->calls->array);
	sonde_caller_tidy(caller);
	memcpy(ctx->args, kept.words, sizeof(kept.words));
	return kept.header;
}

static int called(struct uprobe_consumer *consumer, SONDE_UPROBE_ARGS)
{
	struct user_place *at = place_of(consumer);
	struct sonde_probe *probe = at->place.probe;
	bool timed;

	if (!is_for_current(probe))
		return dismiss(probe);
	timed = sonde_trap_arrives(probe, regs);
	/* The kernel then leaves the return alone, and counts nothing. */
	if (current->utask->depth >= MAX_URETPROBE_DEPTH) {
		if (READ_ONCE(probe->run->running))
			sonde_skip_place(probe, SONDE_SKIP_RETURN, 1);
		sonde_pass(probe);
	} else if (probe->args) {
		keep_arguments(at, regs);
	}
	if (timed)
		sonde_time_detour(probe);
	return 0;
}

static int returned(struct uprobe_consumer *consumer, unsigned long function,
		    SONDE_UPROBE_ARGS)
{
	struct user_place *at = place_of(consumer);
	struct sonde_probe *probe = at->place.probe;
	struct sonde_hit hit;

	if (!is_for_current(probe))
		return 0;
	sonde_trap_arrives(probe, regs);
	if (!sonde_enter(&hit, probe, regs))
		return 0;
	if (probe->args && !take_arguments(at, hit.ctx, regs)) {
		sonde_skip_place(probe, SONDE_SKIP_RETURN, 1);
		sonde_leave(&hit);
		return 0;
	}
	hit.ctx->args[SONDE_ARG_RESULT] = regs_return_value(regs);
	hit.ctx->anchor.ip = function;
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

static size_t hook_bytes(u32 places)
{
	return sizeof(struct calls);
}

/*
 * The kernel looks at the instruction only once a process maps it, and if it
 * then refuses, tells nobody. Some it takes, and then runs wrongly.
 */
static int check_instruction(struct sonde_probe *probe)
{
	loff_t offset = probe->desc.value;
	u8 code[SONDE_MAX_INSN_BYTES];
	ssize_t size = kernel_read(probe->file, code, sizeof(code), &offset);

	if (size <= 0)
		return size ?: -EINVAL;
	probe->detours = !sonde_uprobe_emulates(code, size);
	if (sonde_uprobe_misreads(code, size))
		return -ENOEXEC;
	return sonde_uprobe_refuses(code, size) ? -ENOTSUPP : 0;
}

static int arm(struct sonde_group *group, void *data)
{
	bool entry = group->kind == &sonde_user_ops;
	struct user_place *at = data;
	struct sonde_probe *probe = at->place.probe;

	at->calls = group->hook;
	at->consumer.handler = entry ? reached : called;
	at->consumer.ret_handler = entry ? NULL : returned;
	at->consumer.filter = probe->process || probe->run->member ? wants :
								     NULL;
	return check_instruction(probe) ?:
		       sonde_uprobe_register(probe->inode, probe->desc.value,
					     entry ? probe->desc.extra :
						     probe->desc.event,
					     &at->consumer, &at->uprobe);
}

static int make_calls(struct sonde_group *group, struct calls *calls)
{
	struct sonde_place *place;
	u32 most = 0;

	sonde_for_each_place(place, group)
		if (place->probe->args)
			most = max_t(u32, most, place->probe->desc.extra);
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

/* The way in is paid for once, if an entry probe is there too. Both are sorted. */
static void share_entries(struct sonde_group *returns)
{
	struct sonde_group *entries = &returns->set->groups[SONDE_PROBE_USER];
	struct sonde_place *place, *entry;
	u32 next = 0;

	sonde_for_each_place(place, returns) {
		for (; next < entries->count; next++) {
			entry = sonde_place_at(entries, next);
			if (comes_before(entry->probe, place->probe))
				continue;
			if (!comes_before(place->probe, entry->probe)) {
				place->probe->hook_ns -=
					sonde_hook_ns(sonde_user_ops.hook_cost);
				place->probe->detours = false;
			}
			break;
		}
	}
}

static int attach(struct sonde_group *group)
{
	int err;

	sonde_traps_watch();
	if (group->kind == &sonde_user_ops)
		return sonde_attach_each(group, arm);
	err = make_calls(group, group->hook) ?: sonde_attach_each(group, arm);
	share_entries(group);
	return err;
}

static void detach(struct sonde_group *group)
{
	struct calls *calls = group->hook;
	struct user_place *at;

	sonde_for_each_place(at, group) {
		const struct sonde_probe *probe = at->place.probe;

		if (at->place.attached)
			sonde_uprobe_unregister(probe->inode, probe->desc.value,
						&at->consumer, at->uprobe);
		cond_resched();
	}
	uprobe_unregister_sync();
	sonde_traps_unwatch();
	sonde_free(calls->memory);
}

const struct sonde_probe_kind_ops sonde_user_ops = {
	.place_bytes = sizeof(struct user_place),
	.frame = SONDE_FRAME_USER,
	.max_args = SONDE_MAX_ARGS,
	.flags = SONDE_PROBE_DESCENDANTS,
	.takes = SONDE_TAKES_PROCESS,
	.hook_cost = { .steps = 15, .traps = 1, .locks = 10 },
	.problem = entry_problem,
	.cost = cost,
	.hook_bytes = hook_bytes,
	.attach = attach,
	.detach = detach,
};

const struct sonde_probe_kind_ops sonde_user_return_ops = {
	.place_bytes = sizeof(struct user_place),
	.frame = SONDE_FRAME_USER_RETURN,
	.max_args = SONDE_MAX_ARGS,
	.flags = SONDE_PROBE_DESCENDANTS,
	.takes = SONDE_TAKES_PROCESS | SONDE_TAKES_EVENT,
	.hook_cost = { .steps = 32, .traps = 2, .locks = 20 },
	.problem = return_problem,
	.cost = cost,
	.pool_bytes = pool_bytes,
	.hook_bytes = hook_bytes,
	.attach = attach,
	.detach = detach,
};
