// SPDX-License-Identifier: GPL-2.0
/* Checks whether a task belongs to an unprivileged user. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/user_namespace.h>

#include "compat/compat.h"
#include "runtime/unpriv.h"

bool sonde_unpriv_matches(const struct sonde_unpriv *unpriv,
			  const struct cred *cred)
{
	kuid_t uid = unpriv->uid;
	kgid_t gid = unpriv->gid;

	return uid_eq(cred->uid, uid) && uid_eq(cred->euid, uid) &&
	       uid_eq(cred->suid, uid) && uid_eq(cred->fsuid, uid) &&
	       gid_eq(cred->gid, gid) && gid_eq(cred->egid, gid) &&
	       gid_eq(cred->sgid, gid) && gid_eq(cred->fsgid, gid) &&
	       cred->user_ns == &init_user_ns &&
	       cap_issubset(cred->cap_permitted, unpriv->capabilities);
}

static bool runs_plain_program(struct mm_struct *mm)
{
	struct inode *inode = sonde_program_of(mm);

	return inode && !(READ_ONCE(inode->i_mode) & (S_ISUID | S_ISGID));
}

bool sonde_unpriv_owns(const struct sonde_unpriv *unpriv,
		       struct task_struct *task, struct mm_struct *mm)
{
	const struct cred *cred;
	bool owns;

	if (!mm || (task->flags & PF_KTHREAD))
		return false;
	rcu_read_lock();
	/* An mm's owner can be a child whose fork has just failed. */
	cred = __task_cred(task);
	owns = cred && sonde_unpriv_matches(unpriv, cred);
	/* Pairs with commit_creds(), which clears dumpable first. */
	smp_rmb();
	owns = owns && sonde_is_dumpable(task, mm) && runs_plain_program(mm);
	rcu_read_unlock();
	return owns;
}

bool sonde_unpriv_owns_process(const struct sonde_unpriv *unpriv, pid_t nr,
			       const struct mm_struct *mm)
{
	struct task_struct *leader, *thread;
	bool owns = false, found = false;

	rcu_read_lock();
	leader = pid_task(find_pid_ns(nr, &init_pid_ns), PIDTYPE_TGID);
	if (!leader)
		goto out;
	/* The leader may have exited before the others. */
	for_each_thread(leader, thread) {
		task_lock(thread);
		found = thread->mm;
		owns = (!mm || thread->mm == mm) &&
		       sonde_unpriv_owns(unpriv, thread, thread->mm);
		task_unlock(thread);
		if (found)
			break;
	}
out:
	rcu_read_unlock();
	return owns;
}
