// SPDX-License-Identifier: GPL-2.0
/* Compile probes, for detect. Backports defeat any test of the version. */
#include <linux/fs.h>
#include <linux/hardirq.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/swap.h>
#include <linux/swapops.h>
#include <linux/trace.h>
#include <linux/uprobes.h>
#include <linux/workqueue.h>

void probe(void *p);

void probe(void *p)
{
#ifdef PROBE_FILE_USER_PATH
	file_user_path(p);
#endif
#ifdef PROBE_HRTIMER_SETUP
	hrtimer_setup(p, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
#endif
#ifdef PROBE_INODE_GET_MTIME
	inode_get_mtime(p);
#endif
#ifdef PROBE_IRQ_STAT_COUNTS
	p = &((irq_cpustat_t *)p)->counts[IRQ_COUNT_NMI];
#endif
#ifdef PROBE_KRETPROBE_OBJPOOL
	objpool_pop(p);
#endif
#ifdef PROBE_MM_EXIT_EXEC_RELEASE
	mm_exit_exec_release(p, p);
#endif
#ifdef PROBE_SWAPOPS_MIGRATION
	is_migration_entry(pte_to_swp_entry(*(pte_t *)p));
#endif
#ifdef PROBE_SYSTEM_DFL_WQ
	queue_work(system_dfl_wq, p);
#endif
#ifdef PROBE_TASK_EXEC_STATE
	p = (void *)&current->exec_state;
#endif
#ifdef PROBE_TRACE_ARRAY_PUTS
	__trace_array_puts(p, 0, p, 0);
#endif
#ifdef PROBE_UPROBE_COOKIE
	((struct uprobe_consumer *)p)->handler(p, p, p);
#endif
#ifdef PROBE_UPROBE_UNREGISTER_SYNC
	uprobe_unregister_sync();
#endif
#ifdef PROBE_VM_FLAGS_SET
	vm_flags_set(p, 0);
#endif
}
