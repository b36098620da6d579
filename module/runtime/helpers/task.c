// SPDX-License-Identifier: GPL-2.0
/* What a handler can ask about its hit: the task, the registers and the time. */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/jiffies.h>
#include <linux/nospec.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/timex.h>
#include <asm/syscall.h>

#include "arch/arch.h"
#include "runtime/family.h"
#include "runtime/helpers.h"
#include "runtime/unpriv.h"

#define STEP_WORK 15

int sonde_pid(struct sonde_ctx *ctx, u64 *result)
{
	*result = task_tgid_nr_ns(ctx->task, ctx->run->pid_ns);
	return 0;
}

int sonde_tid(struct sonde_ctx *ctx, u64 *result)
{
	*result = task_pid_nr_ns(ctx->task, ctx->run->pid_ns);
	return 0;
}

static void add_name(struct sonde_text *text, const struct task_struct *task)
{
	sonde_text_add(text, task->comm,
		       strnlen(task->comm, TASK_COMM_LEN - 1));
}

int sonde_execname(struct sonde_ctx *ctx, u64 *dst)
{
	struct sonde_text text = sonde_text_new(ctx, dst);

	add_name(&text, ctx->task);
	return sonde_text_close(ctx, &text);
}

/* A task that has been reaped no longer keeps its leader. */
int sonde_process_name(struct sonde_ctx *ctx, u64 *dst)
{
	struct sonde_text text = sonde_text_new(ctx, dst);
	struct task_struct *task = ctx->task;

	rcu_read_lock();
	add_name(&text, pid_alive(task) ? task->group_leader : task);
	rcu_read_unlock();
	return sonde_text_close(ctx, &text);
}

/*
 * Keeps an unprivileged user from finding ancestors that /proc hides from them.
 */
static bool may_name(const struct sonde_unpriv *unpriv, struct pid *pid)
{
	struct task_struct *task = unpriv ? pid_task(pid, PIDTYPE_TGID) : NULL;

	return !unpriv ||
	       (task && sonde_unpriv_matches(unpriv, __task_cred(task)));
}

int sonde_op_in_family(struct sonde_ctx *ctx, u64 *result, u64 pid)
{
	const struct sonde_family *family = ctx->run->family;
	struct pid *from = NULL;
	long steps = 0;

	if (family && pid == ctx->run->limits.family) {
		*result = sonde_family_has_task(family, ctx->task);
		return 0;
	}
	rcu_read_lock();
	if (pid <= INT_MAX)
		from = find_pid_ns(pid, ctx->run->pid_ns);
	*result = from && may_name(ctx->run->unpriv, from) &&
		  sonde_descends(NULL, ctx->task, from, &steps);
	rcu_read_unlock();
	return sonde_spend(&ctx->caller, STEP_WORK * steps);
}

int sonde_op_family_has(struct sonde_ctx *ctx, u64 *result, u64 tgid)
{
	const struct sonde_family *family = ctx->run->family;

	*result = family && tgid < PID_MAX_LIMIT &&
		  sonde_family_has(family,
				   array_index_nospec(tgid, PID_MAX_LIMIT));
	return 0;
}

int sonde_in_cgroup(struct sonde_ctx *ctx, u64 *result, u64 id)
{
	long steps = 0;
#ifdef CONFIG_CGROUPS
	struct cgroup *group;

	rcu_read_lock();
	group = task_dfl_cgroup(ctx->task);
	for (; group && cgroup_id(group) != id; steps++)
		group = cgroup_parent(group);
	*result = !!group;
	rcu_read_unlock();
#else
	*result = false;
#endif
	return sonde_spend(&ctx->caller, STEP_WORK * steps);
}

struct pt_regs *sonde_user_regs(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	/* The kernel's workers in a process have an mm, and an ip of 0. */
	if (!current->mm || (current->flags & PF_KTHREAD) || !user_mode(regs) ||
	    !instruction_pointer(regs))
		return NULL;
	return regs;
}

#define READ_FIELD(ctx, to, address, type, field)                     \
	sonde_read_kernel(ctx, to, (address) + offsetof(type, field), \
			  sizeof_field(type, field))

/* A script computed @task, so nothing here may be dereferenced. */
int sonde_address_space_of(struct sonde_ctx *ctx,
			   struct sonde_address_space *space, u64 task)
{
	u64 mm;
	int err = READ_FIELD(ctx, &mm, task, struct task_struct, mm);

	*space = (struct sonde_address_space){};
	if (err || !mm)
		return err;
	err = READ_FIELD(ctx, &space->pgd, mm, struct mm_struct, pgd);
	if (err)
		return err;
	err = READ_FIELD(ctx, &space->arg_start, mm, struct mm_struct,
			 arg_start);
	if (err)
		return err;
	return READ_FIELD(ctx, &space->arg_end, mm, struct mm_struct, arg_end);
}

static unsigned long hit_address(const struct sonde_ctx *ctx)
{
	switch (ctx->probe->frame) {
	case SONDE_REGS_INTERRUPT:
	case SONDE_REGS_USER:
		return ctx->regs ? instruction_pointer(ctx->regs) : 0;
	case SONDE_REGS_USER_RETURN:
		return ctx->saved_frame.ip;
	default:
		return ctx->probe->address;
	}
}

static bool hit_user_mode(const struct sonde_ctx *ctx)
{
	switch (ctx->probe->frame) {
	case SONDE_REGS_INTERRUPT:
	case SONDE_REGS_USER:
	case SONDE_REGS_USER_RETURN:
		return ctx->regs && user_mode(ctx->regs);
	default:
		return false;
	}
}

