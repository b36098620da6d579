// SPDX-License-Identifier: GPL-2.0
/*
 * The start and the end of processes. The scheduler's tracepoints will not do:
 * that for a fork fires in the parent, and that for an exit once the process
 * has let go of its program.
 */
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "probe/kinds/kinds.h"
#include "compat/compat.h"
#include "probe/hit.h"
#include "probe/kernel/kprobe_util.h"
#include "runtime/cost/budget.h"

/* To get from one handler to the next. */
#define HANDLER_WORK 1000

/* A worker, which runs handlers for the processes that are there at the start. */
struct scan {
	struct work_struct work;
	struct completion done;
	struct sonde_group *group;
	long spent;
	bool cancelled;
};

/*
 * Whether @probe applies to @task: with @thread as a thread, or else as a
 * process.
 */
static bool is_for(const struct sonde_probe *probe, struct task_struct *task,
		   struct mm_struct *mm, bool thread)
{
	bool same;

	if (thread != !!(probe->desc.flags & SONDE_PROBE_THREADS) ||
	    !sonde_matches_process(probe, task))
		return false;
	if (!probe->file)
		return true;
	rcu_read_lock();
	same = sonde_program_of(mm) == file_inode(probe->file);
	rcu_read_unlock();
	return same;
}

static int fire(struct kprobe *kprobe, bool thread)
{
	struct sonde_group *group = sonde_kprobe_data(kprobe);
	struct sonde_hook *hook;
	struct sonde_hit hit;

	if (!current->mm || (current->flags & PF_KTHREAD))
		return 0;
	/*
	 * Check the owner once, so that other users' processes do not pay for
	 * each hook.
	 */
	hook = group->hooks;
	if (sonde_is_denied(hook->probe)) {
		sonde_charge_filtered(hook->probe);
		return 0;
	}
	sonde_for_each_hook(hook, group)
	{
		struct sonde_probe *probe = hook->probe;

		if (!is_for(probe, current, current->mm, thread))
			sonde_charge_filtered(probe);
		else if (sonde_enter(&hit, probe, NULL))
			sonde_fire(&hit);
	}
	return 0;
}

static int changed(struct kprobe *kprobe, struct pt_regs *regs)
{
	return fire(kprobe, false);
}

static int first_ran(struct kprobe *kprobe, struct pt_regs *regs)
{
	return fire(kprobe, !thread_group_leader(current));
}

/*
 * exit_itimers() is called by the last thread of a process, but also in an
 * exec.
 */
static int timers_ended(struct kprobe *kprobe, struct pt_regs *regs)
{
	return current->flags & PF_EXITING ? changed(kprobe, regs) : 0;
}

static int mm_released(struct kprobe *kprobe, struct pt_regs *regs)
{
	return current->flags & PF_EXITING ? 0 : changed(kprobe, regs);
}

static const struct sonde_kprobe_spec begins[] = {
	{ "schedule_tail", first_ran },
	{ "finalize_exec", changed },
	{},
};

static const struct sonde_kprobe_spec ends[] = {
	{ "exit_itimers", timers_ended },
	{ SONDE_MM_RELEASE, mm_released },
	{},
};

static bool is_over(const struct scan *scan)
{
	return READ_ONCE(scan->cancelled) ||
	       READ_ONCE(scan->group->set->run->store.stop_cause);
}

/*
 * The overload guard does not cover this scan, so an unprivileged user's
 * handlers share one budget.
 */
static void run_existing(struct scan *scan, struct sonde_probe *probe,
			 struct task_struct *task)
{
	const struct sonde_run *run = probe->run;

	for (; probe && !is_over(scan); probe = probe->next) {
		if (run->unpriv && scan->spent >= sonde_thread_work(run)) {
			sonde_skip_chain(probe, SONDE_SKIP_WORK, 1);
			return;
		}
		sonde_run_control(probe, task);
		scan->spent +=
			HANDLER_WORK + sonde_work_spent(&run->control->caller);
		cond_resched();
	}
}

/*
 * The worker adopts the task's mm, so that handlers can read its memory. Not
 * for an unprivileged user, since the process can change its credentials at any
 * moment.
 */
static void fire_existing(struct scan *scan, struct task_struct *task,
			  struct mm_struct *mm, bool thread)
{
	bool use_mm = !scan->group->set->run->unpriv;
	struct sonde_hook *hook;

