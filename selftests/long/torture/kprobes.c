// SPDX-License-Identifier: GPL-2.0
/*
 * kprobes COMMAND <ADDRESSES
 *
 * Puts a kprobe on each address that the module allows, and runs a shell
 * command. Scripts can ask for such a probe only by name, one at a time.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common.h"

static struct sonde_probe_desc probes[SONDE_MAX_PROBES];
static struct sonde_probe_status results[SONDE_MAX_PROBES];

static __u32 read_probes(struct sonde_probe_desc model)
{
	__u32 count = 0;
	char line[256];

	while (count < ARRAY_SIZE(probes) && fgets(line, sizeof(line), stdin)) {
		model.value = strtoull(line, NULL, 16);
		probes[count++] = model;
	}
	return count;
}

static void report(int fd, __u32 count)
{
	struct sonde_probe_query query = { .address = (uintptr_t)results,
					   .count = count,
					   .entry_size = sizeof(*results) };
	struct sonde_status status = status_of(fd);
	__u32 attached = 0, unsafe = 0, fired = 0;

	CHECK(call(fd, SONDE_IOC_PROBES, &query), ==, 0);
	for (__u32 i = 0; i < count; i++) {
		attached += results[i].state == SONDE_PROBE_ATTACHED;
		unsafe += !!results[i].hazard;
		fired += results[i].handled || results[i].skipped;
	}
	printf("%u functions: %u unsafe, %u refused by the kernel, %u probed, %u fired %llu times\n",
	       count, unsafe, count - unsafe - attached, attached, fired,
	       status.handled);
	CHECK(status.stop_cause, ==, SONDE_STOP_NONE);
	CHECK(fired, >, 100);
}

int main(int argc, char **argv)
{
	int fd = (int)must(open("/dev/sonde", O_RDWR), "/dev/sonde");
	static struct build b;
	__u32 count;

	if (argc != 2)
		die("usage: kprobes COMMAND <ADDRESSES");
	build_init(&b);
	probe(&b, SONDE_PROBE_KPROBE, 0)->flags = SONDE_PROBE_OPTIONAL;
	OP(&b, KERNEL_STACK, slot(&b, STACK_TYPE(3)));
	OP(&b, RETURN);
	count = read_probes(b.probes[0]);
	b.load.tables[SONDE_TABLE_PROBES].address = (uintptr_t)probes;
	COUNT(&b, PROBES) = count;
	b.load.limits.maxskipped = UINT32_MAX;
	b.load.flags = SONDE_LOAD_NO_OVERLOAD;

	CHECK(start(fd, &b), ==, 0);
	shell(argv[1]);
	report(fd, count);
	return close(fd);
}
