// SPDX-License-Identifier: GPL-2.0
/*
 * A thread named "waiter" is woken ROUNDS times by one that outranks it and
 * keeps their CPU for 5 ms more. Then it inherits a priority, and is moved to
 * another CPU while it waits. It prints how often it got a CPU, how often it
 * slept and was preempted, and its nanoseconds of waiting, as the kernel has them.
 *
 * usage: runqueue ROUNDS
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define HOLD_NS 5000000

static sem_t go, done;
static pthread_mutex_t lock;
static long rounds;

static void place(pthread_t thread, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must_pthread(pthread_setaffinity_np(thread, sizeof(set), &set),
		     "affinity");
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void spin(void)
{
	for (long end = now() + HOLD_NS; now() < end;)
		;
}

/* getsid() tells a script that nothing else will be counted. */
static void report(void)
{
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	char line[80], *field;
	struct rusage usage, after;
	long waited;

	must(getrusage(RUSAGE_THREAD, &usage), "getrusage");
	if (!file || !fgets(line, sizeof(line), file))
		err(1, "schedstat");
	getsid(0);
	must(getrusage(RUSAGE_THREAD, &after), "getrusage");
	if (after.ru_nvcsw != usage.ru_nvcsw ||
	    after.ru_nivcsw != usage.ru_nivcsw)
		puts("switched while counting");
	strtol(line, &field, 10);
	waited = strtol(field, &field, 10);
	printf("kernel %ld %ld %ld %ld\n", strtol(field, NULL, 10),
	       usage.ru_nvcsw, usage.ru_nivcsw, waited);
	fclose(file);
}

static void *waiter(void *unused)
{
	for (long i = 0; i < rounds; i++) {
		sem_post(&done);
		sem_wait(&go);
	}
	pthread_mutex_lock(&lock);
	sem_post(&done);
	pthread_mutex_unlock(&lock);

	/* Nothing may preempt it between the kernel's counts and the mark. */
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 }),
	     "sched_setscheduler");
	report();
	return unused;
}

static pthread_t start_waiter(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &(struct sched_param){ 10 });
	prctl(PR_SET_NAME, "waiter");
	must_pthread(pthread_create(&thread, &attributes, waiter, NULL),
		     "a thread");
	prctl(PR_SET_NAME, "hog");
	return thread;
}

int main(int argc, char **argv)
{
	pthread_mutexattr_t inherits;
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: runqueue ROUNDS");
	rounds = number(argv[1]);
	sem_init(&go, 0, 0);
	sem_init(&done, 0, 0);
	pthread_mutexattr_init(&inherits);
	pthread_mutexattr_setprotocol(&inherits, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&lock, &inherits);

	place(pthread_self(), 1);
	must(setpriority(PRIO_PROCESS, 0, 5), "setpriority");
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 20 }),
	     "sched_setscheduler");
	for (long i = 0; i < rounds; i++)
		sched_yield();

	thread = start_waiter();
	for (long i = 0; i < rounds; i++) {
		sem_wait(&done);
		/* The waiter was preempted in sem_post(), and must get to sleep. */
		usleep(HOLD_NS / 1000);
		sem_post(&go);
		spin();
	}
	sem_wait(&done);
	pthread_mutex_lock(&lock);
	place(thread, 0);
	pthread_join(thread, NULL);
	return 0;
}