static u64 parent_item(const struct sonde_ctx *ctx, bool pid)
{
	struct task_struct *parent = NULL;
	u64 result = 0;

	rcu_read_lock();
	/* A task that has been reaped no longer keeps its parent. */
	if (pid_alive(ctx->task) || is_idle_task(ctx->task))
		parent = rcu_dereference(ctx->task->real_parent);
	if (parent && pid)
		result = task_tgid_nr_ns(parent, ctx->run->pid_ns);
	else
		result = (unsigned long)parent;
	rcu_read_unlock();
	return result;
}

static u64 id_item(const struct sonde_ctx *ctx, u64 item)
{
	struct user_namespace *ns = ctx->run->user_ns;
	const struct cred *cred;
	u64 id;

	rcu_read_lock();
	cred = ctx->task == current ? current_cred() : __task_cred(ctx->task);
	if (item == SONDE_CONTEXT_UID || item == SONDE_CONTEXT_EUID)
		id = from_kuid_munged(
			ns, item == SONDE_CONTEXT_UID ? cred->uid : cred->euid);
	else
		id = from_kgid_munged(
			ns, item == SONDE_CONTEXT_GID ? cred->gid : cred->egid);
	rcu_read_unlock();
	return id;
}

static u64 program_item(bool size)
{
	struct inode *inode;
	u64 result = 0;

	rcu_read_lock();
	inode = current->mm ? sonde_program_of(current->mm) : NULL;
	if (inode)
		result = size ? i_size_read(inode) : inode->i_ino;
	rcu_read_unlock();
	return result;
}

static u64 syscall_item(struct pt_regs *user, bool compat)
{
	long nr = user ? syscall_get_nr(current, user) : -1;

	if (!compat)
		return max(nr, -1L);
	return nr >= 0 ? sonde_compat_syscall() :
			 user && sonde_compat_regs(user);
}

int sonde_context_item(struct sonde_ctx *ctx, u64 *result, u64 item)
{
	struct pt_regs *user;

	switch (item) {
	case SONDE_CONTEXT_CPU:
		*result = raw_smp_processor_id();
		break;
	case SONDE_CONTEXT_PPID:
	case SONDE_CONTEXT_PARENT:
		*result = parent_item(ctx, item == SONDE_CONTEXT_PPID);
		break;
	case SONDE_CONTEXT_UID:
	case SONDE_CONTEXT_EUID:
	case SONDE_CONTEXT_GID:
	case SONDE_CONTEXT_EGID:
		*result = id_item(ctx, item);
		break;
	case SONDE_CONTEXT_USER_MODE:
		*result = hit_user_mode(ctx);
		break;
	case SONDE_CONTEXT_ADDRESS:
		*result = hit_address(ctx);
		break;
	case SONDE_CONTEXT_USER_ADDRESS:
		user = sonde_user_regs();
		*result = user && !current->in_execve ?
				  instruction_pointer(user) :
				  0;
		break;
	case SONDE_CONTEXT_PROGRAM_INODE:
	case SONDE_CONTEXT_PROGRAM_SIZE:
		*result = program_item(item == SONDE_CONTEXT_PROGRAM_SIZE);
		break;
	case SONDE_CONTEXT_CUTS:
		*result = ctx->cuts;
		break;
	default:
		*result = syscall_item(sonde_user_regs(),
				       item == SONDE_CONTEXT_COMPAT);
	}
	return 0;
}

static int read_register(struct sonde_ctx *ctx, u64 *result,
			 const struct pt_regs *regs, u64 word)
{
	if (!regs)
		return sonde_fault(&ctx->caller, SONDE_FAULT_NO_REGISTERS, 0);
	*result = ((const unsigned long *)regs)[word];
	return 0;
}

int sonde_register(struct sonde_ctx *ctx, u64 *result, u64 word)
{
	u8 frame = ctx->probe->frame;

	/*
	 * Each kind of hook leaves ip at a different distance past the probed
	 * address.
	 */
	if (word == SONDE_REGISTER_IP &&
	    (frame == SONDE_REGS_ENTRY || frame == SONDE_REGS_INSN)) {
		*result = ctx->probe->address;
		return 0;
	}
	return read_register(ctx, result, ctx->regs, word);
}

int sonde_user_register(struct sonde_ctx *ctx, u64 *result, u64 word)
{
	/* In an exec they are the old program's, which may have been root's. */
	bool stale = ctx->run->unpriv && current->in_execve;

	return read_register(ctx, result, stale ? NULL : sonde_user_regs(),
			     word);
}

/* The "fast" clocks are the ones that work while the timekeeper is updated. */
int sonde_clock(struct sonde_ctx *ctx, u64 *result, u64 clock)
{
	switch (clock) {
	case SONDE_CLOCK_MONOTONIC:
		*result = ktime_get_mono_fast_ns();
		break;
	case SONDE_CLOCK_REAL:
		*result = ktime_get_real_fast_ns();
		break;
	case SONDE_CLOCK_CYCLES:
		*result = get_cycles();
		break;
	default:
		*result = get_jiffies_64();
	}
	return 0;
}

/* SplitMix64. The kernel's generators take locks. */
int sonde_random(struct sonde_ctx *ctx, u64 *result)
{
	u64 x = ctx->random += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	*result = x ^ x >> 31;
	return 0;
}
