// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks executable mappings for a session: kprobes for changes, and a scan for
 * existing ones.
 */
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "probe/track/track.h"
#include "probe/hit.h"
#include "probe/kernel/kprobe_util.h"
#include "runtime/mappings/mappings.h"

/* A process can have so many mappings that following them is an overload. */
static void charge(struct sonde_run *run, u64 start)
{
	struct sonde_hit hit;

	if (!sonde_borrow_context(&hit, run))
		return;
	sonde_meter_since(hit.ctx, NULL, start);
	sonde_leave(&hit);
}

static bool follows_current(const struct sonde_run *run)
{
	return !run->unpriv ||
	       sonde_unpriv_owns(run->unpriv, current, current->mm);
}

static int mapped(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)regs_get_kernel_argument(regs, 0);
	struct sonde_run *run = sonde_kprobe_data(kprobe);
	u64 start;

	if (!(vma->vm_flags & VM_EXEC) || !follows_current(run))
		return 0;
	start = sched_clock();
	/* If it is a copy of a file's text, keep the file's mapping. */
	if (!sonde_is_text_copy(vma))
		sonde_mappings_add(run->mappings, vma, true);
	charge(run, start);
	return 0;
}

static int forked(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct task_struct *child = (void *)regs_get_kernel_argument(regs, 0);
	struct sonde_run *run = sonde_kprobe_data(kprobe);
	u64 start;

	if (!child->mm || !current->mm || child->mm == current->mm ||
	    !follows_current(run))
		return 0;
	start = sched_clock();
	sonde_mappings_fork(run->mappings, current->mm, child->mm);
	charge(run, start);
	return 0;
}

static int ended(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct sonde_run *run = sonde_kprobe_data(kprobe);
	u64 start = sched_clock();

	sonde_mappings_exit(run->mappings,
			    (void *)regs_get_kernel_argument(regs, 0));
	charge(run, start);
	return 0;
}

/*
 * exit_mmap() is hooked first, so that no address space is added and never
 * removed.
 */
static const struct sonde_kprobe_spec kprobes[] = {
	{ "exit_mmap", ended },
	{ "wake_up_new_task", forked },
	{ "perf_event_mmap", mapped },
	{},
};

/* The address space of the first process from @nr on, which is updated. */
static struct mm_struct *next_mm(int *nr)
{
	struct task_struct *leader, *thread;
	struct mm_struct *mm = NULL;
	struct pid *pid;

	rcu_read_lock();
	pid = find_ge_pid(*nr, &init_pid_ns);
	*nr = pid ? pid_nr(pid) + 1 : 0;
	leader = pid_task(pid, PIDTYPE_TGID);
	if (leader) {
		/* The leader may have exited before the others. */
		for_each_thread(leader, thread) {
			mm = get_task_mm(thread);
			if (mm)
				break;
		}
	}
	rcu_read_unlock();
	return mm;
}

struct scan {
	const struct sonde_unpriv *unpriv;
	struct sonde_mappings *mappings; /* or NULL, only to count */
	const atomic_t *requests; /* with @mappings */
	u64 count;
};

static bool follows(const struct scan *scan, int nr, const struct mm_struct *mm)
{
	return !scan->unpriv || sonde_unpriv_owns_process(scan->unpriv, nr, mm);
}

static int scan_mm(struct scan *scan, int nr, struct mm_struct *mm)
{
	struct vm_area_struct *vma;
	VMA_ITERATOR(iterator, mm, 0);
	int err = 0;

	if (!follows(scan, nr, mm))
		return 0;
	if (mmap_read_lock_killable(mm))
		return -EINTR;
	/* It may have been in an exec, and have other credentials by now. */
	if (!follows(scan, nr, mm))
		goto out;
	for_each_vma(iterator, vma) {
		if (!(vma->vm_flags & VM_EXEC) || !vma->vm_file)
			continue;
		scan->count++;
		if (!scan->mappings)
			continue;
		/* Each addition looks at all that the process has so far. */
		if (fatal_signal_pending(current) ||
		    atomic_read(scan->requests)) {
			err = -EINTR;
			break;
		}
		sonde_mappings_add(scan->mappings, vma, false);
		cond_resched();
	}
out:
	mmap_read_unlock(mm);
	if (!err && scan->mappings && follows(scan, nr, mm))
		err = sonde_add_text_copies(scan->mappings, mm);
	return err;
}

static int scan_all(struct scan *scan)
{
	int nr = 1, err = 0;

	while (nr && !err) {
		struct mm_struct *mm = next_mm(&nr);

		if (mm) {
			err = scan_mm(scan, nr - 1, mm);
			mmput(mm);
		}
		cond_resched();
	}
	return err;
}

int sonde_count_mappings(const struct sonde_unpriv *unpriv, u64 *count)
{
	struct scan scan = { .unpriv = unpriv };
	int err = scan_all(&scan);

	*count = scan.count;
	return err;
}

int sonde_track_mappings_start(struct sonde_probes *set)
{
	struct scan scan = { set->run->unpriv, set->run->mappings,
			     &set->run->store.requests };

	set->mm_kprobes = kzalloc(sizeof(*set->mm_kprobes), GFP_KERNEL);
	if (!set->mm_kprobes)
		return -ENOMEM;
	return sonde_kprobe_set_register(set->mm_kprobes, kprobes, set->run, set->reason) ?:
		       scan_all(&scan);
}

void sonde_track_mappings_stop(struct sonde_probes *set)
{
	if (set->mm_kprobes)
		sonde_kprobe_set_unregister(set->mm_kprobes);
	kfree(set->mm_kprobes);
	set->mm_kprobes = NULL;
}
