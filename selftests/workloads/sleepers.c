// SPDX-License-Identifier: GPL-2.0
/*
 * sleepers COUNT
 *
 * COUNT threads call semop once each, and are woken when all are asleep in it.
 */
#include <pthread.h>
#include <sched.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

#define STACK_SIZE (64UL << 10)

static void *sleeper(void *arg)
{
	struct sembuf down = { .sem_op = -1 };

	/* glibc's semop() is another system call. */
	must(syscall(SYS_semop, *(int *)arg, &down, 1), "semop");
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t attr;
	pthread_t *threads;
	int sem, count;

	if (argc != 2)
		errx(2, "usage: sleepers COUNT");
	count = number(argv[1]);
	threads = calloc(count, sizeof(*threads));
	if (!threads)
		err(1, "calloc");
	sem = must(semget(IPC_PRIVATE, 1, 0600), "semget");

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	for (int i = 0; i < count; i++)
		must_pthread(pthread_create(&threads[i], &attr, sleeper, &sem),
			     "thread");
	while (must(semctl(sem, 0, GETNCNT), "semctl") < count)
		sched_yield();

	must(semctl(sem, 0, SETVAL, count), "semctl");
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	semctl(sem, 0, IPC_RMID);
	free(threads);
	return 0;
}
