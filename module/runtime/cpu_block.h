/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's share of a session: contexts, counts, shards and a ring. A CPU
 * gets it before it comes online and keeps it, so its data outlives it.
 * Process context.
 */
#ifndef SONDE_CPU_H
#define SONDE_CPU_H

#include "runtime/context.h"

int sonde_cpus_init(void);
void sonde_cpus_exit(void);

/* Lay contexts and counts out at the end of layout.share_bytes. */
void sonde_shares_plan(struct sonde_run *run);
/* What one CPU's share and ring take. */
u64 sonde_share_cost(const struct sonde_run *run);
u64 sonde_ring_cost(u32 size);
/* Shares past the first @billed are charged for as they are made. */
int sonde_shares_create(struct sonde_run *run, u32 estimated);
void sonde_shares_destroy(struct sonde_run *run);

static inline u32 sonde_share_count(const struct sonde_run *run)
{
	/* Pairs with the release that publishes a share. */
	return smp_load_acquire(&run->store.share_count);
}

/* By the numbers of uapi/record.h; NULL past the last. */
static inline struct sonde_ring *sonde_ring_at(struct sonde_run *run, u64 index)
{
	struct sonde_share *share;

	if (!index)
		return &run->report;
	if (index > sonde_share_count(run))
		return NULL;
	share = run->store.shares[index - 1];
	return &share->ring;
}

#endif
