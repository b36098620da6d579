// SPDX-License-Identifier: GPL-2.0
/*
 * balanced spin MILLISECONDS | hidden | huge | moved
 *
 * Memory that NUMA balancing takes out of the page tables.
 *
 * spin		Two threads compute for that much CPU time each, below frames of
 *		16 KB that they never touch again.
 * hidden	Gives getsid() a string that straddles two pages, until the
 *		balancer had hidden both. Prints the number of calls.
 * huge		Gives it one in a huge page that is hidden in the same way.
 * moved	Gives it one, and then moves its page to the other node.
 */
#include <linux/mempolicy.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096L
#define HUGE_PAGE (2L << 20)
#define TEXT "written once"
#define FRAME(name, callee)                                 \
	static __attribute__((noinline)) void name(long ms) \
	{                                                   \
		volatile char room[16 << 10];               \
                                                            \
		room[0] = 0;                                \
		callee(ms + room[0]);                       \
	}

static long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static __attribute__((noinline)) void compute(long ms)
{
	static const char haystack[PAGE];
	const char *volatile from = haystack;

	for (long end = cpu_ms() + ms; cpu_ms() < end;)
		for (int i = 0; i < 100; i++)
			if (memchr(from, 1, PAGE))
				abort();
}

FRAME(inner, compute)
FRAME(middle, inner)
FRAME(outer, middle)

static void *work(void *ms)
{
	outer(*(long *)ms);
	return NULL;
}

static void spin(long ms)
{
	pthread_t threads[2];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		must_pthread(pthread_create(&threads[i], NULL, work, &ms),
			     "thread");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static char *map(long size)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static char *write_text(char *at)
{
	return memcpy(at, TEXT, sizeof(TEXT));
}

static long faults(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_SELF, &usage), "getrusage");
	return usage.ru_minflt;
}

static int touch_faults(const volatile char *at)
{
	long before = faults();

	(void)*at;
	return faults() > before;
}

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

static void hidden(void)
{
	char *text = write_text(map(2 * PAGE) + PAGE - 4);
	pthread_t thread;
	long calls = 0;

	/* The balancer leaves a single thread's local pages alone. */
	must_pthread(pthread_create(&thread, NULL, sleep_on, NULL), "thread");
	do {
		compute(100);
		syscall(SYS_getsid, text);
		calls++;
	} while (touch_faults(text) + touch_faults(text + 4) < 2);
	printf("%ld\n", calls);
}

static void huge(void)
{
	char *memory = map(2 * HUGE_PAGE);
	char *page = memory + (-(long)memory & (HUGE_PAGE - 1));
	char *text = write_text(page + HUGE_PAGE / 3);

	must(madvise(page, HUGE_PAGE, 25 /* MADV_COLLAPSE */), "madvise");
	must(mprotect(page, HUGE_PAGE, PROT_NONE), "mprotect");
	syscall(SYS_getsid, text);
}

static void moved(void)
{
	char *text = write_text(map(PAGE));
	int node, status;

	must(syscall(SYS_move_pages, 0, 1, &text, NULL, &node, 0), "node");
	node = !node;
	syscall(SYS_getsid, text);
	must(syscall(SYS_move_pages, 0, 1, &text, &node, &status, MPOL_MF_MOVE),
	     "move_pages");
	if (status != node)
		errx(1, "the page did not move: %d", status);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "spin"))
		spin(number(argv[2]));
	else if (argc == 2 && !strcmp(argv[1], "hidden"))
		hidden();
	else if (argc == 2 && !strcmp(argv[1], "huge"))
		huge();
	else if (argc == 2 && !strcmp(argv[1], "moved"))
		moved();
	else
		errx(2,
		     "usage: balanced spin MILLISECONDS | hidden | huge | moved");
	return 0;
}
