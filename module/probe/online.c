// SPDX-License-Identifier: GPL-2.0
/* Tells probes that live on every CPU when one comes and goes. */
#include <linux/cpuhotplug.h>

#include "probe/probe.h"

static enum cpuhp_state online_state;

/* A tracer must not keep a CPU from coming or going, so these never fail. */
static int came(unsigned int cpu, struct hlist_node *node)
{
	struct sonde_cpu_watch *watch =
		container_of(node, struct sonde_cpu_watch, node);

	watch->came(watch, cpu);
	return 0;
}

static int goes(unsigned int cpu, struct hlist_node *node)
{
	struct sonde_cpu_watch *watch =
		container_of(node, struct sonde_cpu_watch, node);

	if (watch->goes)
		watch->goes(watch, cpu);
	return 0;
}

int sonde_cpu_watch_start(struct sonde_cpu_watch *watch)
{
	return cpuhp_state_add_instance(online_state, &watch->node);
}

void sonde_cpu_watch_stop(struct sonde_cpu_watch *watch)
{
	cpuhp_state_remove_instance(online_state, &watch->node);
}

int __init sonde_online_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "sonde:online",
					    came, goes);

	online_state = state;
	return min(state, 0);
}

void sonde_online_exit(void)
{
	cpuhp_remove_multi_state(online_state);
}
