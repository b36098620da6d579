/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The scheduler. Linux leaves a running thread on its queue. Here a queue holds
 * only those that wait for its CPU, so that from enqueue to dequeue is the wait.
 */

inline int __is_idle[struct task_struct *task] = !task->pid;

inline int __is_preempted[struct task_struct *task] = task_is_runnable(task) && !__is_idle[task];

/* 2 is TASK_ON_RQ_MIGRATING. A sleeper changes its CPU before it is queued. */
inline int __changes_queue[struct task_struct *task, int to] =
	task->on_rq == 2 && task_is_runnable(task) && task_cpu(task) != to;

/*
 * Threads that were preempted while going to sleep. A wakeup finds them queued
 * already.
 */
char __preempted_sleepers[struct task_struct *];

int __switch_enqueues(struct task_struct *prev, struct task_struct *next)
{
	if (next->__state)
		__preempted_sleepers[next] = 0;
	if (!__is_preempted[prev])
		return 0;
	if (prev->__state)
		__preempted_sleepers[prev] = 1;
	return 1;
}

int __wakeup_enqueues(struct task_struct *task)
{
	if (!__preempted_sleepers[task])
		return !task->on_cpu;
	__preempted_sleepers[task] = 0;
	return 0;
}

/* A real-time or boosted thread's priority does not follow its nice value. */
inline int __nice_counts[struct task_struct *task, long nice] =
	task->prio >= 100 && nice >= -20 && nice <= 19 && task->prio != 120 + nice;

inline int __inherited[struct task_struct *task, struct task_struct *donor] =
	donor && donor->prio < task->normal_prio ? donor->prio : task->normal_prio;

/* No hook lies between the checks of sched_setscheduler() and its work, so its end must do. */
self struct task_struct *__policy_task;
self int __policy_prio;

int __policy_changed_priority(int result)
{
	struct task_struct *task = self->__policy_task;

	this->__changed_task = task;
	this->__former_prio = self->__policy_prio;
	self->__policy_task = NULL;
	self->__policy_prio = 0;
	return task && !result && task->prio != this->__former_prio;
}

/* Those at sched_switch(preempt, prev, next) fire in this order. */
provider sched {
	probe sleep() = sdt:::sched_switch /!task_is_runnable(args[1]) && !__is_idle[args[1]] && !args[1]->exit_state/;

	probe preempt() = sdt:::sched_switch /__is_preempted[args[1]]/;

	probe dequeue(lwpsinfo_t *, psinfo_t *, cpuinfo_t *) =
		sdt:::sched_switch /!__is_idle[args[2]]/ { args[2], args[2], cpu },
		sdt:::sched_migrate_task /__changes_queue[args[0], args[1]]/ { args[0], args[0], task_cpu(args[0]) };

	probe enqueue(lwpsinfo_t *, psinfo_t *, cpuinfo_t *) =
		sdt:::sched_switch /__switch_enqueues(args[1], args[2])/ { args[1], args[1], cpu },
		sdt:::sched_wakeup /__wakeup_enqueues(args[0])/ { args[0], args[0], task_cpu(args[0]) },
		sdt:::sched_wakeup_new { args[0], args[0], task_cpu(args[0]) },
		sdt:::sched_migrate_task /__changes_queue[args[0], args[1]]/ { args[0], args[0], args[1] };

	probe off-cpu(lwpsinfo_t *, psinfo_t *) = sdt:::sched_switch { args[2], args[2] };

	probe on-cpu() = fbt:vmlinux:finish_task_switch:entry;

	probe remain-cpu() =
		fbt:vmlinux:pick_next_task_fair:return /arg1 == (long)curthread/,
		fbt:vmlinux:pick_next_task_rt:return /arg1 == (long)curthread/ |
		fbt:vmlinux:pick_task_rt:return /arg1 == (long)curthread/;

	/* Unlike sched_wakeup, this is always in the waker's context. */
	probe wakeup(lwpsinfo_t *, psinfo_t *) = sdt:::sched_waking /args[0] != curthread/ { args[0], args[0] };

	probe surrender(lwpsinfo_t *, psinfo_t *) =
		fbt:vmlinux:resched_curr:entry /!__is_idle[args[0]->curr]/ { args[0]->curr, args[0]->curr };

	probe tick(lwpsinfo_t *, psinfo_t *) =
		fbt:vmlinux:sched_tick:entry /!__is_idle[curthread]/ { curthread, curthread } |
		fbt:vmlinux:scheduler_tick:entry /!__is_idle[curthread]/ { curthread, curthread };

	probe change-pri(lwpsinfo_t *, psinfo_t *, pri_t) =
		fbt:vmlinux:set_user_nice:entry /__nice_counts[args[0], args[1]]/
			{ args[0], args[0], __priority[120 + args[1]] },
		sdt:::sched_pi_setprio /__inherited[args[0], args[1]] != args[0]->prio/
			{ args[0], args[0], __priority[__inherited[args[0], args[1]]] },
		fbt:vmlinux:__sched_setscheduler:return /__policy_changed_priority(arg1)/
			{ this->__changed_task, this->__changed_task, __priority[this->__changed_task->prio] }
		with fbt:vmlinux:__sched_setscheduler:entry {
			self->__policy_task = (struct task_struct *)arg0;
			self->__policy_prio = ((struct task_struct *)arg0)->prio;
		};
};
