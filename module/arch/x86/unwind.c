// SPDX-License-Identifier: GPL-2.0
/* Reads the current task's kernel and user stacks. */
#include <linux/uaccess.h>

#include "arch/x86/arch.h"

static_assert(sizeof(struct pt_regs) == SONDE_REGISTERS * sizeof(long));

void sonde_stack_args(u64 *args, unsigned int count, struct pt_regs *regs)
{
	unsigned int i;

	for (i = SONDE_REGISTER_ARGS; i < count; i++)
		args[i] = regs_get_kernel_argument(regs, i);
}

static void start(struct sonde_kernel_walk *walk, unsigned long ip,
		  unsigned long sp, unsigned long bp)
{
	walk->regs.cs = __KERNEL_CS;
	walk->regs.ip = ip;
	walk->regs.sp = sp;
	walk->regs.bp = bp;
	/* Given registers, this already steps over the first frame. */
	__unwind_start(&walk->state, current, &walk->regs, (unsigned long *)sp);
}

void sonde_kernel_walk_start(struct sonde_kernel_walk *walk, unsigned long ip,
			     const struct pt_regs *regs, bool full)
{
	walk->regs = full ? *regs : (struct pt_regs){};
	start(walk, ip, regs->sp, regs->bp);
}

void sonde_kernel_walk_from(struct sonde_kernel_walk *walk,
			    const struct sonde_anchor *anchor)
{
	walk->regs = (struct pt_regs){};
	start(walk, anchor->ip, anchor->sp, anchor->bp);
}

unsigned long sonde_kernel_walk_step(struct sonde_kernel_walk *walk)
{
	unsigned long ip = unwind_get_return_address(&walk->state);

	if (ip)
		unwind_next_frame(&walk->state);
	return ip;
}

void sonde_user_walk_start(struct sonde_user_walk *walk, struct pt_regs *regs)
{
	walk->ip = regs->ip;
	walk->sp = regs->sp;
	walk->bp = regs->bp;
	walk->compat = sonde_compat_regs(regs);
}

enum sonde_step sonde_user_walk_step(struct sonde_user_walk *walk)
{
	size_t word = walk->compat ? sizeof(u32) : sizeof(u64);
	union {
		u64 wide[2];
		u32 narrow[2];
	} frame;

	if (!walk->bp)
		return SONDE_STEP_END;
	/* Code without frame pointers keeps anything in bp. */
	if (walk->bp < walk->sp || !IS_ALIGNED(walk->bp, word) ||
	    copy_from_user_nofault(&frame, (void __user *)walk->bp, 2 * word))
		return SONDE_STEP_BROKEN;
	walk->sp = walk->bp + 2 * word;
	walk->bp = walk->compat ? frame.narrow[0] : frame.wide[0];
	walk->ip = walk->compat ? frame.narrow[1] : frame.wide[1];
	if (!walk->ip)
		return SONDE_STEP_END;
	return walk->ip < TASK_SIZE_MAX ? SONDE_STEP_MORE : SONDE_STEP_BROKEN;
}
