/* SPDX-License-Identifier: GPL-2.0 */
/* The writer's side of a ring. Any context, but one writer at a time. */
#ifndef SONDE_STORE_RING_H
#define SONDE_STORE_RING_H

#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/ktime.h>

#include "uapi/sonde.h"

/**
 * struct sonde_ring - a ring
 * @header: mapped by the reader, so nothing in it is trusted
 * @data: likewise
 * @size: of @data; a power of two
 * @head: the end of what is published
 * @next: the end of what is reserved
 * @since: 0 unless a writer has it open; then no later than its records' time
 */
struct sonde_ring {
	struct sonde_ring_header *header;
	void *data;
	u32 size;
	u64 head;
	u64 next;
	u64 since;
};

static inline bool sonde_ring_is_open(const struct sonde_ring *ring)
{
	return READ_ONCE(ring->since);
}

/* Returns the time for the writer's records: now, unless it has a @time. */
static inline u64 sonde_ring_open(struct sonde_ring *ring, u64 time)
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

/*
 * For a record whose size is known only once it is written: where it goes, and in
 * @end where the free room there ends. If it fits, add its size to @ring->next.
 */
static inline struct sonde_record *sonde_ring_room(struct sonde_ring *ring,
						   void **end)
{
	/* Pairs with the reader's release: it is done with what lies before. */
	u64 used = ring->next - smp_load_acquire(&ring->header->tail);
	u64 at = ring->next & (ring->size - 1);

	*end = ring->data + at + ring->size -
	       min_t(u64, max(used, at), ring->size);
	return ring->data + at;
}

/* Room for a record of @size bytes, with that filled in; NULL if full. */
struct sonde_record *sonde_ring_reserve(struct sonde_ring *ring, u32 size);
/*
 * With no reader: drop the oldest published records, so that one of @size bytes
 * fits, if that is possible. Returns how many.
 */
u32 sonde_ring_evict(struct sonde_ring *ring, u32 size);

/* Publish. True if the ring has just come to hold @level bytes. */
static inline bool sonde_ring_close(struct sonde_ring *ring, u32 level)
{
	u64 tail = READ_ONCE(ring->header->tail), next = ring->next;
	bool reached = next - tail >= level && ring->head - tail < level;

	WRITE_ONCE(ring->head, next);
	/* The records before the head, and the head before the horizon moves. */
	smp_store_release(&ring->header->head, next);
	smp_store_release(&ring->since, 0);
	return reached;
}

/* These two may run beside the writer. */
u64 sonde_ring_used(const struct sonde_ring *ring);
/* Lower @horizon, a time that has passed, to below all unpublished records. */
u64 sonde_ring_horizon(const struct sonde_ring *ring, u64 horizon);

#endif
