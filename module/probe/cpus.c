// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the CPUs that samplers run on, and follows hotplug and the target's
 * affinity.
 */
#include <linux/cgroup.h>
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/sched/isolation.h>
#include <linux/sched/signal.h>
#include <linux/tick.h>

#include "runtime/family.h"
#include "compat/compat.h"
#include "probe/probe.h"
#include "runtime/unpriv.h"

/* How soon a thread that moves to an isolated CPU is sampled there. */
#define FOLLOW_PERIOD (HZ / 10)

static enum cpuhp_state online_state;

static bool is_isolated(unsigned int cpu)
{
	return !housekeeping_cpu(cpu, HK_TYPE_DOMAIN) ||
	       tick_nohz_full_cpu(cpu);
}

static bool has_isolated(const struct cpumask *cpus)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus)
		if (is_isolated(cpu))
			return true;
	return false;
}

static const char *parse_cpus(struct sonde_sampled *sampled, const char *list)
{
	if (cpulist_parse(list, &sampled->named) ||
	    cpumask_empty(&sampled->named) ||
	    !cpumask_subset(&sampled->named, cpu_possible_mask))
		return "the CPUs to sample must be a list of this host's, such as 0-3,7";
	if (sampled->run->unpriv && has_isolated(&sampled->named))
		return "only root can name an isolated CPU to sample";
	return NULL;
}

int sonde_sampled_init(struct sonde_sampled *sampled,
		       const struct sonde_sampling *request,
		       const struct sonde_run *run, struct sonde_reason *reason)
{
	const char *problem = NULL;

	if (request->zero || request->cpus[sizeof(request->cpus) - 1])
		return sonde_refuse(reason, -EINVAL, SONDE_NO_TABLE, 0,
				    "the sampling's padding is not 0");
	mutex_init(&sampled->lock);
	sampled->stale_at = jiffies;
	sampled->run = run;
	sampled->cgroup = request->cgroup;
	sampled->process = find_get_pid(request->process);
	if (request->cpus[0])
		problem = parse_cpus(sampled, request->cpus);
	if (!problem)
		return 0;
	return sonde_refuse(reason, -EINVAL, SONDE_NO_TABLE, 0, "%s", problem);
}

void sonde_sampled_destroy(struct sonde_sampled *sampled)
{
	put_pid(sampled->process);
}

static bool follows_target(const struct sonde_sampled *sampled)
{
	return sampled && (sampled->process || sampled->cgroup) &&
	       cpumask_empty(&sampled->named) &&
	       has_isolated(cpu_possible_mask);
}

static bool is_in_cgroup(struct task_struct *task, u64 id)
{
#ifdef CONFIG_CGROUPS
	struct cgroup *group = task_dfl_cgroup(task);

	while (group && cgroup_id(group) != id)
		group = cgroup_parent(group);
	return group;
#else
	return false;
#endif
}

static bool is_target(const struct sonde_sampled *sampled,
		      struct task_struct *process)
{
	const struct sonde_run *run = sampled->run;
	long steps = 0;

	if (run->unpriv &&
	    !sonde_unpriv_matches(run->unpriv, __task_cred(process)))
		return false;
	return sampled->process ? sonde_descends(run->family, process,
						 sampled->process, &steps) :
				  is_in_cgroup(process, sampled->cgroup);
}

/*
 * Any user can set an affinity, so an unprivileged user's thread counts only
 * where it is running.
 */
static void add_thread(struct sonde_sampled *sampled,
		       const struct task_struct *thread)
{
	if (!sampled->run->unpriv)
		cpumask_or(&sampled->of_target, &sampled->of_target,
			   &thread->cpus_mask);
	else if (READ_ONCE(thread->on_cpu))
		cpumask_set_cpu(task_cpu(thread), &sampled->of_target);
}

