// SPDX-License-Identifier: GPL-2.0
/*
 * profiled calls N	often() calls callee() 3N times and seldom() N times, and
 *			callee() calls getppid
 * profiled family MS	a thread, a child and an orphan each use MS of CPU time
 * profiled naps MS	sleeps 5 times in nap(), and prints the microseconds
 * profiled deep MS	uses MS of CPU time, 200 calls deep
 * profiled hostile MS	likewise, under names that need escaping
 * profiled spin NAME	takes that name, prints "ready", and spins until killed
 * profiled waits -	one thread sleeps for ever. The other, on SIGUSR1, wakes
 *			in before(), prints "woke", and sleeps for ever in after().
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define FRAME __attribute__((noinline, noclone))

static long microseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void say(const char *line)
{
	puts(line);
	fflush(stdout);
}

static FRAME void burn(long ms)
{
	long end = microseconds(CLOCK_THREAD_CPUTIME_ID) + ms * 1000;

	while (microseconds(CLOCK_THREAD_CPUTIME_ID) < end)
		for (volatile int i = 0; i < 100000; i++)
			;
}

static FRAME void callee(void)
{
	syscall(SYS_getppid);
}

static FRAME void often(long count)
{
	for (long i = 0; i < 3 * count; i++)
		callee();
}

static FRAME void seldom(long count)
{
	for (long i = 0; i < count; i++)
		callee();
}

static void calls(const char *count)
{
	often(number(count));
	seldom(number(count));
}

static FRAME void *in_thread(void *ms)
{
	prctl(PR_SET_NAME, "renamed");
	burn(number(ms));
	return NULL;
}

static FRAME void in_child(const char *ms)
{
	burn(number(ms));
}

static FRAME void in_orphan(const char *ms, pid_t parent)
{
	while (getppid() == parent)
		usleep(1000);
	burn(number(ms));
}

static void family(const char *ms)
{
	pthread_t thread;
	int alive[2];
	char byte;

	must(pipe(alive), "pipe");
	if (!must(fork(), "fork")) {
		pid_t parent = getpid();

		if (must(fork(), "fork"))
			in_child(ms);
		else
			in_orphan(ms, parent);
		_exit(0);
	}
	close(alive[1]);
	must_pthread(pthread_create(&thread, NULL, in_thread, (void *)ms),
		     "thread");
	pthread_join(thread, NULL);
	must(read(alive[0], &byte, 1), "read");
}

static FRAME long nap(long ms)
{
	long start = microseconds(CLOCK_MONOTONIC);

	usleep(ms * 1000);
	return microseconds(CLOCK_MONOTONIC) - start;
}

static void naps(const char *ms)
{
	long slept = 0;

	for (int i = 0; i < 5; i++) {
		slept += nap(number(ms));
		burn(number(ms) / 4);
	}
	printf("%ld\n", slept);
}

static FRAME void recurse(long depth, long ms)
{
	if (depth)
		recurse(depth - 1, ms);
	else
		burn(ms);
}

static void deep(const char *ms)
{
	recurse(200, number(ms));
}

static FRAME void trap(long ms) asm("\"a;b</script>'\xff\"");

static FRAME void trap(long ms)
{
	burn(ms);
}

static void hostile(const char *ms)
{
	prctl(PR_SET_NAME, "x;\"\n\033[2J\\\xc2\x9b\xfe");
	trap(number(ms));
}

static void spin(const char *name)
{
	prctl(PR_SET_NAME, name);
	say("ready");
	for (;;)
		burn(1000);
}

static FRAME void *after(void *unused)
{
	pause();
	return unused;
}

static FRAME void before(const sigset_t *signals)
{
	sigwaitinfo(signals, NULL);
}

static void waits(const char *unused)
{
	pthread_t thread;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	must_pthread(pthread_create(&thread, NULL, after, NULL), "thread");
	say("ready");
	before(&signals);
	say("woke");
	after((void *)unused);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(const char *argument);
	} modes[] = {
		{ "calls", calls }, { "family", family },   { "naps", naps },
		{ "deep", deep },   { "hostile", hostile }, { "spin", spin },
		{ "waits", waits },
	};

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			modes[i].run(argv[2]);
			return 0;
		}
	}
	errx(2, "usage: profiled MODE ARGUMENT");
}
