/* SPDX-License-Identifier: GPL-2.0 */
/* Calls on /dev/sonde, and the addresses that probes need. */
#ifndef CALLS_H
#define CALLS_H

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "builder.h"

#define PAGE 4096
#define RESIZED(request, size) \
	_IOC(_IOC_DIR(request), SONDE_IOC_TYPE, _IOC_NR(request), size)

/* 0, or the errno. */
static inline int call(int fd, unsigned long request, void *argument)
{
	return ioctl(fd, request, argument) < 0 ? errno : 0;
}

static inline int start(int fd, struct build *b)
{
	struct sonde_reason reason;

	return call(fd, SONDE_IOC_LOAD, &b->load) ?:
		       call(fd, SONDE_IOC_START, &reason);
}

static inline struct sonde_status status_of(int fd)
{
	struct sonde_status status = {};

	call(fd, SONDE_IOC_STATUS, &status);
	return status;
}

static inline struct sonde_error next_error(int fd)
{
	struct sonde_error error = {};

	call(fd, SONDE_IOC_ERROR, &error);
	return error;
}

static inline void *map_ring(int fd, __u32 ring, size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    (off_t)SONDE_RING_OFFSET(ring));
}

/* The first record that a begin or end handler wrote. */
static inline const struct sonde_record *first_record(int fd)
{
	return map_ring(fd, 0, PAGE + SONDE_MIN_RING) + PAGE;
}

static inline __u64 sum_of(const __u64 *counts, size_t count)
{
	__u64 sum = 0;

	while (count--)
		sum += counts[count];
	return sum;
}

static inline __u64 records_dropped(const struct sonde_status *status)
{
	return status->counts[SONDE_COUNT_RING_FULL] +
	       status->counts[SONDE_COUNT_REPORT_FULL] +
	       status->counts[SONDE_COUNT_RING_BUSY];
}

/* The offset in this program's file of an address in its code. */
static inline __u64 offset_of(const void *address)
{
	extern const Elf64_Ehdr __ehdr_start;

	return (uintptr_t)address - (uintptr_t)&__ehdr_start;
}

/* The address on the first line of /proc/kallsyms that has @part, or 0. */
static inline __u64 first_symbol_with(const char *part)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	__u64 address = 0;
	char line[512];

	while (!address && fgets(line, sizeof(line), symbols))
		if (strstr(line, part))
			address = strtoull(line, NULL, 16);
	fclose(symbols);
	return address;
}

#endif