	sonde_for_each_hook(hook, scan->group)
	{
		if (!(hook->probe->desc.flags & SONDE_PROBE_EXISTING) ||
		    !is_for(hook->probe, task, mm, thread))
			continue;
		if (use_mm)
			kthread_use_mm(mm);
		run_existing(scan, hook->probe, task);
		if (use_mm)
			kthread_unuse_mm(mm);
	}
}

static bool is_owned_by(const struct sonde_unpriv *unpriv,
			struct task_struct *task, struct mm_struct *mm)
{
	if (task->in_execve)
		return false;
	smp_rmb(); /* an exec that is over has its credentials */
	return sonde_unpriv_owns_process(unpriv, task->tgid, mm) &&
	       sonde_unpriv_owns(unpriv, task, mm);
}

/*
 * The leader may have exited before the other threads. Then the first live one
 * represents the process.
 */
static bool is_first_live_thread(struct task_struct *task)
{
	struct task_struct *thread;
	bool first = false;

	rcu_read_lock();
	for_each_thread(task, thread) {
		first = thread == task;
		if (first || READ_ONCE(thread->mm))
			break;
	}
	rcu_read_unlock();
	return first;
}

static void scan_task(struct scan *scan, struct task_struct *task)
{
	const struct sonde_unpriv *unpriv = scan->group->set->run->unpriv;
	struct mm_struct *mm = get_task_mm(task);

	if (!mm)
		return;
	if (!unpriv || is_owned_by(unpriv, task, mm)) {
		if (is_first_live_thread(task))
			fire_existing(scan, task, mm, false);
		if (!thread_group_leader(task))
			fire_existing(scan, task, mm, true);
	}
	mmput(mm);
}

static void scan_existing(struct work_struct *work)
{
	struct scan *scan = container_of(work, struct scan, work);
	int nr = 1;

	while (nr && !is_over(scan)) {
		struct task_struct *task;
		struct pid *pid;

		rcu_read_lock();
		pid = find_ge_pid(nr, &init_pid_ns);
		nr = pid ? pid_nr(pid) + 1 : 0;
		task = get_pid_task(pid, PIDTYPE_PID);
		rcu_read_unlock();
		if (task) {
			scan_task(scan, task);
			put_task_struct(task);
		}
		cond_resched();
	}
	complete(&scan->done);
}

void sonde_begin_existing(struct sonde_probes *set)
{
	struct scan scan = {
		.done = COMPLETION_INITIALIZER_ONSTACK(scan.done),
		.group = &set->groups[SONDE_PROBE_PROCESS_BEGIN],
	};

	if (!scan.group->count)
		return;
	INIT_WORK_ONSTACK(&scan.work, scan_existing);
	queue_work(system_dfl_wq, &scan.work);
	while (!wait_for_completion_timeout(&scan.done, HZ / 10))
		if (sonde_interrupted(scan.group))
			WRITE_ONCE(scan.cancelled, true);
	flush_work(&scan.work);
	destroy_work_on_stack(&scan.work);
}

static size_t shared_bytes(u32 hooks)
{
	return SONDE_KPROBE_SET_BYTES;
}

static int nothing_to_attach(struct sonde_group *group, void *hook)
{
	return 0;
}

static int attach(struct sonde_group *group)
{
	bool begin = group->kind == &sonde_process_begin_ops;

	return sonde_kprobe_set_register(group->shared, begin ? begins : ends, group,
				 group->set->reason) ?:
		       sonde_attach_each(group, nothing_to_attach);
}

static void detach(struct sonde_group *group)
{
	sonde_kprobe_set_unregister(group->shared);
}

#define PROCESS_OPS(own_flags)                                               \
	{                                                                    \
		.hook_bytes = sizeof(struct sonde_hook),                     \
		.flags = SONDE_PROBE_DESCENDANTS | (own_flags),              \
		.most = SONDE_MAX_PROBED_FILES, .hook_cost = { .steps = 5 }, \
		.takes = SONDE_TAKES_PROCESS, .on_kprobes = true,            \
		.problem = sonde_no_value_problem,                           \
		.shared_bytes = shared_bytes, .attach = attach,              \
		.detach = detach,                                            \
	}

const struct sonde_probe_kind_ops sonde_process_begin_ops =
	PROCESS_OPS(SONDE_PROBE_EXISTING | SONDE_PROBE_THREADS);
const struct sonde_probe_kind_ops sonde_process_end_ops = PROCESS_OPS(0);
