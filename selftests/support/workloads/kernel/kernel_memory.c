// SPDX-License-Identifier: GPL-2.0
/*
 * kernel_memory
 *
 * Prints how many bytes the kernel holds for itself: all memory that is not
 * free, a cache, or a process's.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

static FILE *open_file(const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file)
		err(1, "%s", path);
	return file;
}

/* Adds up the numbers that follow @label at the start of a line. */
static long sum(const char *path, const char *label)
{
	FILE *file = open_file(path);
	size_t length = strlen(label);
	char line[256];
	long total = 0;

	while (fgets(line, sizeof(line), file)) {
		const char *text = line + strspn(line, " ");

		if (!strncmp(text, label, length))
			total += strtol(text + length, NULL, 10);
	}
	fclose(file);
	return total;
}

int main(void)
{
	static const char *const others[] = {
		"MemFree:",   "Buffers:",      "Cached:",
		"AnonPages:", "SReclaimable:",
	};
	long kb, cpu_lists;

	/* Reading this file folds each CPU's counts into the totals. */
	sum("/proc/sys/vm/stat_refresh", "");

	kb = sum("/proc/meminfo", "MemTotal:");
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		kb -= sum("/proc/meminfo", others[i]);
	/* MemFree leaves out the free pages that each CPU keeps at hand. */
	cpu_lists = sum("/proc/zoneinfo", "count:");
	printf("%ld\n", kb * 1024 - cpu_lists * getpagesize());
	return 0;
}
