// SPDX-License-Identifier: GPL-2.0
/*
 * loop EVENT COUNT
 *
 * Causes an event COUNT times, and prints how many nanoseconds that took. For
 * just that long the process is named "measured", so that a tracer's count by
 * process name has one right value.
 */
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "selftests/workloads/workload.h"

#define WARM_UP 1000

static void call_getppid(void)
{
	syscall(SYS_getppid);
}

static const struct event {
	const char *name;
	void (*cause)(void);
} events[] = {
	{ "getppid", call_getppid },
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

int main(int argc, char **argv)
{
	const struct event *event;
	long count, start;

	if (argc != 3)
		errx(2, "usage: loop EVENT COUNT");
	event = find_event(argv[1]);
	count = number(argv[2]);

	repeat(event, WARM_UP);
	/* Let the tracer finish what it does after starting us. */
	sleep(2);

	start = now();
	prctl(PR_SET_NAME, "measured");
	repeat(event, count);
	prctl(PR_SET_NAME, "loop");
	printf("nanoseconds %ld\n", now() - start);
	return 0;
}
