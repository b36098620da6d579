// SPDX-License-Identifier: GPL-2.0
/*
 * idlers COUNT
 *
 * Starts COUNT threads that sleep for good, and prints "ready".
 */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define STACK_SIZE (16UL << 10)

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_attr_t attr;
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: idlers COUNT");
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	/* A guard page would cost each an mprotect(), and all CPUs a flush. */
	pthread_attr_setguardsize(&attr, 0);
	for (long left = number(argv[1]); left; left--)
		must_pthread(pthread_create(&thread, &attr, idle, NULL),
			     "thread");
	puts("ready");
	fclose(stdout);
	idle(NULL);
}
