/* SPDX-License-Identifier: GPL-2.0 */
/* Gives every kernel the interfaces of the newest. */
#ifndef SONDE_COMPAT_COMPAT_H
#define SONDE_COMPAT_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched/coredump.h>
#include <linux/uprobes.h>
#include <linux/user_namespace.h>
#include <linux/workqueue.h>

#include "sonde_features.h"

#ifdef HAVE_TASK_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

#ifndef HAVE_FILE_USER_PATH
static inline const struct path *file_user_path(const struct file *file)
{
	return &file->f_path;
}
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*function)(struct hrtimer *),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_INODE_GET_MTIME
static inline struct timespec64 inode_get_mtime(const struct inode *inode)
{
	return inode->i_mtime;
}
#endif

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

/* Where an exec lets go of the old program. Each thread's exit may pass too. */
#ifdef HAVE_MM_EXIT_EXEC_RELEASE
#define SONDE_MM_RELEASE "mm_exit_exec_release"
#else
#define SONDE_MM_RELEASE "exec_mm_release"
#endif

/* The last arguments of a uprobe's handlers. */
#ifdef HAVE_UPROBE_COOKIE
#define SONDE_UPROBE_ARGS struct pt_regs *regs, __u64 *cookie
#else
#define SONDE_UPROBE_ARGS struct pt_regs *regs
#endif

/* Under RCU. Whether a process is open to tracing by its own user. */
static inline bool sonde_is_dumpable(struct task_struct *task,
				     struct mm_struct *mm)
{
#ifdef HAVE_TASK_EXEC_STATE
	const struct task_exec_state *state = rcu_dereference(task->exec_state);

	return READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER &&
	       state->user_ns == &init_user_ns;
#else
	return get_dumpable(mm) == SUID_DUMP_USER &&
	       mm->user_ns == &init_user_ns;
#endif
}

/*
 * Whether an entry handler can decline the return probe. If not, any process
 * that comes to a breakpoint there has the top of its stack replaced, no matter
 * whose breakpoint that is.
 */
#ifdef UPROBE_HANDLER_IGNORE
#define SONDE_UPROBE_CAN_DECLINE true
#else
#define SONDE_UPROBE_CAN_DECLINE false
#endif

/* Uprobes became handles, and lost their filter's context, in one release. */
#ifdef HAVE_UPROBE_UNREGISTER_SYNC
#define SONDE_UPROBE_FILTER_ARGS struct mm_struct *mm
#else
#define SONDE_UPROBE_FILTER_ARGS \
	enum uprobe_filter_ctx ctx, struct mm_struct *mm

static inline void uprobe_unregister_sync(void)
{
}
#endif

static inline int sonde_uprobe_register(struct inode *inode, loff_t offset,
					loff_t semaphore,
					struct uprobe_consumer *consumer,
					struct uprobe **handle)
{
#ifdef HAVE_UPROBE_UNREGISTER_SYNC
	*handle = uprobe_register(inode, offset, semaphore, consumer);
	return PTR_ERR_OR_ZERO(*handle);
#else
	return uprobe_register_refctr(inode, offset, semaphore, consumer);
#endif
}

/* Handlers may go on running until uprobe_unregister_sync(). */
static inline void sonde_uprobe_unregister(struct inode *inode, loff_t offset,
					   struct uprobe_consumer *consumer,
					   struct uprobe *handle)
{
#ifdef HAVE_UPROBE_UNREGISTER_SYNC
	uprobe_unregister_nosync(handle, consumer);
#else
	uprobe_unregister(inode, offset, consumer);
#endif
}

/* What register_kretprobe() allocates. */
static inline size_t sonde_kretprobe_bytes(size_t instances, size_t data)
{
	size_t each = sizeof(struct kretprobe_instance) + data;

#ifdef HAVE_KRETPROBE_OBJPOOL
	/* Every possible CPU gets a ring with room for all, and its share. */
	size_t cpus = num_possible_cpus();
	size_t ring = sizeof(struct objpool_slot) +
		      roundup_pow_of_two(instances) * sizeof(void *);

	return cpus * PAGE_ALIGN(ring + DIV_ROUND_UP(instances, cpus) * each);
#else
	return instances * roundup_pow_of_two(each);
#endif
}

/* Spares a variable the clearing that CONFIG_INIT_STACK_ALL_ZERO would do. */
#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#endif
