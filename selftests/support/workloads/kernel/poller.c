// SPDX-License-Identifier: GPL-2.0
/*
 * poller CPU
 *
 * Holds CPU for good at the highest FIFO priority, as a packet poller does, and
 * prints "ready". It needs selftests/support/modules/halt.c.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

int main(int argc, char **argv)
{
	struct sched_param highest = { sched_get_priority_max(SCHED_FIFO) };
	struct itimerval never = { .it_value.tv_sec = 1 << 30 };
	int halt = must(open("/proc/halt", O_RDONLY), "/proc/halt");
	cpu_set_t cpus;
	char byte;

	if (argc != 2)
		errx(2, "usage: poller CPU");
	/*
	 * A timer of CPU time keeps the tick on. RCU needs that of a task that
	 * stays in the kernel, as this one does where a real poller would not.
	 */
	must(setitimer(ITIMER_VIRTUAL, &never, NULL), "setitimer");
	puts("ready");
	fclose(stdout);
	CPU_ZERO(&cpus);
	CPU_SET(number(argv[1]), &cpus);
	must(sched_setscheduler(0, SCHED_FIFO, &highest), "sched_setscheduler");
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
	for (;;)
		must(read(halt, &byte, 1), "read");
}
