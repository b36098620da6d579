// SPDX-License-Identifier: GPL-2.0
/*
 * Measures how long interrupts stay off on the CPU that loads it. The parameter
 * "longest" is the longest gap, in nanoseconds, between two ticks of a fast timer.
 * Write 0 to it to start again.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>

#include "compat/compat.h"

static unsigned long period = 200 * NSEC_PER_USEC;
module_param(period, ulong, 0400);
static unsigned long longest;
module_param(longest, ulong, 0600);

static struct hrtimer timer;
static u64 last;

static enum hrtimer_restart tick(struct hrtimer *unused)
{
	u64 now = ktime_get_ns();

	if (last && now - last > READ_ONCE(longest))
		WRITE_ONCE(longest, now - last);
	last = now;
	hrtimer_forward_now(&timer, period);
	return HRTIMER_RESTART;
}

static int __init stall_init(void)
{
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, period, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void __exit stall_exit(void)
{
	hrtimer_cancel(&timer);
}

module_init(stall_init);
module_exit(stall_exit);

MODULE_DESCRIPTION("Measures the time with interrupts off, for sonde's tests");
MODULE_LICENSE("GPL");
