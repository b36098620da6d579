// SPDX-License-Identifier: GPL-2.0
/*
 * brief COUNT
 *
 * Runs COUNT threads, one after the other, and asks the kernel to give them all
 * one id. Each calls getpgid, then getsid with its serial number, then getppid.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

static void *live(void *serial)
{
	syscall(SYS_getpgid, 0);
	syscall(SYS_getsid, *(long *)serial);
	syscall(SYS_getppid);
	return NULL;
}

int main(int argc, char **argv)
{
	int last_pid = open("/proc/sys/kernel/ns_last_pid", O_WRONLY);
	long count = number(argc > 1 ? argv[1] : "");

	for (long serial = 1; serial <= count; serial++) {
		pthread_t thread;

		/* A kernel without that file reuses only the tasks' addresses. */
		if (last_pid >= 0)
			must(pwrite(last_pid, "20000", 5, 0), "ns_last_pid");
		must_pthread(pthread_create(&thread, NULL, live, &serial),
			     "thread");
		must_pthread(pthread_join(thread, NULL), "pthread_join");
	}
	return 0;
}
