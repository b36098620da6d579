// SPDX-License-Identifier: GPL-2.0
/*
 * Profile probes: a sampling timer on each CPU. Perf's cpu-clock uses the same
 * hrtimer, but throttles without counting what it drops.
 */
#include "probe/kinds/kinds.h"
#include "probe/kinds/timer.h"

struct profile_hook {
	struct sonde_hook hook;
	struct sonde_timer __percpu *clocks;
	struct sonde_cpu_listener listener;
};

static void start_here(void *data)
{
	struct profile_hook *profile = data;

	sonde_timer_start(this_cpu_ptr(profile->clocks), profile->hook.probe,
			  HRTIMER_MODE_REL_PINNED_HARD);
}

static void start_sampling(struct sonde_cpu_listener *listener,
			   unsigned int cpu)
{
	smp_call_function_single(
		cpu, start_here,
		container_of(listener, struct profile_hook, listener), true);
}

static void stop_sampling(struct sonde_cpu_listener *listener, unsigned int cpu)
{
	struct profile_hook *profile =
		container_of(listener, struct profile_hook, listener);

	hrtimer_cancel(&per_cpu_ptr(profile->clocks, cpu)->timer);
}

static const char *profile_problem(const struct sonde_program *program,
				   const struct sonde_probe_desc *desc)
{
	return desc->value || desc->extra ? sonde_timer_problem(program, desc) :
					    NULL;
}

static void profile_cost(const struct sonde_probe_desc *desc,
			 struct sonde_cost *cost)
{
	cost->shared += num_possible_cpus() * sizeof(struct sonde_timer);
}

static int start_profile(struct sonde_group *group, void *data)
{
	struct profile_hook *profile = data;
	int err;

	profile->clocks =
		alloc_percpu_gfp(struct sonde_timer, GFP_KERNEL | __GFP_NOWARN);
	if (!profile->clocks)
		return -ENOMEM;
	profile->listener.start_on_cpu = start_sampling;
	profile->listener.stop_on_cpu = stop_sampling;
	profile->listener.sampled = &group->set->sampled;
	err = sonde_cpu_listener_start(&profile->listener);
	if (err)
		free_percpu(profile->clocks);
	return err;
}

static int attach_profiles(struct sonde_group *group)
{
	return sonde_attach_each(group, start_profile);
}

static void detach_profiles(struct sonde_group *group)
{
	struct profile_hook *profile;

	sonde_for_each_hook(profile, group)
	{
		if (!profile->hook.attached)
			continue;
		sonde_cpu_listener_stop(&profile->listener);
		free_percpu(profile->clocks);
	}
}

const struct sonde_probe_kind_ops sonde_profile_ops = {
	.hook_bytes = sizeof(struct profile_hook),
	.frame = SONDE_REGS_INTERRUPT,
	.after_begin = true,
	.most = SONDE_MAX_TIMERS,
	.hook_cost = { .steps = 20, .traps = 1 },
	.problem = profile_problem,
	.cost = profile_cost,
	.attach = attach_profiles,
	.detach = detach_profiles,
};
