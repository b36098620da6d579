/* SPDX-License-Identifier: GPL-2.0 */
/* A session on /dev/sonde, as a fixture. */
#ifndef DEVICE_H
#define DEVICE_H

#include "selftests/support/ioctls.h"

#include "kselftest_harness.h"

/* Only a failure takes this long, even on the debug kernel. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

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

#endif
