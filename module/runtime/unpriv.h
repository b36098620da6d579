/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which processes an unprivileged user may trace.
 *
 * The test is that of ptrace. It is made at each hit, since a process can
 * change its credentials at any time. It is stricter in two ways: it accepts
 * only the initial user namespace, and it excludes a set-id program even if
 * that has made itself dumpable. Security modules are not asked, because a hit
 * cannot call them.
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

	/* A file that has just been replaced may be getting reused. */
	return program ? READ_ONCE(program->f_inode) : NULL;
}

/*
 * Any context. Whether @cred has only the user's ids, and no further
 * capabilities.
 */
bool sonde_unpriv_matches(const struct sonde_unpriv *unpriv,
			  const struct cred *cred);

/*
 * Any context. @mm is the task's and cannot go away, or is NULL.
 *
 * An exec installs the new program's memory before its credentials. A caller
 * that can run in between, as an interrupt can, must also test in_execve. No
 * file is mapped until later.
 */
bool sonde_unpriv_owns(const struct sonde_unpriv *unpriv,
		       struct task_struct *task, struct mm_struct *mm);

/*
 * Process context. Whether process @nr is the user's and, if @mm is given, uses
 * it.
 */
bool sonde_unpriv_owns_process(const struct sonde_unpriv *unpriv, pid_t nr,
			       const struct mm_struct *mm);

#endif
