// SPDX-License-Identifier: GPL-2.0
/*
 * sleepers COUNT
 *
 * COUNT threads call readv once each, and are woken when all are asleep in it.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define STACK_SIZE (64UL << 10)

struct sleeper {
	pthread_t thread;
	_Atomic long tid;
};

static int ends[2];

static void *sleep_in_readv(void *arg)
{
	char byte;
	struct iovec room = { &byte, 1 };

	((struct sleeper *)arg)->tid = syscall(SYS_gettid);
	must(readv(ends[0], &room, 1), "readv");
	return NULL;
}

static int is_asleep(long tid)
{
	char path[64], line[16] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%ld/syscall", tid);
	file = fopen(path, "r");
	if (!file || !fgets(line, sizeof(line), file))
		err(1, "%s", path);
	fclose(file);
	return strtol(line, NULL, 10) == SYS_readv;
}

int main(int argc, char **argv)
{
	struct sleeper *all;
	pthread_attr_t attr;
	long count;

	if (argc != 2)
		errx(2, "usage: sleepers COUNT");
	count = number(argv[1]);
	all = calloc(count, sizeof(*all));
	if (!all)
		err(1, "calloc");
	must(pipe(ends), "pipe");

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	for (long i = 0; i < count; i++)
		must_pthread(pthread_create(&all[i].thread, &attr,
					    sleep_in_readv, &all[i]),
			     "thread");
	for (long i = 0; i < count; i++)
		while (!all[i].tid || !is_asleep(all[i].tid))
			usleep(1000);

	close(ends[1]);
	for (long i = 0; i < count; i++)
		pthread_join(all[i].thread, NULL);
	free(all);
	return 0;
}
