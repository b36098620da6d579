/* SPDX-License-Identifier: GPL-2.0 */
/* An unprivileged session as a fixture, and a way to make a call as any user. */
#ifndef SONDE_ACCESS_FIXTURE_H
#define SONDE_ACCESS_FIXTURE_H

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "selftests/support/ioctls.h"
#include "selftests/support/users.h"

#include "kselftest_harness.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

#define BROKEN 255 /* the test could not do its own part */

static inline int outcome(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child || !WIFEXITED(status))
		return BROKEN;
	return WEXITSTATUS(status);
}

/* A value below 255, from a child that shares this process's descriptors. */
#define AS(uid, value)                                                       \
	({                                                                   \
		pid_t child_ = (pid_t)syscall(                               \
			SYS_clone, CLONE_FILES | SIGCHLD, 0, NULL, NULL, 0); \
                                                                             \
		if (!child_)                                                 \
			_exit(become(uid) ? (int)(value) : BROKEN);          \
		outcome(child_);                                             \
	})

/* Zeroed, and shared with such children. */
#define SHARED(type)                                              \
	((type *)mmap(NULL, sizeof(type), PROT_READ | PROT_WRITE, \
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0))

static inline int open_as(uid_t uid)
{
	return AS(uid, open("/dev/sonde", O_RDWR | O_CLOEXEC));
}

static inline int load_as(uid_t uid, int fd, struct build *b)
{
	return AS(uid, call(fd, SONDE_IOC_LOAD, &b->load));
}

/* The errno of an unprivileged load. It leaves nothing loaded, and @b empty. */
static inline int try_load(struct build *b, struct sonde_reason *reason)
{
	int fd = open_as(USER_A), err = load_as(USER_A, fd, b);

	close(fd);
	*reason = b->load.reason;
	build_init(b);
	return err;
}

/* Put a probe on the C library's getsid(), in a file that is root's. */
static inline struct sonde_probe_desc *probe_getsid(struct build *b, __u16 kind)
{
	void *code = dlsym(RTLD_DEFAULT, "getsid");
	struct sonde_probe_desc *desc;
	Dl_info libc;

	dladdr(code, &libc);
	desc = probe(b, kind, (char *)code - (char *)libc.dli_fbase);
	desc->file = 1 + open(libc.dli_fname, O_RDONLY);
	return desc;
}

FIXTURE(unprivileged)
{
	struct build *b;
	struct sonde_reason reason;
	int fd;
};

/* The device is open to all, so that each refusal is the module's. */
FIXTURE_SETUP(unprivileged)
{
	ASSERT_EQ(0, chmod("/dev/sonde", 0666));
	self->b = SHARED(struct build);
	build_init(self->b);
	self->fd = open_as(USER_A);
	ASSERT_NE(BROKEN, self->fd);
}

FIXTURE_TEARDOWN(unprivileged)
{
	close(self->fd);
}

#endif
