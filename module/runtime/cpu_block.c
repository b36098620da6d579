// SPDX-License-Identifier: GPL-2.0
/*
 * Allocates a session's memory for each CPU, also for CPUs that come online
 * later.
 */
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/percpu.h>

#include "runtime/cpu_block.h"
#include "runtime/memory.h"
#include "runtime/quota.h"

#define CONTEXTS 2

static enum cpuhp_state prepare_state;

void sonde_cpu_blocks_plan(struct sonde_run *run)
{
	struct sonde_layout *layout = &run->layout;

	sonde_ctx_plan(layout, &run->limits);
	layout->contexts = L1_CACHE_ALIGN(layout->cpu_block_bytes);
	layout->handled = layout->contexts + CONTEXTS * layout->ctx_bytes;
	layout->cpu_block_bytes =
		layout->handled + run->probe_count * sizeof(local_t);
}

u64 sonde_ring_cost(u32 size)
{
	return sonde_alloc_bytes(PAGE_SIZE + size);
}

u64 sonde_cpu_block_cost(const struct sonde_run *run)
{
	return sonde_alloc_bytes(run->layout.cpu_block_bytes) +
	       sonde_ring_cost(run->limits.ring_bytes);
}

static int ring_create(struct sonde_ring *ring, u32 size, int node)
{
	ring->header = sonde_alloc_node(PAGE_SIZE + size, node);
	if (!ring->header)
		return -ENOMEM;
	ring->data = (void *)ring->header + PAGE_SIZE;
	ring->size = size;
	return 0;
}

static struct sonde_cpu_block *create_block(struct sonde_run *run, int node)
{
	const struct sonde_layout *layout = &run->layout;
	struct sonde_cpu_block *cpu_block =
		sonde_alloc_node(layout->cpu_block_bytes, node);

	if (!cpu_block)
		return NULL;
	if (ring_create(&cpu_block->ring, run->limits.ring_bytes, node)) {
		sonde_free(cpu_block);
		return NULL;
	}
	cpu_block->handled = (void *)cpu_block + layout->handled;
	cpu_block->ctx = (void *)cpu_block + layout->contexts;
	cpu_block->nested = (void *)cpu_block->ctx + layout->ctx_bytes;
	sonde_ctx_init(cpu_block->ctx, run, cpu_block);
	sonde_ctx_init(cpu_block->nested, run, cpu_block);
	cpu_block->nested->caller.nested = true;
	return cpu_block;
}

static int add_cpu_block(struct sonde_run *run, unsigned int cpu)
{
	u32 count = run->store.cpu_block_count;
	u64 cost = count < run->cpus_estimated ? 0 : sonde_cpu_block_cost(run);
	struct sonde_cpu_block *cpu_block;

	if (!sonde_quota_charge(run->quota, cost))
		return -EDQUOT;
	cpu_block = create_block(run, cpu_to_node(cpu));
	if (!cpu_block) {
		sonde_quota_refund(run->quota, cost);
		return -ENOMEM;
	}
	run->store.cpu_blocks[count] = cpu_block;
	smp_store_release(&run->store.cpu_block_count, count + 1);
	WRITE_ONCE(*per_cpu_ptr(run->contexts, cpu), cpu_block->ctx);
	return 0;
}

/* A tracer must not keep a CPU offline, so this never fails. */
static int prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct sonde_run *run = container_of(node, struct sonde_run, hotplug);
	int err;

	if (*per_cpu_ptr(run->contexts, cpu))
		return 0;
	err = add_cpu_block(run, cpu);
	if (err)
		WRITE_ONCE(run->cpu_block_error, err);
	return 0;
}

int sonde_cpu_blocks_create(struct sonde_run *run, u32 estimated)
{
	int err;

	run->cpus_estimated = estimated;
	run->contexts =
		alloc_percpu_gfp(struct sonde_ctx *, GFP_KERNEL | __GFP_NOWARN);
	run->store.cpu_blocks = sonde_alloc(nr_cpu_ids * sizeof(void *));
	run->control = sonde_alloc(run->layout.ctx_bytes);
	if (!run->contexts || !run->store.cpu_blocks || !run->control ||
	    ring_create(&run->report, run->limits.report_bytes, NUMA_NO_NODE))
		return -ENOMEM;
	err = cpuhp_state_add_instance(prepare_state, &run->hotplug) ?:
		      READ_ONCE(run->cpu_block_error);
	if (err)
		return err;
	/*
	 * It runs while no other handler does, so it can use any CPU's shards
	 * and counts.
	 */
	sonde_ctx_init(run->control, run, run->store.cpu_blocks[0]);
	return 0;
}

void sonde_cpu_blocks_destroy(struct sonde_run *run)
{
	u32 i;

	if (!hlist_unhashed(&run->hotplug))
		cpuhp_state_remove_instance_nocalls(prepare_state,
						    &run->hotplug);
	for (i = 0; i < run->store.cpu_block_count; i++) {
		struct sonde_cpu_block *cpu_block = run->store.cpu_blocks[i];

		sonde_free(cpu_block->ring.header);
		sonde_free(cpu_block);
		if (i >= run->cpus_estimated)
			sonde_quota_refund(run->quota,
					   sonde_cpu_block_cost(run));
	}
	sonde_free(run->report.header);
	sonde_free(run->control);
	sonde_free(run->store.cpu_blocks);
	free_percpu(run->contexts);
}

int __init sonde_cpu_blocks_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN,
					    "sonde:prepare", prepare_cpu, NULL);

	prepare_state = state;
	return min(state, 0);
}

void sonde_cpu_blocks_exit(void)
{
	cpuhp_remove_multi_state(prepare_state);
}
