// SPDX-License-Identifier: GPL-2.0
/* Rings are merged in order of time. */
#include <errno.h>

#include "session/rings.h"

#include "kselftest_harness.h"

#define RINGS 7
#define RING_BYTES 256

FIXTURE(merge)
{
	struct arena arena;
	struct rings rings;
	struct sonde_ring_header headers[RINGS];
	uint64_t data[RINGS][RING_BYTES / 8];
	char seen[64];
};

FIXTURE_SETUP(merge)
{
	for (int i = 0; i < RINGS; i++)
		rings_add(&self->arena, &self->rings, &self->headers[i],
			  self->data[i], RING_BYTES);
}

FIXTURE_TEARDOWN(merge)
{
	arena_free(&self->arena);
}

static struct sonde_record *reserve(FIXTURE_DATA(merge) * self, int ring,
				    uint32_t size, uint32_t format)
{
	__u64 *head = &self->headers[ring].head;
	struct sonde_record *record =
		(void *)&self->data[ring][*head % RING_BYTES / 8];

	record->size = size;
	record->format = format;
	*head += size;
	return record;
}

/* Records of 24 bytes leave padding at the ring's end. */
static void put(FIXTURE_DATA(merge) * self, int ring, uint64_t time, char name)
{
	uint32_t left = RING_BYTES - self->headers[ring].head % RING_BYTES;

	if (left < 24)
		reserve(self, ring, left, SONDE_RECORD_PADDING);
	reserve(self, ring, 24, name)->time = time;
}

static int note(void *seen, const struct sonde_record *record)
{
	((char *)seen)[strlen(seen)] = (char)record->format;
	return 0;
}

static const char *read_until(FIXTURE_DATA(merge) * self, uint64_t horizon)
{
	memset(self->seen, 0, sizeof(self->seen));
	return rings_read(&self->rings, horizon, note, self->seen) ? "failed" :
								     self->seen;
}

TEST_F(merge, orders_by_time_up_to_the_horizon)
{
	for (int i = 0; i < 26; i++)
		put(self, i * 5 % RINGS, 100 + i, (char)('a' + i));
	EXPECT_STREQ("", read_until(self, 100));
	EXPECT_STREQ("abcdefghij", read_until(self, 110));
	EXPECT_STREQ("klmnopqrstuvwxyz", read_until(self, UINT64_MAX));
	for (int i = 0; i < RINGS; i++)
		EXPECT_EQ(self->headers[i].head, self->headers[i].tail);
}

TEST_F(merge, keeps_a_handler_together_and_the_report_last)
{
	for (int i = 0; i < 9; i++)
		put(self, i % 3, 5, "rba"[i % 3]);
	EXPECT_STREQ("aaabbbrrr", read_until(self, 6));
}

TEST_F(merge, passes_over_padding)
{
	for (int i = 0; i < 50; i++) {
		put(self, 1, 2 * i, 'a');
		put(self, 1, 2 * i + 1, 'b');
		EXPECT_STREQ("ab", read_until(self, UINT64_MAX));
	}
}

TEST_F(merge, refuses_a_record_that_runs_past_the_head)
{
	reserve(self, 2, 24, 'a')->size = 32;
	EXPECT_EQ(-EBADMSG, rings_read(&self->rings, 1, note, self->seen));
}

TEST_HARNESS_MAIN
