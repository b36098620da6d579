/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which processes a member of the group may trace.
 *
 * The test is ptrace's, made at each hit, since a process can change hands at
 * any time. It is stricter in two ways: it keeps to the first user namespace,
 * and it excludes a set-id program even once that has made itself dumpable.
 * Security modules are not asked, because a hit cannot call them.
 */
#ifndef SONDE_RUNTIME_UNPRIV_H
#define SONDE_RUNTIME_UNPRIV_H

#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/mm_types.h>

struct sonde_unpriv {
	kuid_t uid;
	kgid_t gid;
	kernel_cap_t capabilities;
};

/* Under RCU. The file that a process runs, or NULL. */
static inline struct inode *sonde_program_of(struct mm_struct *mm)
{
	struct file *program = rcu_dereference(mm->exe_file);

	/* One that has just been replaced may be on its way to another use. */
	return program ? READ_ONCE(program->f_inode) : NULL;
}

/* Any context. Whether all of its ids are the member's, with no more rights. */
bool sonde_unpriv_matches(const struct sonde_unpriv *unpriv,
			  const struct cred *cred);

/*
 * Any context. @mm is the task's and cannot go away, or is NULL.
 *
 * An exec installs the new program's memory before its credentials. Whoever can
 * come in between, as an interrupt can, must also look at in_execve. No file is
 * mapped until later.
 */
bool sonde_unpriv_owns(const struct sonde_unpriv *unpriv,
		       struct task_struct *task, struct mm_struct *mm);

/* Process context. Process @nr, provided that it runs in @mm if that is given. */
bool sonde_unpriv_owns_process(const struct sonde_unpriv *unpriv, pid_t nr,
			       const struct mm_struct *mm);

#endif
