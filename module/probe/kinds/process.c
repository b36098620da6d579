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
struct census {
	struct work_struct work;
	struct completion done;
	struct sonde_group *group;
	long spent;
	bool cancelled;
};

/* With @thread, this is about @task itself and not its process. */
static bool is_for(const struct sonde_probe *probe, struct task_struct *task,
		   struct mm_struct *mm, bool thread)
{
	bool same;

	if (thread != !!(probe->desc.flags & SONDE_PROBE_THREADS) ||
	    !sonde_is_chosen(probe, task))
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
	struct sonde_group *group = sonde_watch_data(kprobe);
	struct sonde_place *place;
	struct sonde_hit hit;

	if (!current->mm || (current->flags & PF_KTHREAD))
		return 0;
	/* Others do not pay for each of a member's places. */
	place = group->places;
	if (sonde_is_barred(place->probe)) {
		sonde_pass(place->probe);
		return 0;
	}
	sonde_for_each_place(place, group) {
		struct sonde_probe *probe = place->probe;

		if (!is_for(probe, current, current->mm, thread))
			sonde_pass(probe);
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

/* By the last thread of a process, but also in an exec. */
static int timers_ended(struct kprobe *kprobe, struct pt_regs *regs)
{
	return current->flags & PF_EXITING ? changed(kprobe, regs) : 0;
}

static int mm_released(struct kprobe *kprobe, struct pt_regs *regs)
{
	return current->flags & PF_EXITING ? 0 : changed(kprobe, regs);
}

static const struct sonde_watch_point begins[] = {
	{ "schedule_tail", first_ran },
	{ "finalize_exec", changed },
	{},
};

static const struct sonde_watch_point ends[] = {
	{ "exit_itimers", timers_ended },
	{ SONDE_MM_RELEASE, mm_released },
	{},
};

static bool is_over(const struct census *census)
{
	return READ_ONCE(census->cancelled) ||
	       READ_ONCE(census->group->set->run->store.stop_cause);
}

/* No guard watches the census, so a member's handlers share one budget. */
static void run_existing(struct census *census, struct sonde_probe *probe,
			 struct task_struct *task)
{
	const struct sonde_run *run = probe->run;

	for (; probe && !is_over(census); probe = probe->next) {
		if (run->member && census->spent >= sonde_thread_work(run)) {
			sonde_skip_place(probe, SONDE_SKIP_WORK, 1);
			return;
		}
		sonde_run_alone(probe, task);
		census->spent +=
			HANDLER_WORK + sonde_work_spent(&run->control->caller);
		cond_resched();
	}
}

/*
 * With the task's memory as the worker's own, handlers can read that too. Not a
 * member's, though: the process runs on, and can change hands at any moment.
 */
static void fire_existing(struct census *census, struct task_struct *task,
			  struct mm_struct *mm, bool thread)
{
	bool lend = !census->group->set->run->member;
	struct sonde_place *place;

	sonde_for_each_place(place, census->group) {
		if (!(place->probe->desc.flags & SONDE_PROBE_EXISTING) ||
		    !is_for(place->probe, task, mm, thread))
			continue;
		if (lend)
			kthread_use_mm(mm);
		run_existing(census, place->probe, task);
		if (lend)
			kthread_unuse_mm(mm);
	}
}

static bool is_members(const struct sonde_member *member,
		       struct task_struct *task, struct mm_struct *mm)
{
	if (task->in_execve)
		return false;
	smp_rmb(); /* an exec that is over has its credentials */
	return sonde_member_owns_process(member, task->tgid, mm) &&
	       sonde_member_owns(member, task, mm);
}

/* A leader may have exited before the others; the first of those stands in. */
static bool stands_for_process(struct task_struct *task)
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

static void visit(struct census *census, struct task_struct *task)
{
	const struct sonde_member *member = census->group->set->run->member;
	struct mm_struct *mm = get_task_mm(task);

	if (!mm)
		return;
	if (!member || is_members(member, task, mm)) {
		if (stands_for_process(task))
			fire_existing(census, task, mm, false);
		if (!thread_group_leader(task))
			fire_existing(census, task, mm, true);
	}
	mmput(mm);
}

static void take_census(struct work_struct *work)
{
	struct census *census = container_of(work, struct census, work);
	int nr = 1;

	while (nr && !is_over(census)) {
		struct task_struct *task;
		struct pid *pid;

		rcu_read_lock();
		pid = find_ge_pid(nr, &init_pid_ns);
		nr = pid ? pid_nr(pid) + 1 : 0;
		task = get_pid_task(pid, PIDTYPE_PID);
		rcu_read_unlock();
		if (task) {
			visit(census, task);
			put_task_struct(task);
		}
		cond_resched();
	}
	complete(&census->done);
}

void sonde_begin_existing(struct sonde_probes *set)
{
	struct census census = {
		.done = COMPLETION_INITIALIZER_ONSTACK(census.done),
		.group = &set->groups[SONDE_PROBE_PROCESS_BEGIN],
	};

	if (!census.group->count)
		return;
	INIT_WORK_ONSTACK(&census.work, take_census);
	queue_work(system_dfl_wq, &census.work);
	while (!wait_for_completion_timeout(&census.done, HZ / 10))
		if (sonde_interrupted(census.group))
			WRITE_ONCE(census.cancelled, true);
	flush_work(&census.work);
	destroy_work_on_stack(&census.work);
}

static size_t hook_bytes(u32 places)
{
	return SONDE_WATCH_BYTES;
}

static int list(struct sonde_group *group, void *place)
{
	return 0;
}

static int attach(struct sonde_group *group)
{
	bool begin = group->kind == &sonde_process_begin_ops;

	return sonde_watch_start(group->hook, begin ? begins : ends, group,
				 group->set->reason) ?:
		       sonde_attach_each(group, list);
}

static void detach(struct sonde_group *group)
{
	sonde_watch_stop(group->hook);
}

#define PROCESS_OPS(own_flags)                                               \
	{                                                                    \
		.place_bytes = sizeof(struct sonde_place),                   \
		.flags = SONDE_PROBE_DESCENDANTS | (own_flags),              \
		.most = SONDE_MAX_PROBED_FILES, .hook_cost = { .steps = 5 }, \
		.takes = SONDE_TAKES_PROCESS, .on_kprobes = true,            \
		.problem = sonde_no_value_problem, .hook_bytes = hook_bytes, \
		.attach = attach, .detach = detach,                          \
	}

const struct sonde_probe_kind_ops sonde_process_begin_ops =
	PROCESS_OPS(SONDE_PROBE_EXISTING | SONDE_PROBE_THREADS);
const struct sonde_probe_kind_ops sonde_process_end_ops = PROCESS_OPS(0);
