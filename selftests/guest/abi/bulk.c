// SPDX-License-Identifier: GPL-2.0
/* Instructions that move much at once: copies into scratch, and whole arrays. */
/* guest: timeout=300 */
#include <sys/syscall.h>
#include <sys/wait.h>

#include "device.h"

#define CALLS 100000
#define KEYS 8
#define REPORT_BYTES (1 << 23)

TEST_F(session, scratch_takes_copies_of_real_memory)
{
	char *pages = mmap(NULL, 3L * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	__u64 from = (uintptr_t)pages + 1, size = 2 * PAGE - 1;
	struct build *b = &self->b;
	struct sonde_error error;
	__u32 at, last, string;

	memset(pages, 'a', 2L * PAGE);
	pages[2 * PAGE - 1] = 'z';
	ASSERT_EQ(0, munmap(pages + 2L * PAGE, PAGE));
	b->load.limits.scratch_bytes = 3 * PAGE;
	probe(b, SONDE_PROBE_BEGIN, 0);
	at = slot(b, INT_TYPE);
	last = slot(b, INT_TYPE);
	string = slot(b, STRING_TYPE(16));
	OP(b, ALLOCATE, at, number(b, size + 1));
	OP(b, COPY_USER, at, number(b, from), number(b, size));
	OP(b, READ_KERNEL, last, number(b, SONDE_SCRATCH_BASE + size - 2), 4);
	OP(b, COPY_KERNEL, at, number(b, first_symbol_with(" linux_banner\n")),
	   number(b, 6));
	OP(b, READ_USER_STR, string, at, number(b, 8));
	OP(b, EMIT, 0, last, string);
	OP(b, COPY_USER, at, number(b, from), number(b, size + 1));
	OP(b, RETURN);

	ASSERT_EQ(0, start(self->fd, b));
	error = next_error(self->fd);
	EXPECT_EQ(SONDE_FAULT_USER_READ, error.fault);
	EXPECT_EQ(from + size, error.value);
	EXPECT_EQ('z' << 8 | 'a', first_record(self->fd)->words[0]);
	EXPECT_STREQ("Linux aa", (char *)&first_record(self->fd)->words[1]);
}

/* Each CPU has two contexts, and the begin and end handlers share one more. */
TEST_F(session, scratch_is_in_the_estimate)
{
	const struct sonde_cost *cost =
		&self->b.load.estimate.items[SONDE_ESTIMATE_CODE];

	self->b.load.limits.scratch_bytes = SONDE_MAX_SCRATCH;
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
	EXPECT_EQ(2, cost->per_cpu / SONDE_MAX_SCRATCH);
	EXPECT_EQ(1, cost->shared / SONDE_MAX_SCRATCH);
}

static __u32 counters(struct build *b, __u32 rows)
{
	return array(b, (struct sonde_array_desc){ .rows = rows,
						   .flags = SONDE_ARRAY_PERCPU,
						   .value = INT_TYPE,
						   .columns = 1,
						   .keys = { INT_TYPE } });
}

TEST_F(session, rows_that_find_no_room_are_counted)
{
	const __u32 rows = 200, fit = SONDE_MIN_RING / 32;
	struct build *b = &self->b;
	__u32 a = counters(b, rows), i;

	probe(b, SONDE_PROBE_BEGIN, 0);
	i = slot(b, INT_TYPE);
	OP(b, ARRAY_ADD, a, i, i);
	OP(b, ADD, i, i, number(b, 1));
	OP(b, JLT, i, number(b, rows), 0);
	OP(b, ARRAY_EMIT, a, 77);
	OP(b, RETURN);

	ASSERT_EQ(0, start(self->fd, b));
	EXPECT_EQ(77, first_record(self->fd)->format);
	EXPECT_EQ(fit, status_of(self->fd).counts[SONDE_COUNT_PRINTED]);
	EXPECT_EQ(rows - fit,
		  status_of(self->fd).counts[SONDE_COUNT_REPORT_FULL]);
}

static void emit_and_clear(struct build *b, __u16 kind, __u64 period)
{
	probe(b, kind, period);
	OP(b, LOCK, number(b, 0), number(b, 1 | 1ull << SONDE_LOCK_REPORT));
	OP(b, ARRAY_EMIT, 0, 0);
	OP(b, ARRAY_CLEAR, 0);
	OP(b, RETURN);
}

static void make_calls(void)
{
	for (int i = 0; i < CALLS; i++)
		syscall(SYS_getsid, i % KEYS);
}

TEST_F(session, emitting_and_clearing_loses_nothing)
{
	const struct sonde_ring_header *ring;
	struct build *b = &self->b;
	__u64 totals[KEYS] = {};
	__u32 key;

	b->load.limits.report_bytes = REPORT_BYTES;
	counters(b, KEYS);
	probe(b, SONDE_PROBE_SYSCALL, SYS_getsid)->args = 1;
	key = slot(b, INT_TYPE);
	OP(b, ARG, key, 0);
	OP(b, ARRAY_ADD, 0, key, number(b, 1));
	OP(b, RETURN);
	emit_and_clear(b, SONDE_PROBE_TIMER, 2000000);
	emit_and_clear(b, SONDE_PROBE_END, 0);

	ASSERT_EQ(0, start(self->fd, b));
	if (!fork()) {
		make_calls();
		_exit(0);
	}
	make_calls();
	wait(NULL);
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_STOP, NULL));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FINISH, NULL));

	ring = map_ring(self->fd, 0, PAGE + REPORT_BYTES);
	for (__u64 at = 0; at < ring->head; at += 32) {
		const struct sonde_record *row = (void *)ring + PAGE + at;

		totals[row->words[0] % KEYS] += row->words[1];
	}
	EXPECT_LT(2 * KEYS, ring->head / 32);
	for (int i = 0; i < KEYS; i++)
		EXPECT_EQ(2 * CALLS / KEYS, totals[i]);
}

TEST_HARNESS_MAIN
