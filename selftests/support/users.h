/* SPDX-License-Identifier: GPL-2.0 */
/* Users for tests that run as root in a guest. None needs an account. */
#ifndef PEOPLE_H
#define PEOPLE_H

#include <grp.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Each one's gid is their uid. All but the stranger are in the group. */
enum {
	ROOT = 0,
	MEMBER = 2001,
	COLLEAGUE,
	THIRD_MEMBER,
	STRANGER,
	GROUP = 3000,
};

static inline bool become_with(uid_t uid, gid_t gid)
{
	const gid_t group = GROUP;

	return !uid || !(setgroups(uid != STRANGER, &group) ||
			 setresgid(gid, gid, gid) || setresuid(uid, uid, uid) ||
			 prctl(PR_SET_DUMPABLE, 1));
}

/* As if the process had been that user's from its start. */
static inline bool become(uid_t uid)
{
	return become_with(uid, uid);
}

#endif
