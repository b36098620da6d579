// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/ktime.h>

#include "store/ring.h"

u64 sonde_ring_open(struct sonde_ring *ring, u64 time)
{
	/*
	 * Whoever finds the ring closed read the clock before we do. Pairs with
	 * the barrier in sonde_ring_horizon().
	 */
	smp_store_mb(ring->since, 1);
	if (!time)
		time = ktime_get_mono_fast_ns();
	WRITE_ONCE(ring->since, time);
	return time;
}

struct sonde_record *sonde_ring_reserve(struct sonde_ring *ring, u32 size)
{
	/* Pairs with the reader's release: it is done with what lies before. */
	u64 used = ring->next - smp_load_acquire(&ring->header->tail);
	u32 offset = ring->next & (ring->size - 1);
	u32 padding = size > ring->size - offset ? ring->size - offset : 0;
	struct sonde_record *record = ring->data + offset;

	if (used > ring->size || size > ring->size)
		return NULL;
	/* Pad even if the record then fails, or a large one would never fit. */
	if (padding && used + padding <= ring->size) {
		*(u64 *)record = (u64)SONDE_RECORD_PADDING << 32 | padding;
		ring->next += padding;
		record = ring->data;
	}
	if (used + padding + size > ring->size)
		return NULL;
	ring->next += size;
	record->size = size;
	return record;
}

bool sonde_ring_close(struct sonde_ring *ring, u32 level)
{
	u64 tail = READ_ONCE(ring->header->tail);
	bool reached = ring->head - tail < level && ring->next - tail >= level;

	WRITE_ONCE(ring->head, ring->next);
	/* The records before the head, and the head before the horizon moves. */
	smp_store_release(&ring->header->head, ring->next);
	smp_store_release(&ring->since, 0);
	return reached;
}

u64 sonde_ring_used(const struct sonde_ring *ring)
{
	return READ_ONCE(ring->head) - READ_ONCE(ring->header->tail);
}

u64 sonde_ring_horizon(const struct sonde_ring *ring, u64 horizon)
{
	u64 since;

	smp_mb(); /* see sonde_ring_open() */
	since = smp_load_acquire(&ring->since);
	return since && since < horizon ? since : horizon;
}
