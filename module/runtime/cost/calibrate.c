// SPDX-License-Identifier: GPL-2.0
/*
 * Measures the operations that hooks are made of: a call, a trap and a lock.
 * Mitigations and hypervisors change each by up to ten times, independently.
 */
#include <linux/kprobes.h>
#include <linux/sched/clock.h>
#include <linux/spinlock.h>

#include "runtime/cost/meter.h"

#define TRIES 8
#define CALLS 64
#define STEP_WORDS 12
/* For a kernel whose kprobes are switched off. */
#define STEPS_PER_TRAP 20

struct sonde_calibration sonde_calibration __read_mostly;

static unsigned long scratch[STEP_WORDS + 1];
static bool trapped;

static void read_clock(void)
{
	scratch[0] = sched_clock();
}

static void step(void)
{
	int i;

#pragma GCC unroll 12
	for (i = 0; i < STEP_WORDS; i++)
		WRITE_ONCE(scratch[i], READ_ONCE(scratch[i + 1]) + 1);
}

static void take_lock(void)
{
	static DEFINE_RAW_SPINLOCK(lock);

	raw_spin_lock(&lock);
	raw_spin_unlock(&lock);
}

/* In picoseconds. The best try is the one that nothing disturbed. */
static u64 __init time_of(void (*function)(void))
{
	u64 best = U64_MAX, start;
	int try, i;

	OPTIMIZER_HIDE_VAR(function);
	for (try = 0; try < TRIES; try++) {
		preempt_disable();
		start = sched_clock();
		for (i = 0; i < CALLS; i++)
			function();
		best = min(best, sched_clock() - start);
		preempt_enable();
	}
	return best * 1000 / CALLS;
}

/*
 * A post-handler keeps the kprobe from being optimized, so each call takes two
 * traps.
 */
static void stepped(struct kprobe *kprobe, struct pt_regs *regs,
		    unsigned long flags)
{
	trapped = true;
}

void __init sonde_calibrate(void)
{
	struct kprobe kprobe = { .addr = (void *)step,
				 .post_handler = stepped };
	u64 step_ps = time_of(step), trap_ps = 0;

	if (!register_kprobe(&kprobe)) {
		trap_ps = time_of(step) / 2;
		unregister_kprobe(&kprobe);
	}
	sonde_calibration.clock_ns = time_of(read_clock) / 1000;
	sonde_calibration.step_ps = step_ps;
	if (IS_ENABLED(CONFIG_LOCKDEP))
		sonde_calibration.lock_ns = time_of(take_lock) / 1000;
	sonde_calibration.trap_ns =
		(trapped ? trap_ps : STEPS_PER_TRAP * step_ps) / 1000;
}
