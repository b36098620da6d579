/* SPDX-License-Identifier: GPL-2.0 */
/* Whom a session is meant for: the process of -p, the command of -c, or --cgroup. */

int __targeted(long family)
{
	if (__aim_cgroup() && !__in_cgroup(__aim_cgroup()))
		return 0;
	if (__aim_process() && !family)
		return pid == __aim_process();
	if (__aim_process() && !__in_family(__aim_process()))
		return 0;
	return !__aim_tool() || pid != __aim_tool();
}

int targeted() { return __targeted(__aim_family()); }

int targeted_family() { return __targeted(1); }

int __task_in_cgroup(struct task_struct *task, long wanted)
{
	struct cgroup_subsys_state *group = &task->cgroups->dfl_cgrp->self;

	while (group && group->cgroup->kn->id != wanted)
		group = group->parent;
	return group != NULL;
}

int targeted_task(struct task_struct *task)
{
	/* A kernel without cgroups has no such members, and no such flag is given. */
	if (__aim_cgroup() && !__either(__task_in_cgroup(task, __aim_cgroup()), 0))
		return 0;
	if (!__aim_process())
		return 1;
	return __aim_family() ? __family_has(task->tgid) : __process_id[task] == __aim_process();
}
