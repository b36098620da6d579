// SPDX-License-Identifier: GPL-2.0
/*
 * Plants delays after wake-ups, on CPU 1. For each argument a thread named "hog"
 * wakes one named "victim", which it outranks, and keeps the CPU for so many
 * milliseconds. Both are real-time, so nothing else comes between them. The
 * victim calls getsid() as soon as it runs.
 *
 * Each round prints the victim's thread id, and the least and the most that it
 * can have waited, in microseconds.
 *
 * usage: held_up MILLISECONDS...
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

static sem_t go, done;
static long ran_at;
static pid_t victim_id;

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void become(const char *name, int priority)
{
	struct sched_param param = { .sched_priority = priority };

	prctl(PR_SET_NAME, name);
	must(sched_setscheduler(0, SCHED_FIFO, &param), "SCHED_FIFO");
}

static void *victim(void *unused)
{
	become("victim", 2);
	victim_id = gettid();
	for (;;) {
		sem_post(&done);
		sem_wait(&go);
		ran_at = now();
		getsid(0);
	}
	return unused;
}

/* Until the victim sleeps, which it has to for a thread below it to run. */
static void give_way(void)
{
	become("hog", 1);
	sem_wait(&done);
	become("hog", 3);
}

int main(int argc, char **argv)
{
	pthread_t thread;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(1, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "affinity");
	must_pthread(pthread_create(&thread, NULL, victim, NULL), "thread");
	give_way();
	for (int i = 1; i < argc; i++) {
		long delay = number(argv[i]) * 1000, before = now(), after;

		sem_post(&go);
		for (after = now(); now() - after <= delay;)
			;
		give_way();
		printf("%d %ld %ld\n", victim_id, delay, ran_at - before + 1);
	}
	return 0;
}
