/* SPDX-License-Identifier: GPL-2.0 */
/* A session on /dev/sonde, as a fixture. */
#ifndef DEVICE_H
#define DEVICE_H

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "builder.h"

#include "kselftest_harness.h"

/* Only a failure takes this long, even on the debug kernel. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

#define PAGE 4096

FIXTURE(session)
{
	struct build b;
	int fd;
};

FIXTURE_SETUP(session)
{
	build_init(&self->b);
	self->fd = open("/dev/sonde", O_RDWR);
	ASSERT_LE(0, self->fd);
}

FIXTURE_TEARDOWN(session)
{
	close(self->fd);
}

/* 0, or the errno. */
static inline int call(int fd, unsigned long request, void *argument)
{
	return ioctl(fd, request, argument) ? errno : 0;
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

#endif
