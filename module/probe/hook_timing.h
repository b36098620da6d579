/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Times a sample of the hooks whose cost grows with the number of CPUs that use
 * them. What one takes beyond the meter's model is charged to its probe.
 *
 * A return probe takes an instance from a pool that all CPUs share. Between a
 * uprobe's breakpoint and its handlers, the kernel takes locks and references
 * that a process's threads or all CPUs share. Most uprobes then single-step a
 * copy of the instruction, which takes a second trap.
 */
#ifndef SONDE_PROBE_HOOK_TIMING_H
#define SONDE_PROBE_HOOK_TIMING_H

#include <linux/percpu.h>
#include <linux/sched.h>

#include "runtime/cost/meter.h"

#define SONDE_HOOKS_PER_SAMPLE 64

/* Any context. How many hooks to let pass before the next one that is timed. */
int sonde_hook_stride(void);
/*
 * Any context. A timed part of a hook took @ns, and occurs so many @times in
 * each hit.
 */
void sonde_charge_hook(struct sonde_probe *probe, s64 ns,
		       struct sonde_hook_cost modelled, u32 times);

/* The rest is for uprobes, in process context. */

/* The task whose trap this CPU is timing, if any. */
DECLARE_PER_CPU(struct task_struct *, sonde_timed_task);

/* Traps are timed while anyone holds a reference. */
void sonde_trap_timing_get(void);
void sonde_trap_timing_put(void);

void sonde_time_arrival(struct sonde_probe *probe, struct pt_regs *regs);
void sonde_time_single_step(const struct sonde_probe *probe);

/* Before a probe's handlers. True if sonde_time_single_step() is to follow them. */
static __always_inline bool sonde_trap_arrives(struct sonde_probe *probe,
					       struct pt_regs *regs)
{
	if (likely(raw_cpu_read(sonde_timed_task) != current))
		return false;
	sonde_time_arrival(probe, regs);
	return true;
}

#endif
