// SPDX-License-Identifier: GPL-2.0
/* Who gets a session, who can use it, and how much unprivileged users can take. */
/* guest: timeout=300 --parameter group=3000 --parameter max_memory_mb=80 */
#define _GNU_SOURCE
#include "fixture.h"

#define MIB (1 << 20)

static int try_open(void)
{
	return open("/dev/sonde", O_RDWR) < 0 ? errno : 0;
}

static bool put(const char *path, const char *line)
{
	int fd = open(path, O_WRONLY);

	return write(fd, line, strlen(line)) > 0 && !close(fd);
}

/* As root of a new user namespace, with what looks like the group's gid. */
static int open_in_user_namespace(void)
{
	char uids[32], gids[32];

	snprintf(uids, sizeof(uids), "0 %d 1", getuid());
	snprintf(gids, sizeof(gids), "%d %d 1", GROUP, getgid());
	if (unshare(CLONE_NEWUSER) || !put("/proc/self/setgroups", "deny") ||
	    !put("/proc/self/uid_map", uids) ||
	    !put("/proc/self/gid_map", gids) || getuid() || getgid() != GROUP)
		return BROKEN;
	return try_open();
}

static int open_in_pid_namespace(void)
{
	return unshare(CLONE_NEWPID) ? BROKEN : AS(USER_A, try_open());
}

static int open_as_set_uid_program(void)
{
	const gid_t group = GROUP;

	if (setgroups(1, &group) || setresuid(USER_A, USER_B, USER_B))
		return BROKEN;
	return try_open();
}

TEST_F(unprivileged, users_and_root_alone_can_open_the_device)
{
	EXPECT_EQ(0, AS(USER_A, try_open()));
	EXPECT_EQ(EPERM, AS(NOT_IN_GROUP, try_open()));
	EXPECT_EQ(EPERM, AS(NOT_IN_GROUP, open_in_user_namespace()));
	EXPECT_EQ(EPERM, AS(USER_A, open_in_user_namespace()));
	EXPECT_EQ(EPERM, AS(ROOT, open_in_user_namespace()));
	EXPECT_EQ(EPERM, AS(ROOT, open_in_pid_namespace()));
	EXPECT_EQ(EPERM, AS(ROOT, open_as_set_uid_program()));
}

static int start_as(uid_t uid, struct build *b)
{
	int fd = open_as(uid);

	return AS(uid, start(fd, b)) ? -1 : fd;
}

/* How many of the ioctls, and mmap, do not fail with EPERM. */
static int uses(int fd)
{
	static const unsigned long requests[] = {
		SONDE_IOC_INFO,	       SONDE_IOC_LOAD,
		SONDE_IOC_START,       SONDE_IOC_STOP,
		SONDE_IOC_FINISH,      SONDE_IOC_STATUS,
		SONDE_IOC_ERROR,       SONDE_IOC_PROBES,
		SONDE_IOC_ARRAY,       SONDE_IOC_FILE,
		SONDE_IOC_FILE_NUMBER, SONDE_IOC_UNWIND_REQUEST,
		SONDE_IOC_UNWIND,      SONDE_IOC_LIST,
		SONDE_IOC_JOIN,	       SONDE_IOC_STOP_ALL,
		SONDE_IOC_FORGET,      SONDE_IOC_METADATA,
		SONDE_IOC_GLOBALS,
	};
	static struct sonde_load argument;
	int count = map_ring(fd, 0, PAGE + SONDE_MIN_RING) != MAP_FAILED ||
		    errno != EPERM;

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		count += call(fd, requests[i], &argument) != EPERM;
	return count;
}

TEST_F(unprivileged, gains_nothing_from_anothers_descriptor)
{
	int roots = start_as(ROOT, self->b), own = start_as(USER_A, self->b);

	EXPECT_EQ(0, AS(USER_A, uses(roots)));
	EXPECT_EQ(0, AS(USER_B, uses(own)));
	EXPECT_EQ(0, AS(NOT_IN_GROUP, uses(own)));
	EXPECT_EQ(0, AS(USER_A, unshare(CLONE_NEWUSER) ? BROKEN : uses(own)));
	EXPECT_EQ(0,
		  AS(ROOT, become_with(USER_A, USER_B) ? uses(own) : BROKEN));
	EXPECT_EQ(SONDE_STATE_RUNNING, status_of(roots).state);
	EXPECT_EQ(SONDE_STATE_RUNNING, status_of(own).state);
	EXPECT_EQ(20, AS(USER_A, uses(own)));
}

static int count_listed(int fd)
{
	struct sonde_session_info about = {};
	int count = 0;

	while (!call(fd, SONDE_IOC_LIST, &about))
		count++;
	return count;
}

static int join(int fd, __u64 id)
{
	struct sonde_join request = { .id = id };

	return ioctl(fd, SONDE_IOC_JOIN, &request) < 0 ? errno : 0;
}

TEST_F(unprivileged, lists_joins_and_stops_only_their_own)
{
	const uid_t owners[] = { ROOT, USER_B, USER_A };
	int fds[ARRAY_SIZE(owners)];

	for (size_t i = 0; i < ARRAY_SIZE(owners); i++) {
		fds[i] = start_as(owners[i], self->b);
		EXPECT_EQ(owners[i] == USER_A ? 0 : ENOENT,
			  AS(USER_A, join(self->fd, self->b->load.id)));
	}
	EXPECT_EQ(1, AS(USER_A, count_listed(self->fd)));
	EXPECT_EQ(3, count_listed(open_as(ROOT)));
	EXPECT_EQ(1, AS(USER_A, ioctl(self->fd, SONDE_IOC_STOP_ALL)));
	for (size_t i = 0; i < ARRAY_SIZE(owners); i++)
		EXPECT_EQ(owners[i] == USER_A ? SONDE_STATE_STOPPED :
						SONDE_STATE_RUNNING,
			  status_of(fds[i]).state);
}

/* Loads @b again and again, and keeps them all, until that fails with @err. */
static int fill(uid_t uid, struct build *b, int err)
{
	int count = 0, result;

	while (!(result = load_as(uid, open_as(uid), b)))
		count++;
	return result == err ? count : -1;
}

TEST_F(unprivileged, leaves_sessions_for_other_users_and_for_root)
{
	EXPECT_EQ(4, fill(USER_A, self->b, EBUSY));
	EXPECT_EQ(4, fill(USER_B, self->b, EBUSY));
	EXPECT_EQ(0, fill(USER_C, self->b, EBUSY));
	EXPECT_EQ(8, fill(ROOT, self->b, EBUSY));
}

/* Of 80 MiB, all unprivileged users get 40 and each 32. A session takes just over 8. */
TEST_F(unprivileged, leaves_memory_for_other_users_and_for_root)
{
	self->b->load.limits.report_bytes = 8 * MIB;
	ASSERT_EQ(0, load_as(USER_A, self->fd, self->b));
	EXPECT_EQ(32 * MIB, self->b->load.estimate.allowed);
	EXPECT_EQ(2, fill(USER_A, self->b, EDQUOT));
	EXPECT_EQ(1, fill(USER_B, self->b, EDQUOT));
	EXPECT_EQ(5, fill(ROOT, self->b, EDQUOT));
	close(self->fd);
	EXPECT_EQ(1, fill(USER_A, self->b, EDQUOT));
}

TEST_F(unprivileged, cannot_have_large_tables_copied)
{
	COUNT(self->b, CHARS) = SONDE_MAX_CHARS;
	EXPECT_EQ(EDQUOT, try_load(self->b, &self->reason));
}

TEST_HARNESS_MAIN
