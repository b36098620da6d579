/* SPDX-License-Identifier: GPL-2.0 */
/* Probes that live on each CPU, and which CPUs those are. Process context. */
#ifndef SONDE_PROBE_CPUS_H
#define SONDE_PROBE_CPUS_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "uapi/sonde.h"

struct sonde_run;

/* The CPUs that a session's samplers interrupt; see struct sonde_sampling. */
struct sonde_sampled {
	struct cpumask named;
	struct pid *process;
	u64 cgroup;
	const struct sonde_run *run;
	struct mutex lock; /* for the next two, which are the last search's */
	struct cpumask of_target;
	unsigned long stale_at;
};

/**
 * struct sonde_cpu_listener - calls a per-CPU probe when it should start or
 *	stop on a CPU
 * @start_on_cpu: the CPU is online and wanted. It may be called on any CPU.
 * @stop_on_cpu: it is about to go offline, or is no longer wanted
 * @sampled: which CPUs are wanted; NULL for all
 *
 * The rest is private. Both calls hold the hotplug lock, and cannot fail.
 */
struct sonde_cpu_listener {
	void (*start_on_cpu)(struct sonde_cpu_listener *listener,
			     unsigned int cpu);
	void (*stop_on_cpu)(struct sonde_cpu_listener *listener,
			    unsigned int cpu);
	struct sonde_sampled *sampled;

	struct hlist_node node;
	struct delayed_work follow;
	cpumask_var_t used;
	cpumask_var_t of_target;
	bool stopped;
};

/* @sampled starts zeroed. Destroying it is safe even if this failed or never ran. */
int sonde_sampled_init(struct sonde_sampled *sampled,
		       const struct sonde_sampling *request,
		       const struct sonde_run *run,
		       struct sonde_reason *reason);
void sonde_sampled_destroy(struct sonde_sampled *sampled);

/*
 * Neither waits for a thread on another CPU, which a real-time task may never
 * let run.
 */
int sonde_cpu_listener_start(struct sonde_cpu_listener *listener);
void sonde_cpu_listener_stop(struct sonde_cpu_listener *listener);

int sonde_cpu_listeners_init(void);
void sonde_cpu_listeners_exit(void);

#endif
