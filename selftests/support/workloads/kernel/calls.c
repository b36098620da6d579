// SPDX-License-Identifier: GPL-2.0
/*
 * calls THREADS COUNT CALL...
 *
 * Each thread makes each of the named system calls COUNT times. The threads
 * are spread over the CPUs, and all finish one CALL before any begins the next.
 * The calls of a kind carry the serial numbers 1 to THREADS * COUNT.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define MAX_THREADS 64

static const struct call {
	const char *name;
	long nr;
} calls[] = {
	{ "getppid", SYS_getppid }, { "getpgid", SYS_getpgid },
	{ "getsid", SYS_getsid },   { "read", SYS_read },
	{ "write", SYS_write },	    { "lseek", SYS_lseek },
	{ "close", SYS_close },	    { "statx", SYS_statx },
	{ "sysinfo", SYS_sysinfo },
};

struct worker {
	pthread_t thread;
	pthread_barrier_t *barrier;
	char **names;
	long first, count;
	int null;
};

static long find_call(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (!strcmp(calls[i].name, name))
			return calls[i].nr;
	errx(2, "no call named '%s'", name);
}

static void call(const struct worker *w, long nr, long serial)
{
	struct sysinfo info;
	struct statx stx;

	switch (nr) {
	case SYS_read:
	case SYS_write:
		/* /dev/null never touches the buffer. */
		must(syscall(nr, w->null, "", serial), "/dev/null");
		break;
	case SYS_lseek:
		must(syscall(nr, w->null, serial, SEEK_SET), "lseek");
		break;
	case SYS_close:
		/* Fails with EBADF. */
		syscall(nr, -1);
		break;
	case SYS_statx:
		must(syscall(nr, AT_FDCWD, "/etc/passwd", 0, STATX_SIZE, &stx),
		     "statx");
		break;
	case SYS_sysinfo:
		must(syscall(nr, &info), "sysinfo");
		break;
	default:
		syscall(nr, 0);
	}
}

static void *work(void *arg)
{
	const struct worker *w = arg;

	for (char **name = w->names; *name; name++) {
		long nr = find_call(*name);

		pthread_barrier_wait(w->barrier);
		for (long i = 0; i < w->count; i++)
			call(w, nr, w->first + i);
	}
	return NULL;
}

static void start(struct worker *w, long cpu)
{
	pthread_attr_t attr;
	cpu_set_t set;
	int error;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	pthread_attr_init(&attr);
	pthread_attr_setaffinity_np(&attr, sizeof(set), &set);
	error = pthread_create(&w->thread, &attr, work, w);
	/* That CPU has just gone offline. */
	if (error == EINVAL)
		error = pthread_create(&w->thread, NULL, work, w);
	must_pthread(error, "thread");
	pthread_attr_destroy(&attr);
}

int main(int argc, char **argv)
{
	struct worker workers[MAX_THREADS];
	long threads, count, cpus = get_nprocs();
	pthread_barrier_t barrier;
	int null;

	if (argc < 4)
		errx(2, "usage: calls THREADS COUNT CALL...");
	threads = number(argv[1]);
	count = number(argv[2]);
	if (threads < 1 || threads > MAX_THREADS)
		errx(2, "THREADS must be 1 to %d", MAX_THREADS);

	null = must(open("/dev/null", O_RDWR), "/dev/null");
	pthread_barrier_init(&barrier, NULL, threads);
	for (long i = 0; i < threads; i++) {
		workers[i] = (struct worker){
			.barrier = &barrier,
			.names = argv + 3,
			.first = i * count + 1,
			.count = count,
			.null = null,
		};
		start(&workers[i], i % cpus);
	}
	for (long i = 0; i < threads; i++)
		pthread_join(workers[i].thread, NULL);
	return 0;
}
