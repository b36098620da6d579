// SPDX-License-Identifier: GPL-2.0
/*
 * probed count N	two threads, on a CPU each, make N of each kind of call
 * probed wait N	the same, once a line has come on stdin
 * probed values	passes known values in every way that there is
 * probed nest N	recurses N deep
 * probed family N	forks N children, each of which runs `probed nest 0`
 * probed faults N	touches N new pages
 * probed untouched	opens a path that lies in a page which was never touched
 */
#define _GNU_SOURCE
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sdt.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096
#ifdef __clang__
#define PROBED __attribute__((noinline))
#else
#define PROBED __attribute__((noipa))
#endif
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")
#define SEMAPHORE(name)                                   \
	volatile unsigned short probed_##name##_semaphore \
		__attribute__((section(".probes")))

SEMAPHORE(tick);
SEMAPHORE(is__guarded);
SEMAPHORE(forms);

struct item {
	short id;
	unsigned int low : 3;
	int high : 7;
	struct item *next;
	char name[8];
	int grid[2][3];
};

struct mixed {
	double real;
	int first, second;
};

struct large {
	long words[3];
	long last;
};

int table[4] = { 10, -20, 30, -40 };
short pair[2] = { 0, -33 };
static long rounds;

PROBED long work(long n)
{
	STAP_PROBE1(probed, tick, n);
	if (probed_is__guarded_semaphore)
		STAP_PROBE(probed, is__guarded);
	return 2 * n;
}

long work_alias(long n) __attribute__((alias("work")));

static void *count(void *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(*(int *)cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
	for (long n = 1; n <= rounds; n++)
		USE(work(n) + getppid());
	return NULL;
}

static void count_on_two_cpus(void)
{
	int cpus[] = { 0, 1 };
	pthread_t thread;

	must_pthread(pthread_create(&thread, NULL, count, &cpus[1]), "thread");
	count(&cpus[0]);
	must_pthread(pthread_join(thread, NULL), "pthread_join");
}

PROBED int scalars(signed char a, double real, unsigned short b, int c, long d,
		   const char *text, unsigned int e, long double wide,
		   int seventh, long eighth)
{
	USE(text);
	USE((long)(a + b + c + d + e + seventh + eighth + real + wide));
	return -7;
}

PROBED struct large structs(struct mixed mixed, struct large large,
			    struct item *item)
{
	large.last += mixed.second + item->id;
	return large;
}

PROBED void transparent(__SOCKADDR_ARG address, long after)
{
	USE(address.__sockaddr__ + after);
}

/* gcc makes a clone of this, which takes @kept in the first register. */
static __attribute__((noinline)) void cloned(int fixed, long kept)
{
	USE(fixed * kept);
}

PROBED void forms(signed char small, unsigned int large, long index,
		  struct item *item)
{
	STAP_PROBE7(probed, forms, small, large, -5, pair[1], table[index],
		    item->id, item);
}

static void values(void)
{
	struct item tail = { .id = -2, .name = "tail" };
	struct item head = { 1, 5, -9, &tail, "head", { { 0 }, { 4, 5, 6 } } };

	USE(*(volatile int *)table + *(volatile short *)pair);
	USE(scalars(-1, 0.5, 65535, -3, 1L << 40, head.name, 4000000000, 1.5L,
		    -77, 88));
	USE(structs((struct mixed){ 0.5, 11, -12 },
		    (struct large){ { 21, 22, 23 }, 24 }, &head)
		    .last);
	transparent((struct sockaddr *)&head, 31);
	cloned(42, rounds + 9);
	forms(-8, 4000000000, 3, &tail);
}

PROBED void nest(long depth)
{
	if (depth)
		nest(depth - 1);
	USE(depth);
}

static void family(void)
{
	for (long i = 0; i < rounds; i++) {
		if (!must(fork(), "fork"))
			must(execl("/proc/self/exe", "probed", "nest", "0",
				   NULL),
			     "exec");
		must(wait(NULL), "wait");
	}
}

PROBED void touch(char *pages, long count)
{
	for (long i = 0; i < count; i++)
		((volatile char *)pages)[i * PAGE] = 1;
}

static char *map(size_t size, int fd)
{
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	return pages;
}

static void faults(void)
{
	char *pages = map(rounds * PAGE, -1);

	madvise(pages, rounds * PAGE, MADV_NOHUGEPAGE);
	/* The first hit of a probe takes a fault of its own. */
	touch(pages, 0);
	touch(pages, rounds);
}

static void untouched(void)
{
	int fd = (int)must(memfd_create("path", 0), "memfd_create");

	must(write(fd, "/dev/null", sizeof("/dev/null")), "write");
	must(open(map(PAGE, fd), O_RDONLY | O_NOCTTY), "open");
}

static void wait_and_count(void)
{
	getchar();
	count_on_two_cpus();
}

static void recurse(void)
{
	nest(rounds);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "count", count_on_two_cpus }, { "wait", wait_and_count },
		{ "values", values },		{ "nest", recurse },
		{ "family", family },		{ "faults", faults },
		{ "untouched", untouched },
	};

	rounds = argc > 2 ? number(argv[2]) : 0;
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			modes[i].run();
			return 0;
		}
	}
	errx(2, "usage: probed MODE [N]");
}