static void search_threads(struct sonde_sampled *sampled)
{
	struct task_struct *process, *thread;

	cpumask_clear(&sampled->of_target);
	rcu_read_lock();
	for_each_process(process) {
		/* The root cgroup has each CPU's own threads. */
		if ((process->flags & PF_NO_SETAFFINITY) && !sampled->process)
			continue;
		if (is_target(sampled, process))
			for_each_thread(process, thread)
				add_thread(sampled, thread);
	}
	rcu_read_unlock();
}

/* One search serves all of a session's samplers. */
static void find_target(struct sonde_sampled *sampled, struct cpumask *cpus)
{
	mutex_lock(&sampled->lock);
	if (time_after_eq(jiffies, sampled->stale_at)) {
		search_threads(sampled);
		sampled->stale_at = jiffies + FOLLOW_PERIOD / 2;
	}
	cpumask_copy(cpus, &sampled->of_target);
	mutex_unlock(&sampled->lock);
}

static bool is_wanted(const struct sonde_cpu_listener *listener,
		      unsigned int cpu)
{
	const struct sonde_sampled *sampled = listener->sampled;

	if (listener->stopped)
		return false;
	if (!sampled)
		return true;
	if (!cpumask_empty(&sampled->named))
		return cpumask_test_cpu(cpu, &sampled->named);
	return !is_isolated(cpu) || cpumask_test_cpu(cpu, listener->of_target);
}

static void set_used(struct sonde_cpu_listener *listener, unsigned int cpu,
		     bool wanted)
{
	if (wanted && !cpumask_test_and_set_cpu(cpu, listener->used))
		listener->start_on_cpu(listener, cpu);
	if (!wanted && cpumask_test_and_clear_cpu(cpu, listener->used))
		listener->stop_on_cpu(listener, cpu);
}

static void update(struct sonde_cpu_listener *listener, bool stop)
{
	bool follows = !stop && follows_target(listener->sampled);
	unsigned int cpu;

	cpus_read_lock();
	listener->stopped = stop;
	if (follows)
		find_target(listener->sampled, listener->of_target);
	for_each_online_cpu(cpu)
		set_used(listener, cpu, is_wanted(listener, cpu));
	cpus_read_unlock();
	if (follows)
		queue_delayed_work(system_dfl_wq, &listener->follow,
				   FOLLOW_PERIOD);
}

static void follow(struct work_struct *work)
{
	update(container_of(work, struct sonde_cpu_listener, follow.work),
	       false);
}

/* A tracer must not keep a CPU from coming or going, so these never fail. */
static int start_on_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct sonde_cpu_listener *listener =
		container_of(node, struct sonde_cpu_listener, node);

	set_used(listener, cpu, is_wanted(listener, cpu));
	return 0;
}

static int stop_on_cpu(unsigned int cpu, struct hlist_node *node)
{
	set_used(container_of(node, struct sonde_cpu_listener, node), cpu,
		 false);
	return 0;
}

static void free_masks(struct sonde_cpu_listener *listener)
{
	free_cpumask_var(listener->used);
	free_cpumask_var(listener->of_target);
}

int sonde_cpu_listener_start(struct sonde_cpu_listener *listener)
{
	int err = -ENOMEM;

	INIT_DELAYED_WORK(&listener->follow, follow);
	if (zalloc_cpumask_var(&listener->used, GFP_KERNEL) &&
	    zalloc_cpumask_var(&listener->of_target, GFP_KERNEL))
		err = cpuhp_state_add_instance_nocalls(online_state,
						       &listener->node);
	if (err)
		free_masks(listener);
	else
		update(listener, false);
	return err;
}

void sonde_cpu_listener_stop(struct sonde_cpu_listener *listener)
{
	cancel_delayed_work_sync(&listener->follow);
	update(listener, true);
	cpuhp_state_remove_instance_nocalls(online_state, &listener->node);
	free_masks(listener);
}

int __init sonde_cpu_listeners_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "sonde:online",
					    start_on_cpu, stop_on_cpu);

	online_state = state;
	return min(state, 0);
}

void sonde_cpu_listeners_exit(void)
{
	cpuhp_remove_multi_state(online_state);
}
