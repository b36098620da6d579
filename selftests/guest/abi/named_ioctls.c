// SPDX-License-Identifier: GPL-2.0
/* Named sessions, and the files that join them. */
/* guest: timeout=300 */
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "device.h"

static void name_it(struct build *b, const char *name)
{
	probe(b, SONDE_PROBE_SYSCALL, SYS_getsid);
	OP(b, RETURN);
	probe(b, SONDE_PROBE_END, 0);
	OP(b, EMIT, 5, number(b, 42));
	OP(b, RETURN);
	snprintf(b->load.name, sizeof(b->load.name), "%s", name);
}

/* A descriptor, or a negative errno. */
static int join(__u64 id, __u32 flags)
{
	int door = open("/dev/sonde", O_RDWR);
	int fd = ioctl(door, SONDE_IOC_JOIN,
		       &(struct sonde_join){ id, flags, 0 });

	fd = fd < 0 ? -errno : fd;
	close(door);
	return fd;
}

TEST_F(session, a_name_keeps_it_only_once_it_has_started)
{
	int fd = open("/dev/sonde", O_RDWR);

	name_it(&self->b, "web");
	ASSERT_EQ(0, call(fd, SONDE_IOC_LOAD, &self->b.load));
	close(fd);
	EXPECT_EQ(-ENOENT, join(self->b.load.id, 0));
	ASSERT_EQ(0, start(self->fd, &self->b));
	close(self->fd);
	getsid(0);
	ASSERT_LE(0, self->fd = join(self->b.load.id, SONDE_JOIN_READ));
	EXPECT_EQ(1, status_of(self->fd).handled);
	EXPECT_EQ(0, call(self->fd, SONDE_IOC_FINISH, NULL));
	EXPECT_EQ(0, call(self->fd, SONDE_IOC_FORGET, NULL));
	EXPECT_EQ(-ENOENT, join(self->b.load.id, 0));
	EXPECT_EQ(42, first_record(self->fd)->words[0]);
}

/* A page that vmsplice() has pinned would outlast the reader. */
TEST_F(session, its_rings_cannot_be_pinned)
{
	struct iovec ring = { .iov_len = PAGE };
	int ends[2];

	name_it(&self->b, "");
	ASSERT_EQ(0, start(self->fd, &self->b));
	ring.iov_base = map_ring(self->fd, 0, PAGE + SONDE_MIN_RING);
	ASSERT_NE(MAP_FAILED, ring.iov_base);
	ASSERT_EQ(0, pipe(ends));
	EXPECT_EQ(EFAULT, vmsplice(ends[1], &ring, 1, 0) < 0 ? errno : 0);
	munmap(ring.iov_base, PAGE + SONDE_MIN_RING);
}

TEST_F(session, a_malformed_name_is_refused)
{
	static const char *const names[] = { "1st", "a b", "a\n", "../a" };

	name_it(&self->b, "");
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		snprintf(self->b.load.name, SONDE_NAME_BYTES, "%s", names[i]);
		EXPECT_EQ(EINVAL,
			  call(self->fd, SONDE_IOC_LOAD, &self->b.load));
	}
	memset(self->b.load.name, 'a', SONDE_NAME_BYTES);
	EXPECT_EQ(EINVAL, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
}

TEST_F(session, an_onlooker_neither_reads_it_nor_keeps_it_running)
{
	char metadata[4] = "";
	struct sonde_buffer buffer = { (uintptr_t)metadata, sizeof(metadata),
				       0 };
	struct sonde_error error;
	int fd;

	name_it(&self->b, "");
	self->b.load.metadata =
		(struct sonde_buffer){ (uintptr_t) "abc", 4, 0 };
	ASSERT_EQ(0, start(self->fd, &self->b));
	EXPECT_EQ(-EBUSY, join(self->b.load.id, SONDE_JOIN_READ));
	ASSERT_LE(0, fd = join(self->b.load.id, 0));
	EXPECT_EQ(MAP_FAILED, map_ring(fd, 0, PAGE + SONDE_MIN_RING));
	EXPECT_EQ(EACCES, call(fd, SONDE_IOC_FINISH, NULL));
	EXPECT_EQ(EACCES, call(fd, SONDE_IOC_ERROR, &error));
	EXPECT_EQ(EINVAL, call(fd, SONDE_IOC_FORGET, NULL));
	EXPECT_EQ(0, call(fd, SONDE_IOC_METADATA, &buffer));
	EXPECT_STREQ("abc", metadata);
	buffer.size--;
	EXPECT_EQ(EMSGSIZE, call(fd, SONDE_IOC_METADATA, &buffer));
	close(self->fd);
	self->fd = fd;
	EXPECT_EQ(SONDE_STOP_CLOSED, status_of(fd).stop_cause);
	EXPECT_EQ(-ENOENT, join(self->b.load.id, 0));
}

TEST_F(session, the_emergency_stop_keeps_a_loaded_one_from_starting)
{
	int door = open("/dev/sonde", O_RDWR);
	struct sonde_reason reason;

	name_it(&self->b, "");
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
	EXPECT_EQ(1, ioctl(door, SONDE_IOC_STOP_ALL));
	EXPECT_EQ(EINTR, call(self->fd, SONDE_IOC_START, &reason));
	EXPECT_EQ(0, ioctl(door, SONDE_IOC_STOP_ALL));
}

struct stuck {
	int fd;
	struct sonde_probe_query query;
};

static void *get_stuck(void *data)
{
	struct stuck *stuck = data;

	call(stuck->fd, SONDE_IOC_PROBES, &stuck->query);
	return NULL;
}

TEST_F(session, the_emergency_stop_does_not_wait_for_a_tools_page_fault)
{
	int door = open("/dev/sonde", O_RDWR);
	int faults = (int)syscall(SYS_userfaultfd, 0);
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register range = { .range = { (uintptr_t)page, PAGE },
					 .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct stuck stuck = { self->fd, { (uintptr_t)page, 0, 1, 8, 0 } };
	struct uffd_msg fault;
	pthread_t thread;

	name_it(&self->b, "");
	ASSERT_EQ(0, start(self->fd, &self->b));
	ASSERT_EQ(0, call(faults, UFFDIO_API,
			  &(struct uffdio_api){ .api = UFFD_API }));
	ASSERT_EQ(0, call(faults, UFFDIO_REGISTER, &range));
	ASSERT_EQ(0, pthread_create(&thread, NULL, get_stuck, &stuck));
	ASSERT_EQ(sizeof(fault), read(faults, &fault, sizeof(fault)));
	EXPECT_EQ(1, ioctl(door, SONDE_IOC_STOP_ALL));
	EXPECT_EQ(SONDE_STOP_ALL, status_of(self->fd).stop_cause);
	close(faults);
	pthread_join(thread, NULL);
}

TEST_HARNESS_MAIN
