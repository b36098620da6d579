/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU block is a session's memory for one CPU: contexts, counts, shards and a
 * ring. It is allocated before the CPU comes online and kept until the session
 * ends, so no data is lost if the CPU goes offline. Process context.
 */
#ifndef SONDE_RUNTIME_CPU_BLOCK_H
#define SONDE_RUNTIME_CPU_BLOCK_H

#include "runtime/context.h"

int sonde_cpu_blocks_init(void);
void sonde_cpu_blocks_exit(void);

/* Lay contexts and counts out at the end of layout.cpu_block_bytes. */
void sonde_cpu_blocks_plan(struct sonde_run *run);
/* The bytes that one CPU's block and ring take. */
u64 sonde_cpu_block_cost(const struct sonde_run *run);
u64 sonde_ring_cost(u32 size);
/*
 * Blocks beyond the first @estimated are charged to the quota when they are
 * made.
 */
int sonde_cpu_blocks_create(struct sonde_run *run, u32 estimated);
void sonde_cpu_blocks_destroy(struct sonde_run *run);

static inline u32 sonde_cpu_block_count(const struct sonde_run *run)
{
	/* Pairs with the release that publishes a CPU block. */
	return smp_load_acquire(&run->store.cpu_block_count);
}

/* By the numbers of uapi/record.h; NULL past the last. */
static inline struct sonde_ring *sonde_ring_at(struct sonde_run *run, u64 index)
{
	struct sonde_cpu_block *cpu_block;

	if (!index)
		return &run->report;
	if (index > sonde_cpu_block_count(run))
		return NULL;
	cpu_block = run->store.cpu_blocks[index - 1];
	return &cpu_block->ring;
}

#endif
