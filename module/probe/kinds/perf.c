// SPDX-License-Identifier: GPL-2.0
/*
 * Hardware and software perf events, with a counter on each CPU.
 *
 * A CPU that goes offline loses its counter. Making one takes the hotplug lock,
 * so a worker makes the next, a moment after the CPU has come back.
 */
#include <linux/perf_event.h>

#include "compat/compat.h"
#include "probe/hit.h"
#include "probe/kinds/kinds.h"
#include "probe/kernel/disabled_hooks.h"

#define MAX_FREQUENCY (NSEC_PER_SEC / SONDE_MIN_PERIOD_NS)
#define THROTTLED (~0ull) /* in hw.interrupts */

enum change {
	NO_CHANGE,
	RENEW,
	RELEASE
};

struct counter {
	struct perf_event *event;
	enum change change;
};

struct perf_hook {
	struct sonde_hook hook;
	struct sonde_probes *set;
	struct counter __percpu *counters;
	struct sonde_cpu_listener listener;
	struct work_struct renew;
	int error;
};

static void overflowed(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	struct sonde_probe *probe = event->overflow_handler_context;
	struct sonde_hit hit;

	if (!sonde_enter(&hit, probe, regs))
		return;
	if (unlikely(event->hw.interrupts == THROTTLED))
		sonde_count(hit.ctx, SONDE_COUNT_THROTTLED, 1);
	sonde_save_frame(&hit.ctx->saved_frame);
	sonde_fire(&hit);
}

static void release_counter(struct counter *counter)
{
	if (counter->event)
		perf_event_release_kernel(counter->event);
	counter->event = NULL;
}

static int make_counter(struct sonde_probe *probe, struct counter *counter,
			unsigned int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = probe->desc.event,
		.config = probe->desc.value,
		.sample_period = probe->desc.extra,
		.freq = !!(probe->desc.flags & SONDE_PROBE_FREQUENCY),
		/* Taking turns on the hardware would lose events uncounted. */
		.pinned = true,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, overflowed,
						 probe);
	if (IS_ERR(event))
		return cpu_online(cpu) ? PTR_ERR(event) : 0;
	counter->event = event;
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR ? -EUSERS : 0;
}

static void renew(struct work_struct *work)
{
	struct perf_hook *perf = container_of(work, struct perf_hook, renew);
	struct sonde_probe *probe = perf->hook.probe;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct counter *counter = per_cpu_ptr(perf->counters, cpu);
		enum change change = xchg(&counter->change, NO_CHANGE);
		int err;

		if (change != NO_CHANGE)
			release_counter(counter);
		if (change != RENEW)
			continue;
		err = make_counter(probe, counter, cpu);
		if (!err)
			continue;
		WRITE_ONCE(perf->error, err);
		/*
		 * The lost hits cannot be counted, so report the probe as
		 * silenced.
		 */
		if (READ_ONCE(probe->run->running))
			sonde_mark_silenced(perf->set, &perf->hook,
					    SONDE_SILENCE_COUNTER);
	}
}

static void ask_for(struct sonde_cpu_listener *listener, unsigned int cpu,
		    enum change change)
{
	struct perf_hook *perf =
		container_of(listener, struct perf_hook, listener);

	WRITE_ONCE(per_cpu_ptr(perf->counters, cpu)->change, change);
	queue_work(system_dfl_wq, &perf->renew);
}

static void start_on_cpu(struct sonde_cpu_listener *listener, unsigned int cpu)
{
	ask_for(listener, cpu, RENEW);
}

static void stop_on_cpu(struct sonde_cpu_listener *listener, unsigned int cpu)
{
	ask_for(listener, cpu, RELEASE);
}

static bool is_clock(const struct sonde_probe_desc *desc)
{
	return desc->event == PERF_TYPE_SOFTWARE &&
	       desc->value <= PERF_COUNT_SW_TASK_CLOCK;
}

/*
 * Whether it interrupts its CPU. Other software events fire in running kernel
 * code, but a frequency needs the tick.
 */
static bool interrupts(const struct sonde_probe_desc *desc)
{
	return desc->event != PERF_TYPE_SOFTWARE || is_clock(desc) ||
	       (desc->flags & SONDE_PROBE_FREQUENCY);
}

static const char *problem(const struct sonde_program *program,
			   const struct sonde_probe_desc *desc)
{
	/* The other types take pointers, or have probe kinds of their own. */
	if (desc->event != PERF_TYPE_HARDWARE && desc->event != PERF_TYPE_RAW &&
	    desc->event != PERF_TYPE_SOFTWARE &&
	    desc->event != PERF_TYPE_HW_CACHE)
		return "its type must be hardware, software, cache or raw";
	if (!desc->extra || desc->extra > S64_MAX)
		return "it needs a period";
	if (desc->flags & SONDE_PROBE_FREQUENCY ?
		    desc->extra > MAX_FREQUENCY :
		    is_clock(desc) && desc->extra < SONDE_MIN_PERIOD_NS)
		return "it would fire more than 10,000 times a second";
	return NULL;
}

static void cost(const struct sonde_probe_desc *desc, struct sonde_cost *cost)
{
	cost->shared += num_possible_cpus() * sizeof(struct counter);
	cost->per_cpu += 2 * sizeof(struct perf_event);
}

static void stop(struct perf_hook *perf)
{
	unsigned int cpu;

	sonde_cpu_listener_stop(&perf->listener);
	cancel_work_sync(&perf->renew);
	for_each_possible_cpu(cpu)
		release_counter(per_cpu_ptr(perf->counters, cpu));
	free_percpu(perf->counters);
}

static int start(struct sonde_group *group, void *data)
{
	struct perf_hook *perf = data;
	int err;

	perf->counters =
		alloc_percpu_gfp(struct counter, GFP_KERNEL | __GFP_NOWARN);
	if (!perf->counters)
		return -ENOMEM;
	perf->set = group->set;
	INIT_WORK(&perf->renew, renew);
	perf->listener.start_on_cpu = start_on_cpu;
	perf->listener.stop_on_cpu = stop_on_cpu;
	if (interrupts(&perf->hook.probe->desc))
		perf->listener.sampled = &group->set->sampled;
	err = sonde_cpu_listener_start(&perf->listener);
	if (err) {
		free_percpu(perf->counters);
		return err;
	}
	flush_work(&perf->renew);
	err = READ_ONCE(perf->error);
	if (err)
		stop(perf);
	return err == -ENOENT || err == -EOPNOTSUPP ? -ENODEV : err;
}

static int attach(struct sonde_group *group)
{
	return sonde_attach_each(group, start);
}

static void detach(struct sonde_group *group)
{
	struct perf_hook *perf;

	sonde_for_each_hook(perf, group) if (perf->hook.attached) stop(perf);
	/* A CPU that went offline was not asked to leave the handler. */
	synchronize_rcu();
}

const struct sonde_probe_kind_ops sonde_perf_ops = {
	.hook_bytes = sizeof(struct perf_hook),
	.frame = SONDE_REGS_INTERRUPT,
	.flags = SONDE_PROBE_FREQUENCY,
	.takes = SONDE_TAKES_EVENT,
	.most = SONDE_MAX_TIMERS,
	.hook_cost = { .steps = 10 },
	.problem = problem,
	.cost = cost,
	.attach = attach,
	.detach = detach,
};
