// SPDX-License-Identifier: GPL-2.0
/* Reads the current task's kernel stack. */
#include "arch/arch.h"

static_assert(sizeof(struct pt_regs) == SONDE_REGISTERS * sizeof(long));

void sonde_stack_args(u64 *args, unsigned int count, struct pt_regs *regs)
{
	unsigned int i;

	for (i = SONDE_REGISTER_ARGS; i < count; i++)
		args[i] = regs_get_kernel_argument(regs, i);
}

/* Only the kernel can tell the graph tracer's return addresses from true ones. */
static bool has_graphed_frames(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return current->ret_stack && current->curr_ret_depth >= 0;
#else
	return false;
#endif
}

/* A rule is cached only for an address that @recurs. */
static void start(struct sonde_kernel_walk *walk, unsigned long ip,
		  unsigned long sp, unsigned long bp, bool recurs,
		  enum sonde_code_state code)
{
	walk->regs.cs = __KERNEL_CS;
	walk->regs.ip = ip;
	walk->regs.sp = sp;
	walk->regs.bp = bp;
	walk->rule.word = 0;
	if (unlikely(has_graphed_frames()))
		walk->cached = false;
	walk->ahead = !walk->cached || !recurs ||
		      !sonde_orc_start(&walk->state, &walk->rule, &walk->regs);
	/* Given registers, this already steps over the first frame. */
	if (walk->ahead)
		sonde_frame_start(&walk->state, &walk->regs, code);
}

void sonde_kernel_walk_start(struct sonde_kernel_walk *walk, unsigned long ip,
			     const struct pt_regs *regs, bool full,
			     enum sonde_code_state code)
{
	walk->regs = full ? *regs : (struct pt_regs){};
	start(walk, ip, regs->sp, regs->bp, !full, code);
}

void sonde_kernel_walk_from(struct sonde_kernel_walk *walk,
			    const struct sonde_saved_frame *saved_frame)
{
	walk->regs = (struct pt_regs){};
	start(walk, saved_frame->ip, saved_frame->sp, saved_frame->bp, true,
	      SONDE_CODE_FRAMED);
}

unsigned long sonde_kernel_walk_slowly(struct sonde_kernel_walk *walk)
{
	unsigned long ip;

	if (!walk->ahead && !sonde_frame_leave_interrupted(&walk->state))
		sonde_orc_learn(&walk->state, walk->rule);
	ip = walk->cached ? sonde_orc_arrive(&walk->state, &walk->rule) :
			    unwind_get_return_address(&walk->state);
	/* A walk that has ended stays there. */
	walk->ahead = !ip;
	return ip;
}
