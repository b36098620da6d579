// SPDX-License-Identifier: GPL-2.0
/*
 * loop EVENT COUNT [THREADS]
 *
 * Causes an event COUNT times, and prints how many nanoseconds that took. For
 * just that long the process is named "measured", so that a tracer's count by
 * process name has one right value. If $RESULT names a file, it prints there.
 * Each thread does all that on a CPU of its own, and their mean time is printed.
 * With $MEDIAN set, that time is worked out from the median tenth of the loop,
 * which leaves out the moments when the host was busy with something else.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define WARM_UP 1000
#define MOST_THREADS 2
#define PARTS 10

static void call_getppid(void)
{
	syscall(SYS_getppid);
}

/* No name that is missing there is cached, so each is looked up. */
static void look_up(void)
{
	if (!access("/proc/nonesuch", F_OK))
		errx(1, "it is there");
}

static void call_openat(void)
{
	close((int)must(openat(AT_FDCWD, "/dev/null", O_RDONLY), "openat"));
}

static const struct event {
	const char *name;
	void (*cause)(void);
} events[] = {
	{ "getppid", call_getppid },
	{ "lookup", look_up },
	{ "openat", call_openat },
};

static const struct event *find_event(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!strcmp(events[i].name, name))
			return &events[i];
	errx(2, "no event named '%s'", name);
}

static long now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000 + t.tv_nsec;
}

static void repeat(const struct event *event, long count)
{
	while (count--)
		event->cause();
}

static int compare_times(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) -
	       (*(const long *)a < *(const long *)b);
}

static long repeat_in_parts(const struct event *event, long count)
{
	long times[PARTS];

	for (long i = 0; i < PARTS; i++) {
		long start = now();

		repeat(event, (count + i) / PARTS);
		times[i] = now() - start;
	}
	qsort(times, PARTS, sizeof(*times), compare_times);
	return (times[PARTS / 2 - 1] + times[PARTS / 2]) * PARTS / 2;
}

struct worker {
	pthread_t thread;
	pthread_barrier_t *barrier;
	const struct event *event;
	long cpu, count, took;
};

static void *work(void *data)
{
	struct worker *w = data;
	cpu_set_t cpus;
	long start, median;

	CPU_ZERO(&cpus);
	CPU_SET(w->cpu, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "a CPU of its own");
	repeat(w->event, WARM_UP);
	/* Let the tracer finish what it does after starting us. */
	sleep(2);
	pthread_barrier_wait(w->barrier);

	start = now();
	prctl(PR_SET_NAME, "measured");
	median = repeat_in_parts(w->event, w->count);
	prctl(PR_SET_NAME, "loop");
	w->took = getenv("MEDIAN") ? median : now() - start;
	return NULL;
}

int main(int argc, char **argv)
{
	long threads = argc == 4 ? number(argv[3]) : 1, took = 0;
	struct worker workers[MOST_THREADS];
	pthread_barrier_t barrier;

	if (argc < 3 || argc > 4 || threads < 1 || threads > MOST_THREADS)
		errx(2, "usage: loop EVENT COUNT [1|2]");
	pthread_barrier_init(&barrier, NULL, threads);
	for (long i = 0; i < threads; i++) {
		workers[i] = (struct worker){ .barrier = &barrier,
					      .event = find_event(argv[1]),
					      .cpu = i,
					      .count = number(argv[2]) };
		if (i)
			must_pthread(pthread_create(&workers[i].thread, NULL,
						    work, &workers[i]),
				     "thread");
	}
	work(&workers[0]);
	for (long i = 0; i < threads; i++) {
		if (i)
			pthread_join(workers[i].thread, NULL);
		took += workers[i].took;
	}
	if (getenv("RESULT") && !freopen(getenv("RESULT"), "w", stdout))
		err(1, "$RESULT");
	printf("nanoseconds %ld\n", took / threads);
	return 0;
}
