// SPDX-License-Identifier: GPL-2.0
/*
 * Lets kernel threads run that a real-time task starves while a hook is
 * removed.
 *
 * Before ftrace frees a hook, it waits for a worker on every CPU, and for each
 * runnable task to sleep. The kprobe optimizer also does the latter. On a CPU
 * that a real-time task never yields, the kernel's own threads may never run,
 * so the wait would last forever, under locks that every tracer needs.
 *
 * There is no other way to take a hook off. So while such a wait is under way,
 * and only then, a starved thread that holds it up gets a small share of its CPU
 * for a moment. That is what stalld does, and the kernel itself unless told not to.
 */
#include <linux/delay.h>
#include <linux/sched/rt.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <uapi/linux/sched/types.h>

#include "compat/compat.h"
#include "probe/kernel/boost.h"

/* A thread is starved if it has been runnable this long, and has not run. */
#define STARVED_MS 50
#define LONGEST_BOOST HZ
/* The optimizer starts a few ticks after the change of a kprobe. */
#define LINGER HZ
#define THREADS_PER_CPU 4

/* Only a deadline comes before the highest real-time priority. */
static const struct sched_attr boost_attr = {
	.sched_policy = SCHED_DEADLINE,
	.sched_flags = SCHED_FLAG_RESET_ON_FORK, /* or it could not fork */
	.sched_runtime = NSEC_PER_MSEC,
	.sched_deadline = 10 * NSEC_PER_MSEC,
	.sched_period = 10 * NSEC_PER_MSEC,
};

struct candidate {
	struct task_struct *task;
	unsigned long sleeps, preemptions;
	struct sched_attr original;
	bool boosted;
};

static atomic_t waiters;
static unsigned long linger_until = INITIAL_JIFFIES;

static bool is_waiting(const struct task_struct *task)
{
	return task_is_running(task) && !READ_ONCE(task->on_cpu);
}

static bool is_percpu_kthread(const struct task_struct *task)
{
	return task->flags & PF_KTHREAD && task->nr_cpus_allowed == 1;
}

/* Whether a grace period of RCU tasks is waiting for it. */
static bool is_holdout(const struct task_struct *task)
{
#ifdef CONFIG_TASKS_RCU
	return READ_ONCE(task->rcu_tasks_holdout);
#else
	return false;
#endif
}

/* Under RCU. */
static void find_held_cpus(struct cpumask *held)
{
	struct task_struct *process, *thread;

	cpumask_clear(held);
	for_each_process_thread(process, thread)
		if (rt_task(thread) && READ_ONCE(thread->on_cpu))
			cpumask_set_cpu(task_cpu(thread), held);
}

static u32 find_candidates(struct candidate *candidates, u32 most)
{
	static struct cpumask held; /* the work never runs twice at once */
	struct task_struct *process, *task;
	u32 count = 0;

	rcu_read_lock();
	find_held_cpus(&held);
	for_each_process_thread(process, task) {
		if (count == most || !is_waiting(task) ||
		    !(is_percpu_kthread(task) || is_holdout(task)) ||
		    task->policy == SCHED_DEADLINE ||
		    !cpumask_test_cpu(task_cpu(task), &held))
			continue;
		candidates[count++] = (struct candidate){
			.task = get_task_struct(task),
			.sleeps = READ_ONCE(task->nvcsw),
			.preemptions = READ_ONCE(task->nivcsw),
		};
	}
	rcu_read_unlock();
	return count;
}

static bool has_slept(const struct candidate *candidate)
{
	return READ_ONCE(candidate->task->nvcsw) != candidate->sleeps;
}

static void boost_if_starved(struct candidate *candidate)
{
	struct task_struct *task = candidate->task;

	if (!is_waiting(task) || has_slept(candidate) ||
	    READ_ONCE(task->nivcsw) != candidate->preemptions)
		return;
	candidate->original = (struct sched_attr){
		.sched_policy = task->policy,
		.sched_flags = task->sched_reset_on_fork ?
				       SCHED_FLAG_RESET_ON_FORK :
				       0,
		.sched_nice = task_nice(task),
		.sched_priority = task->rt_priority,
	};
	candidate->boosted = !sched_setattr_nocheck(task, &boost_attr);
}

/* A kernel thread that is stopped in the middle of its work might keep a lock. */
static bool is_done(const struct candidate *candidate)
{
	return has_slept(candidate) ||
	       (!(candidate->task->flags & PF_KTHREAD) &&
		!is_holdout(candidate->task));
}

static void end_boost(struct candidate *candidate)
{
	struct task_struct *task = candidate->task;

	/* Unless somebody has given it another policy meanwhile. */
	if (task->policy == SCHED_DEADLINE &&
	    task->dl.dl_runtime == boost_attr.sched_runtime &&
	    task->dl.dl_period == boost_attr.sched_period)
		sched_setattr_nocheck(task, &candidate->original);
	candidate->boosted = false;
}

/* Gives whether any is still boosted. */
static bool end_boosts(struct candidate *candidates, u32 count, bool all)
{
	struct candidate *candidate;
	bool left = false;

	for (candidate = candidates; candidate < candidates + count;
	     candidate++) {
		if (candidate->boosted && (all || is_done(candidate)))
			end_boost(candidate);
		left |= candidate->boosted;
	}
	return left;
}

static void boost_starved(struct candidate *candidates, u32 most)
{
	u32 count = find_candidates(candidates, most), i;
	unsigned long deadline;

	if (count)
		msleep(STARVED_MS);
	for (i = 0; i < count; i++)
		boost_if_starved(&candidates[i]);
	deadline = jiffies + LONGEST_BOOST;
	while (end_boosts(candidates, count, time_after(jiffies, deadline)))
		schedule_timeout_idle(1);
	for (i = 0; i < count; i++)
		put_task_struct(candidates[i].task);
}

static void boost_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(booster, boost_work);

static void queue_boost(void)
{
	queue_delayed_work(system_dfl_wq, &booster,
			   msecs_to_jiffies(STARVED_MS));
}

static void boost_work(struct work_struct *work)
{
	u32 most = THREADS_PER_CPU * num_online_cpus();
	struct candidate *candidates;

	if (!atomic_read_acquire(&waiters) &&
	    !time_in_range(READ_ONCE(linger_until), jiffies, jiffies + LINGER))
		return;
	candidates = kvmalloc_array(most, sizeof(*candidates),
				    GFP_KERNEL | __GFP_NOWARN);
	if (candidates)
		boost_starved(candidates, most);
	kvfree(candidates);
	queue_boost();
}

void sonde_boost_begin(void)
{
	atomic_inc(&waiters);
	queue_boost();
}

void sonde_boost_end(bool linger)
{
	if (linger)
		WRITE_ONCE(linger_until, jiffies + LINGER);
	smp_mb__before_atomic(); /* boost_work() sees one or the other */
	atomic_dec(&waiters);
}

void sonde_boost_exit(void)
{
	cancel_delayed_work_sync(&booster);
}
