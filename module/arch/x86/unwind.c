// SPDX-License-Identifier: GPL-2.0
/* Reads the current task's kernel stack. */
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
