// SPDX-License-Identifier: GPL-2.0
/* The writer's side of a ring, with a reader that may be wrong. */
#include "runtime/memory.h"
#include "store/ring.h"

#include "kselftest_harness.h"

#define SIZE 4096

FIXTURE(ring)
{
	struct sonde_ring_header header;
	struct sonde_ring ring;
};

FIXTURE_SETUP(ring)
{
	srandom(1);
	self->ring =
		(struct sonde_ring){ &self->header, sonde_alloc(SIZE), SIZE };
}

FIXTURE_TEARDOWN(ring)
{
	sonde_free(self->ring.data);
}

static bool put(struct sonde_ring *ring, u32 format)
{
	u32 words = random() % 100;
	struct sonde_record *record;

	sonde_ring_open(ring, 0);
	record =
		sonde_ring_reserve(ring, sizeof(*record) + words * sizeof(u64));
	if (record) {
		record->format = format;
		memset(record->words, 0xff, words * sizeof(u64));
	}
	sonde_ring_close(ring, SIZE);
	return record;
}

TEST_F(ring, gives_each_accepted_record_once_and_in_order)
{
	struct sonde_ring_header *header = &self->header;
	u32 written = 0, taken = 0, dropped = 0;

	while (taken < 20000) {
		for (long i = random() % 14; i > 0; i--)
			put(&self->ring, written) ? written++ : dropped++;
		while (header->tail != header->head) {
			const u32 *record =
				self->ring.data + header->tail % SIZE;

			if (record[1] != SONDE_RECORD_PADDING)
				ASSERT_EQ(taken++, record[1]);
			header->tail += record[0];
		}
	}
	EXPECT_EQ(written, taken);
	EXPECT_LT(0, dropped);
}

TEST_F(ring, stays_in_bounds_whatever_the_tail)
{
	for (int i = 0; i < 20000; i++) {
		s64 distance = random() % (4L * SIZE) - SIZE;

		self->header.tail = self->ring.next - distance;
		self->header.head = get_random_u64();
		if (put(&self->ring, 0))
			ASSERT_TRUE(distance >= 0 && distance < SIZE);
	}
}

/* A hit of up to three records, as a handler writes it with no reader. */
static u32 overwrite(struct sonde_ring *ring, u64 hit, u32 *serial)
{
	u32 evicted = 0;

	sonde_ring_open(ring, hit);
	for (long i = random() % 3; i >= 0; i--) {
		u32 size = sizeof(struct sonde_record) + random() % 50 * 8;
		struct sonde_record *record = sonde_ring_reserve(ring, size);

		if (!record) {
			evicted += sonde_ring_evict(ring, size);
			record = sonde_ring_reserve(ring, size);
		}
		if (!record)
			abort();
		record->format = (*serial)++;
		record->time = hit;
	}
	sonde_ring_close(ring, SIZE);
	return evicted;
}

TEST_F(ring, keeps_the_newest_hits_whole_and_counts_the_rest)
{
	static u32 first_of[20000];
	u32 serial = 0, evicted = 0;

	for (u64 hit = 1; hit < 20000; hit++) {
		u32 next;

		first_of[hit] = serial;
		next = evicted += overwrite(&self->ring, hit, &serial);
		for (u64 at = self->header.tail; at != self->header.head;) {
			struct sonde_record *record =
				self->ring.data + at % SIZE;

			at += record->size;
			if (record->format == SONDE_RECORD_PADDING)
				continue;
			if (next == evicted)
				ASSERT_EQ(first_of[record->time], next);
			ASSERT_EQ(next++, record->format);
		}
		ASSERT_EQ(serial, next);
		ASSERT_TRUE(!evicted ||
			    sonde_ring_used(&self->ring) > SIZE / 4);
	}
	EXPECT_LT(0, evicted);
}

TEST_F(ring, makes_room_in_bounds_whatever_a_reader_left)
{
	u32 serial = 0, *words = self->ring.data;

	for (u64 hit = 1; hit < 50000; hit++) {
		words[random() % (SIZE / 4)] = random() % 2 ? random() :
							      random() % 64;
		if (hit % 7 == 0)
			self->header.tail = self->ring.head - random() % 5000;
		overwrite(&self->ring, hit, &serial);
		ASSERT_GE(SIZE, sonde_ring_used(&self->ring));
	}
}

TEST_F(ring, holds_the_horizon_back_while_open)
{
	u64 time = sonde_ring_open(&self->ring, 0);

	EXPECT_EQ(time, sonde_ring_horizon(&self->ring, time + 100));
	sonde_ring_close(&self->ring, SIZE);
	EXPECT_EQ(time + 100, sonde_ring_horizon(&self->ring, time + 100));
}

TEST_HARNESS_MAIN
