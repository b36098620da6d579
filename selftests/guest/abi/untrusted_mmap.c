// SPDX-License-Identifier: GPL-2.0
/* Whatever the tool can write through mmap is untrusted. */
/* guest: timeout=300 */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>

#include "device.h"

#define CPUS 2
#define RINGS (1 + CPUS)
#define WORDS ((PAGE + SONDE_MIN_RING) / sizeof(__u64))
#define ROUNDS 300

struct scenario {
	int cpus_taken;
	bool over;
	__u64 calls;
	volatile __u64 *rings[RINGS];
};

static void *print(void *data)
{
	struct scenario *scenario = data;
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(__atomic_fetch_add(&scenario->cpus_taken, 1, __ATOMIC_RELAXED),
		&cpu);
	if (sched_setaffinity(0, sizeof(cpu), &cpu))
		abort();
	while (!__atomic_load_n(&scenario->over, __ATOMIC_RELAXED)) {
		getsid(0);
		if (__atomic_add_fetch(&scenario->calls, 1, __ATOMIC_RELAXED) %
			    64 ==
		    0)
			sched_yield();
	}
	return NULL;
}

/* Half of the forged tails are plausible, so that records are still written. */
static void scribble(volatile __u64 *words)
{
	volatile struct sonde_ring_header *header = (volatile void *)words;
	__u64 head = header->head;

	for (size_t i = 1; i < WORDS; i++)
		words[i] = (__u64)mrand48() << 32 ^ lrand48();
	if (lrand48() & 1)
		header->tail = head + 64 - lrand48() % (SONDE_MIN_RING + 128);
	if (lrand48() % 4 == 0)
		header->head = mrand48();
}

static void add_printer(struct build *b, bool reports)
{
	probe(b, SONDE_PROBE_SYSCALL, SYS_getsid);
	if (reports)
		OP(b, LOCK, number(b, 0), number(b, INT64_MIN));
	OP(b, KERNEL_STACK, slot(b, STACK_TYPE(2)));
	OP(b, EMIT, 0, number(b, 1), text(b, "more than sixteen letters"), 0);
	OP(b, RETURN);
}

TEST_F(session, scribbled_rings_lose_only_records_and_count_them)
{
	struct scenario scenario = {};
	pthread_t printers[CPUS];
	struct sonde_status status;
	struct build *b = &self->b;

	b->load.limits.maxskipped = ~0u;
	b->load.flags = SONDE_LOAD_NO_OVERLOAD;
	add_printer(b, false);
	add_printer(b, true);
	ASSERT_EQ(0, start(self->fd, b));
	for (int i = 0; i < RINGS; i++) {
		scenario.rings[i] =
			map_ring(self->fd, i, WORDS * sizeof(__u64));
		ASSERT_NE(MAP_FAILED, (void *)scenario.rings[i]);
	}
	for (int i = 0; i < CPUS; i++)
		ASSERT_EQ(0,
			  pthread_create(&printers[i], NULL, print, &scenario));
	for (int round = 0; round < ROUNDS; round++) {
		struct pollfd events = { self->fd, POLLIN, 0 };
		__u64 before = status_of(self->fd).handled;

		for (int i = 0; i < RINGS; i++)
			scribble(scenario.rings[i]);
		while (status_of(self->fd).handled == before)
			ASSERT_LE(0, poll(&events, 1, 0));
	}
	__atomic_store_n(&scenario.over, true, __ATOMIC_RELAXED);
	for (int i = 0; i < CPUS; i++)
		pthread_join(printers[i], NULL);

	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FINISH, NULL));
	status = status_of(self->fd);
	EXPECT_EQ(0, status.errors);
	EXPECT_EQ(2 * scenario.calls,
		  status.handled + sum_of(status.skipped, SONDE_SKIP_CAUSES));
	EXPECT_EQ(status.handled, status.counts[SONDE_COUNT_PRINTED] +
					  records_dropped(&status));
	/* More than the rings held before the first scribble. */
	EXPECT_LT(RINGS * SONDE_MIN_RING / 64,
		  status.counts[SONDE_COUNT_PRINTED]);
	EXPECT_LT(0, status.counts[SONDE_COUNT_RING_FULL]);
	EXPECT_LT(0, status.counts[SONDE_COUNT_REPORT_FULL]);
}

TEST_HARNESS_MAIN
