// SPDX-License-Identifier: GPL-2.0
/* Merges the records of all rings by their time, with a heap. */
#include "session/rings.h"

#include <errno.h>
#include <stdbool.h>

/* Room is given back in steps of this share of a ring. */
#define RELEASE_SHARE 8

void rings_add(struct arena *arena, struct rings *rings,
	       struct sonde_ring_header *header, const void *data,
	       uint64_t size)
{
	vec_push(arena, &rings->all,
		 (struct ring){ .header = header,
				.data = data,
				.size = size,
				.tail = header->tail });
	vec_push(arena, &rings->heap, NULL);
}

static void release(struct ring *ring)
{
	if (ring->header->tail != ring->tail)
		__atomic_store_n(&ring->header->tail, ring->tail,
				 __ATOMIC_RELEASE);
}

void rings_release(struct rings *rings)
{
	vec_for_each(ring, &rings->all)
		release(ring);
}

/* Finds the ring's next record, which is NULL unless it is before @horizon. */
static inline int peek(struct ring *ring, uint64_t horizon)
{
	ring->next = NULL;
	while (ring->tail != ring->head) {
		uint64_t at = ring->tail & (ring->size - 1);
		const struct sonde_record *record = (void *)(ring->data + at);
		uint32_t size = record->size;

		if (!size || size % 8 || size > ring->size - at ||
		    size > ring->head - ring->tail)
			return -EBADMSG;
		if (record->format == SONDE_RECORD_PADDING) {
			ring->tail += size;
			continue;
		}
		if (size < sizeof(*record))
			return -EBADMSG;
		ring->next_size = size;
		if (record->time < horizon)
			ring->next = record;
		break;
	}
	return 0;
}

/* At equal times the order of rings is fixed, with the report ring last. */
static bool before(const struct ring *a, const struct ring *b)
{
	if (a->next->time != b->next->time)
		return a->next->time < b->next->time;
	return a > b;
}

static void sift_down(struct ring **heap, size_t count, size_t at)
{
	struct ring *ring = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && before(heap[child + 1], heap[child]))
			child++;
		if (!before(heap[child], ring))
			break;
		heap[at] = heap[child];
	}
	heap[at] = ring;
}

static int merge(struct rings *rings, size_t count, uint64_t horizon,
		 record_fn *take, void *context)
{
	struct ring **heap = rings->heap.items;

	for (size_t i = count / 2; i-- > 0;)
		sift_down(heap, count, i);
	while (count) {
		struct ring *ring = heap[0];
		int error = take(context, ring->next);

		ring->tail += ring->next_size;
		if (!rings->held && ring->tail - ring->header->tail >=
					    ring->size / RELEASE_SHARE)
			release(ring);
		error = error ?: peek(ring, horizon);
		if (error)
			return error;
		if (!ring->next)
			heap[0] = heap[--count];
		if (count > 1)
			sift_down(heap, count, 0);
	}
	return 0;
}

int rings_read(struct rings *rings, uint64_t horizon, record_fn *take,
	       void *context)
{
	size_t count = 0;
	int error = 0;

	for (size_t i = 0; i < rings->all.count && !error; i++) {
		struct ring *ring = &rings->all.items[i];

		ring->head =
			__atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE);
		/* An earlier reader may have left anything in the header. */
		if (ring->tail % 8 || ring->head - ring->tail > ring->size)
			return -EBADMSG;
		error = peek(ring, horizon);
		if (ring->next)
			rings->heap.items[count++] = ring;
	}
	if (!error)
		error = merge(rings, count, horizon, take, context);
	if (!rings->held)
		rings_release(rings);
	return error;
}
