// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads each descend from 9 to 0, and then again with a longjmp() from 0
 * to 3. Then look() is called once, and getppid() three times.
 */
#include <pthread.h>
#include <setjmp.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define OPAQUE __attribute__((noipa))
#define UNUSED __attribute__((unused))

struct item {
	int id;
	unsigned int flags : 3;
	const char *name;
	struct {
		short x;
		char letter;
	} inner;
	long pair[2];
	struct item *next;
};

struct item last = { .id = 2, .name = "last" };
static struct item first = { -1, 5, "first", { 7, 'q' }, { 8, 9 }, &last };
static volatile int answer = 42;
static __thread jmp_buf back;

static OPAQUE void descend(long depth, UNUSED const long *seen, int jumps)
{
	long next = depth - 1;

	if (!depth && jumps)
		longjmp(back, 1);
	if (depth == 3 && setjmp(back))
		return;
	if (depth)
		descend(next, &next, jumps);
}

static void *work(UNUSED void *unused)
{
	long depth = 9;

	descend(depth, &depth, 0);
	descend(depth, &depth, 1);
	return NULL;
}

OPAQUE int look(struct item *item, int count, UNUSED double real)
{
	item->id = count;
	return answer++;
}

int main(void)
{
	pthread_t threads[2];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		must_pthread(pthread_create(&threads[i], NULL, work, NULL),
			     "thread");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	look(&first, 16, 0.5);
	for (int i = 0; i < 3; i++)
		getppid();
	return 0;
}
