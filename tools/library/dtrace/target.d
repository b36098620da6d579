/* SPDX-License-Identifier: GPL-2.0 */
/* Whom a session is meant for: the process of -p, the command of -c, or --cgroup. */

int __targeted(long family)
{
	if (__filter_cgroup() && !__in_cgroup(__filter_cgroup()))
		return 0;
	if (__filter_process() && !family)
		return pid == __filter_process();
	if (__filter_process() && !__in_family(__filter_process()))
		return 0;
	return !__filter_tool() || pid != __filter_tool();
}

int targeted() { return __targeted(__filter_family()); }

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
	if (__filter_cgroup() && !__either(__task_in_cgroup(task, __filter_cgroup()), 0))
		return 0;
	if (!__filter_process())
		return 1;
	return __filter_family() ? __family_has(task->tgid) : __process_id[task] == __filter_process();
}
