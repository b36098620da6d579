/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's target process and its descendants.
 *
 * The chain of parents is not enough to find them, since a process whose parent
 * has exited is adopted by init, as every daemon is. So each fork on the host
 * sets or clears a bit for the new process. An exit needs no hook, since the
 * fork that reuses the pid rewrites its bit. No lock is needed.
 */
#ifndef SONDE_RUNTIME_FAMILY_H
#define SONDE_RUNTIME_FAMILY_H

#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/threads.h>

/**
 * struct sonde_family - a process and its descendants
 * @root: that process, which may have exited
 * @forks: the tracepoint, while it is hooked
 * @pids: a bit for each pid of the initial namespace
 */
struct sonde_family {
	struct pid *root;
	struct tracepoint *forks;
	DECLARE_BITMAP(pids, PID_MAX_LIMIT);
};

/* Any context. */
static inline bool sonde_family_has(const struct sonde_family *family,
				    pid_t tgid)
{
	return test_bit(tgid, family->pids);
}

/* Any context. A task that has been reaped no longer has its pid. */
static inline bool sonde_family_has_task(const struct sonde_family *family,
					 const struct task_struct *task)
{
	return pid_alive(task) && sonde_family_has(family, task->tgid);
}

/*
 * Any context. Whether @task is in the process @from or below it. @family may be
 * NULL. The number of ancestors that were looked at is added to @steps.
 */
bool sonde_descends(const struct sonde_family *family, struct task_struct *task,
		    const struct pid *from, long *steps);

#endif
