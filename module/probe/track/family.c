// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks the target's descendants: a hook for new processes, and a scan for
 * existing ones.
 */
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include "probe/kinds/kinds.h"
#include "probe/track/track.h"
#include "runtime/family.h"
#include "runtime/unpriv.h"
#include "runtime/memory.h"

static bool is_below_root(const struct sonde_family *family,
			  struct task_struct *task)
{
	long steps = 0;

	return sonde_descends(NULL, task, family->root, &steps);
}

/* In the parent, before the child runs. The scan may not have come to the parent. */
static void forked(void *data, struct task_struct *parent,
		   struct task_struct *child)
{
	struct sonde_family *family = data;
	bool belongs;

	if (!thread_group_leader(child))
		return;
	belongs = sonde_family_has(family, parent->tgid) ||
		  is_below_root(family, parent);
	if (belongs != sonde_family_has(family, child->tgid))
		assign_bit(child->tgid, family->pids, belongs);
}

size_t sonde_family_bytes(const struct sonde_limits *limits)
{
	return limits->family ? sonde_alloc_bytes(sizeof(struct sonde_family)) :
				0;
}

/*
 * There is no family if the process has exited, or if the user may not trace
 * it.
 */
int sonde_family_create(struct sonde_run *run)
{
	pid_t nr = run->limits.family;
	struct pid *root;

	if (nr <= 0 ||
	    (run->unpriv && !sonde_unpriv_owns_process(run->unpriv, nr, NULL)))
		return 0;
	root = find_get_pid(nr);
	if (!root)
		return 0;
	run->family = sonde_alloc(sizeof(*run->family));
	if (!run->family) {
		put_pid(root);
		return -ENOMEM;
	}
	run->family->root = root;
	return 0;
}

void sonde_family_destroy(struct sonde_family *family)
{
	if (family)
		put_pid(family->root);
	sonde_free(family);
}

int sonde_family_start(struct sonde_family *family, struct sonde_reason *reason)
{
	struct task_struct *process;
	struct tracepoint *forks;
	int err;

	if (!family || family->forks)
		return 0;
	forks = sonde_kernel_tracepoint("sched_process_fork");
	err = forks ? tracepoint_probe_register(forks, forked, family) :
		      -ENOENT;
	if (err)
		return sonde_refuse(
			reason, err, SONDE_NO_TABLE, 0,
			"following the target's children takes the tracepoint sched_process_fork, which failed (error %d)",
			-err);
	family->forks = forks;

	rcu_read_lock();
	for_each_process(process)
		if (is_below_root(family, process))
			set_bit(process->tgid, family->pids);
	rcu_read_unlock();
	return 0;
}

void sonde_family_stop(struct sonde_family *family)
{
	if (!family || !family->forks)
		return;
	tracepoint_probe_unregister(family->forks, forked, family);
	tracepoint_synchronize_unregister();
	family->forks = NULL;
}
