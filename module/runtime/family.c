// SPDX-License-Identifier: GPL-2.0
/* Whether one process is a descendant of another. */
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "runtime/family.h"

#define MAX_GENERATIONS 4096

bool sonde_descends(const struct sonde_family *family, struct task_struct *task,
		    const struct pid *from, long *steps)
{
	bool found = false;
	u32 i;

	if (family && family->root == from)
		return sonde_family_has_task(family, task);
	rcu_read_lock();
	/* A task that has been reaped no longer keeps its parent. */
	for (i = 0;
	     i < MAX_GENERATIONS && !found && task->pid && pid_alive(task);
	     i++) {
		found = task_tgid(task) == from;
		task = rcu_dereference(task->real_parent);
	}
	rcu_read_unlock();
	*steps += i;
	return found;
}
