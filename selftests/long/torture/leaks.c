// SPDX-License-Identifier: GPL-2.0
/* Looks for memory and hooks that sessions have left behind in the kernel. */
#include <glob.h>

#include "common.h"

/* The kernel frees some things later, in a worker. Seconds to wait for that. */
#define PATIENCE 30

/* Page tables, stack traces and tables that grow stay for good. */
#define SLACK_BYTES (8 << 20)

static struct listing {
	const char *what, *path, *part;
	long before;
} listings[] = {
	/* Kmemleak does not see these. */
	{ "large blocks", "/proc/vmallocinfo", "[sonde]", 0 },
	{ "eBPF programs", "/proc/vmallocinfo", "bpf_prog_alloc", 0 },
	{ "hooked functions", "/sys/kernel/tracing/enabled_functions", "", 0 },
	{ "kprobes", "/sys/kernel/debug/kprobes/list", "", 0 },
};

static long count_lines(const struct listing *listing, bool show)
{
	FILE *file = fopen(listing->path, "r");
	char line[512];
	long count = 0;

	if (!file)
		die("%s: %m", listing->path);
	while (fgets(line, sizeof(line), file))
		if (strstr(line, listing->part) && ++count <= 10 && show)
			fputs(line, stdout);
	fclose(file);
	return count;
}

static void check_listing(const struct listing *listing)
{
	long deadline = seconds_now() + PATIENCE;

	while (count_lines(listing, false) > listing->before) {
		if (seconds_now() > deadline)
			die("%ld %s are left behind",
			    count_lines(listing, true) - listing->before,
			    listing->what);
		usleep(50000);
	}
}

/* Even a rejected load's estimate says how much the other sessions leave. */
static __u64 bytes_allowed(void)
{
	int fd = must(open("/dev/sonde", O_RDWR), "/dev/sonde");
	static struct build b;

	build_init(&b);
	b.load.limits.ring_bytes = SONDE_MAX_RING;
	CHECK(call(fd, SONDE_IOC_LOAD, &b.load), ==, EDQUOT);
	close(fd);
	return b.load.estimate.allowed;
}

static __u64 ceiling(void)
{
	return read_number("/sys/module/sonde/parameters/max_memory_mb") << 20;
}

static __u64 module_users(void)
{
	return read_number("/sys/module/sonde/refcnt");
}

static long baseline_charge, baseline_users;

void record_baseline(void)
{
	baseline_charge = ceiling() - bytes_allowed();
	baseline_users = module_users();
	for (size_t i = 0; i < ARRAY_SIZE(listings); i++)
		listings[i].before = count_lines(&listings[i], false);
}

void check_memory_returned(void)
{
	long deadline = seconds_now() + PATIENCE;

	/* Whoever was looking at a dying process's memory closes its files. */
	while ((long)module_users() > baseline_users &&
	       seconds_now() < deadline)
		usleep(50000);
	CHECK(module_users(), ==, baseline_users);
	CHECK(ceiling() - bytes_allowed(), ==, baseline_charge);
	check_listing(&listings[0]);
}

void check_nothing_left(void)
{
	check_memory_returned();
	for (size_t i = 1; i < ARRAY_SIZE(listings); i++)
		check_listing(&listings[i]);
}

long kernel_bytes(void)
{
	char line[32] = "";
	glob_t caches;
	FILE *output;

	/* Shrinking a cache also takes its objects out of KASAN's quarantine. */
	glob("/sys/kernel/slab/*/shrink", 0, NULL, &caches);
	for (int round = 0; round < 2; round++) {
		write_text("/proc/sys/vm/drop_caches", "2");
		for (size_t i = 0; i < caches.gl_pathc; i++)
			write_text(caches.gl_pathv[i], "1");
	}
	globfree(&caches);
	output = popen("$BUILD/kselftest/workloads/kernel_memory", "r");
	if (!fgets(line, sizeof(line), output) || pclose(output))
		die("kernel_memory failed");
	return strtol(line, NULL, 10);
}

void check_kernel_bytes(long before)
{
	long growth = kernel_bytes() - before;

	printf("the kernel's memory (slab, vmalloc, pages) grew by %ld KiB\n",
	       growth / 1024);
	CHECK(growth, <, SLACK_BYTES);
}
