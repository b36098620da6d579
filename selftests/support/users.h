/* SPDX-License-Identifier: GPL-2.0 */
/* Users for tests that run as root in a guest. None needs an account. */
#ifndef SONDE_TEST_USERS_H
#define SONDE_TEST_USERS_H

#include <grp.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Each one's gid is their uid. USER_* are in GROUP, which may trace. */
enum {
	ROOT = 0,
	USER_A = 2001,
	USER_B,
	USER_C,
	NOT_IN_GROUP,
	GROUP = 3000,
};

static inline bool become_with(uid_t uid, gid_t gid)
{
	const gid_t group = GROUP;

	return !uid || !(setgroups(uid != NOT_IN_GROUP, &group) ||
			 setresgid(gid, gid, gid) || setresuid(uid, uid, uid) ||
			 prctl(PR_SET_DUMPABLE, 1));
}

/* As if the process had been that user's from its start. */
static inline bool become(uid_t uid)
{
	return become_with(uid, uid);
}

#endif
