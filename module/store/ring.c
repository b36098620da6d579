// SPDX-License-Identifier: GPL-2.0
/* Reserves space in a ring, and evicts old records if it has no reader. */
#include <linux/atomic.h>
#include <linux/kernel.h>

#include "store/ring.h"

/* How far eviction goes on, so as not to leave half of a hit's output. */
#define MOST_OF_ONE_HIT 4096

static u32 padding_for(const struct sonde_ring *ring, u32 size)
{
	u32 left = ring->size - (ring->next & (ring->size - 1));

	return size > left ? left : 0;
}

struct sonde_record *sonde_ring_reserve(struct sonde_ring *ring, u32 size)
{
	/* Pairs with the reader's release: it is done with what lies before. */
	u64 used = ring->next - smp_load_acquire(&ring->header->tail);
	struct sonde_record *record =
		ring->data + (ring->next & (ring->size - 1));
	u32 padding = padding_for(ring, size);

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

/*
 * Reads the published record at @tail. False if an earlier reader has corrupted
 * it.
 */
static bool read_record(const struct sonde_ring *ring, u64 tail,
			struct sonde_record *record)
{
	u32 offset = tail & (ring->size - 1);
	const struct sonde_record *at = ring->data + offset;

	if (tail % sizeof(u64) || ring->head - tail > ring->size)
		return false;
	record->size = at->size;
	record->format = at->format;
	if (!record->size || record->size % sizeof(u64) ||
	    record->size > ring->size - offset ||
	    record->size > ring->head - tail)
		return false;
	if (record->format == SONDE_RECORD_PADDING)
		return true;
	if (record->size < sizeof(*record))
		return false;
	record->time = at->time;
	return true;
}

u32 sonde_ring_evict(struct sonde_ring *ring, u32 size)
{
	u64 end = ring->next + padding_for(ring, size) + size;
	u64 tail = ring->header->tail, time = 0;
	struct sonde_record record = {};
	u32 evicted = 0, extra = 0;

	if (end - ring->head > ring->size)
		return 0;
	while (tail != ring->head) {
		if (!read_record(ring, tail, &record)) {
			tail = ring->head;
			break;
		}
		if (end - tail <= ring->size &&
		    (record.time != time || extra++ == MOST_OF_ONE_HIT))
			break;
		tail += record.size;
		time = record.time;
		evicted += record.format != SONDE_RECORD_PADDING;
	}
	WRITE_ONCE(ring->header->tail, tail);
	return evicted;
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
