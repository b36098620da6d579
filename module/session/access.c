// SPDX-License-Identifier: GPL-2.0
/* Decides whether a caller may open the device or use a session. */
#include <linux/capability.h>
#include <linux/pid_namespace.h>
#include <linux/user_namespace.h>

#include "session/access.h"

kgid_t sonde_group __read_mostly = INVALID_GID;

int sonde_owner_init(struct sonde_owner *owner)
{
	const struct cred *cred = current_cred();
	bool in_group = gid_valid(sonde_group) && in_group_p(sonde_group);

	*owner = (struct sonde_owner){
		.uid = cred->euid,
		/* For a user in the group, lacking it is no event to audit. */
		.admin = in_group ? ns_capable_noaudit(&init_user_ns,
						       CAP_SYS_ADMIN) :
				    capable(CAP_SYS_ADMIN),
		.unpriv = { cred->euid, cred->egid, cred->cap_effective },
	};
	if (owner->admin)
		return 0;
	/* From a container, the user could reach their processes outside it. */
	if (!in_group || task_active_pid_ns(current) != &init_pid_ns ||
	    !sonde_unpriv_matches(&owner->unpriv, cred))
		return -EPERM;
	return 0;
}

/*
 * A session contains what its owner may trace, so the viewer needs the same
 * rights.
 */
bool sonde_owner_may_see(const struct sonde_owner *viewer,
			 const struct sonde_owner *owner)
{
	const struct sonde_unpriv *us = &viewer->unpriv, *them = &owner->unpriv;

	return viewer->admin ||
	       (!owner->admin && uid_eq(us->uid, them->uid) &&
		gid_eq(us->gid, them->gid) &&
		cap_issubset(them->capabilities, us->capabilities));
}

bool sonde_caller_may_use(const struct sonde_owner *owner)
{
	struct sonde_owner caller;

	return !sonde_owner_init(&caller) &&
	       sonde_owner_may_see(&caller, owner);
}
