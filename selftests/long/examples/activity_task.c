// SPDX-License-Identifier: GPL-2.0
/* Chores with processes, signals, the scheduler and plain calls. */
#include <linux/futex.h>
#include <signal.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "activity.h"

/* 5 children, one after the other, run "true with words". */
static void forks(void)
{
	/* A new process has no pages of constants yet for a handler to read. */
	char path[] = "/bin/true";
	int child;

	for (int i = 0; i < 5; i++) {
		child = spawn();
		if (!child)
			must(execl(path, "true", "with", "words", NULL), path);
		reap(child);
	}
	record_truth("child", child);
}

static void ignore(int number)
{
	(void)number;
}

/* Sends itself SIGUSR1 7 times, and kills a child named "victim". */
static void signals(void)
{
	int child;

	signal(SIGUSR1, ignore);
	for (int i = 0; i < 7; i++)
		must(kill(getpid(), SIGUSR1), "kill");
	be_named("victim");
	child = spawn();
	if (!child)
		for (;;)
			pause();
	be_named("worker");
	must(kill(child, SIGKILL), "kill");
	reap(child);
	record_truth("child", child);
}

/* A child names itself "counted", calls getppid(2) 500 times, and exits. */
static void calls(void)
{
	int child = spawn();

	if (!child) {
		be_named("counted");
		for (int i = 0; i < 500; i++)
			getppid();
		_exit(0);
	}
	reap(child);
	record_truth("child", child);
}

static void errors(void)
{
	for (int i = 0; i < 11; i++)
		if (!chdir("/run/nowhere"))
			errx(1, "went nowhere");
}

static void chroots(void)
{
	for (int i = 0; i < 3; i++)
		must(chroot("/"), "chroot");
}

static void futexes(void)
{
	static const struct timespec limit = { .tv_nsec = 1000000 };
	static int word;

	for (int i = 0; i < 6; i++)
		syscall(SYS_futex, &word, FUTEX_WAIT, 0, &limit);
	record_truth("address", (long)&word);
}

static void semaphores(void)
{
	struct sembuf raise[] = { { 1, 1, 0 }, { 3, 1, 0 } };
	int set = (int)must(semget(IPC_PRIVATE, 4, 0600), "semget");

	for (int i = 0; i < 3; i++)
		must(semop(set, raise, ARRAY_SIZE(raise)), "semop");
	record_truth("set", set);
}

static void naps(void)
{
	for (int i = 0; i < 4; i++)
		nap(100);
}

/* Changes its CPU 10 times. */
static void hops(void)
{
	for (int i = 1; i <= 10; i++)
		move_to_cpu(i % 2);
}

/* Each waits for a completion, which comes after a grace period of RCU. */
static void barriers(void)
{
	for (int i = 0; i < 20; i++) {
		unsigned long context = 0;

		must(syscall(SYS_io_setup, 1, &context), "io_setup");
		must(syscall(SYS_io_destroy, context), "io_destroy");
	}
}

static void spin(void)
{
	clock_t until = clock() + CLOCKS_PER_SEC / 3;

	while (clock() < until)
		for (volatile int i = 0; i < 1000000; i++)
			;
}

static __attribute__((noinline)) long nest_inner(long side)
{
	return side * side;
}

static __attribute__((noinline)) long nest_outer(long count)
{
	long sum = 0;

	for (long i = 1; i <= count; i++)
		sum += nest_inner(i);
	return sum;
}

static void nest(void)
{
	record_truth("sum", nest_outer(3));
}

const struct activity task_activities[] = {
	{ "forks", forks },
	{ "signals", signals },
	{ "calls", calls },
	{ "errors", errors },
	{ "chroots", chroots },
	{ "futexes", futexes },
	{ "semaphores", semaphores },
	{ "naps", naps },
	{ "hops", hops },
	{ "barriers", barriers },
	{ "spin", spin },
	{ "nest", nest },
	{},
};
