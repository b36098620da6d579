// SPDX-License-Identifier: GPL-2.0
/*
 * fragment
 *
 * Takes nearly all free memory, gives every other page back, prints "ready"
 * and waits to be killed. The pages lie in pipes, where the kernel can neither
 * reclaim nor move them.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096
#define PIPE_PAGES 256
#define MAX_PIPES 4096
/* Above the watermarks of a small guest, so that the OOM killer sleeps on. */
#define SPARE (12UL << 20)

static unsigned long free_bytes(void)
{
	struct sysinfo info;

	must(sysinfo(&info), "sysinfo");
	return info.freeram * info.mem_unit;
}

static int open_pipe(void)
{
	int ends[2];

	/* The reading end stays open as the next lower descriptor. */
	must(pipe(ends), "pipe");
	must(fcntl(ends[1], F_SETPIPE_SZ, PIPE_PAGES * PAGE), "pipe size");
	return ends[1];
}

int main(void)
{
	const struct rlimit files = { 5UL * MAX_PIPES, 5UL * MAX_PIPES };
	static const char page[PAGE];
	int kept[MAX_PIPES], freed[MAX_PIPES], count, n;

	must(setrlimit(RLIMIT_NOFILE, &files), "setrlimit");
	/* A pipe's table is several pages in a row, so all are made first. */
	for (count = 0; count < MAX_PIPES &&
			2UL * count * PIPE_PAGES * PAGE < free_bytes();
	     count++) {
		kept[count] = open_pipe();
		freed[count] = open_pipe();
	}
	for (n = 0; n < count && free_bytes() > SPARE; n++) {
		for (int i = 0; i < PIPE_PAGES; i++) {
			must(write(kept[n], page, PAGE), "write");
			must(write(freed[n], page, PAGE), "write");
		}
	}
	while (n--) {
		close(freed[n]);
		close(freed[n] - 1);
	}
	puts("ready");
	fflush(stdout);
	pause();
	return 0;
}
