// SPDX-License-Identifier: GPL-2.0
/* Taking a kernel stack, and naming its frames. */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/sched/clock.h>

#include "arch/arch.h"
#include "compat/compat.h"
#include "runtime/helpers.h"

#define KERNEL_FRAME_WORK 400
/*
 * A module's symbols are searched one by one, and some have 50,000. A module may
 * not ask how many another has, so the search is charged by its time, up to this.
 */
#define MODULE_SYMBOL_WORK 400000

/*
 * The tracepoint's iterator function. It is passed by value, to stay in
 * registers.
 */
struct code_range {
	unsigned long start, bytes;
};

/* Leaves out the frames that are on the stack only because of the probe. */
static __always_inline bool push_kernel(struct sonde_ctx *ctx,
					struct sonde_stack *stack,
					struct code_range iterator,
					unsigned long ip)
{
	if (ip - iterator.start < iterator.bytes ||
	    (unlikely(ip >= MODULES_VADDR) && within_module(ip, THIS_MODULE)))
		return true;
	return sonde_stack_push(ctx, stack, ip);
}

/*
 * Unwinds from the saved frame up to @ip, past the code that delivered the
 * event.
 */
static void walk_up_to(struct sonde_ctx *ctx, struct sonde_kernel_walk *walk,
		       unsigned long ip)
{
	unsigned long at;

	sonde_kernel_walk_from(walk, &ctx->saved_frame);
	while ((at = sonde_kernel_walk_step(walk)) && at != ip)
		ctx->caller.work -= KERNEL_FRAME_WORK;
}

/* Push the frames that the walk will not give. False if there is no walk. */
static bool start_kernel_walk(struct sonde_ctx *ctx, struct sonde_stack *stack,
			      struct code_range iterator,
			      struct sonde_kernel_walk *walk)
{
	const struct sonde_probe *probe = ctx->probe;
	enum sonde_code_state code = SONDE_CODE_ANYWHERE;
	unsigned long ip = probe->address;

	switch (probe->frame) {
	case SONDE_REGS_SAVED:
		sonde_kernel_walk_from(walk, &ctx->saved_frame);
		return true;
	case SONDE_REGS_INTERRUPT:
		if (!ctx->regs || user_mode(ctx->regs))
			return false;
		ip = instruction_pointer(ctx->regs);
		if (sonde_regs_are_real(ctx->regs))
			break;
		walk_up_to(ctx, walk, ip);
		return push_kernel(ctx, stack, iterator, ip);
	case SONDE_REGS_ENTRY:
		code = SONDE_CODE_FRAMELESS;
		break;
	case SONDE_REGS_INSN:
		if (probe->frameless)
			code = SONDE_CODE_FRAMELESS;
		break;
	case SONDE_REGS_RETURN:
		code = SONDE_CODE_FRAMED;
		push_kernel(ctx, stack, iterator, ip);
		ip = instruction_pointer(ctx->regs);
		break;
	case SONDE_REGS_NONE:
	case SONDE_REGS_USER:
	case SONDE_REGS_USER_RETURN:
		return false;
	}
	sonde_kernel_walk_start(walk, ip, ctx->regs,
				probe->frame != SONDE_REGS_ENTRY, code);
	return push_kernel(ctx, stack, iterator, ip);
}

int sonde_kernel_stack(struct sonde_ctx *ctx, struct sonde_stack *stack)
{
	struct code_range iterator = { ctx->probe->iterator,
				       ctx->probe->iterator_bytes };
	struct sonde_kernel_walk walk __uninitialized;
	unsigned long ip;

	*stack = (struct sonde_stack){};
	walk.cached = ctx->probe->run->fast_unwind;
	if (!start_kernel_walk(ctx, stack, iterator, &walk))
		return 0;
	while ((ip = sonde_kernel_walk_step(&walk))) {
		ctx->caller.work -= KERNEL_FRAME_WORK;
		if (!push_kernel(ctx, stack, iterator, ip))
			break;
	}
	if (!ip && sonde_kernel_walk_failed(&walk))
		sonde_stack_break(ctx, stack);
	return sonde_spend(&ctx->caller, KERNEL_FRAME_WORK);
}

int sonde_kernel_symbol(struct sonde_ctx *ctx, u64 *dst, u64 address, u64 style)
{
	struct sonde_text text = sonde_text_open(ctx, dst);
	/* "name+0x1/0x20 [module]", without the last part, or "0x1". */
	char name[KSYM_SYMBOL_LEN];
	u64 start = sched_clock();
	u32 len = sprint_symbol(name, address);
	const char *offset = strchr(name, '+'), *module = strchr(name, '[');

	if (address >= MODULES_VADDR && address < MODULES_END)
		ctx->caller.work -=
			min_t(u64, sched_clock() - start, MODULE_SYMBOL_WORK);
	if (!offset) {
		if (style != SONDE_SYMBOL_MODULE)
			sonde_text_add_int(&text, address, SONDE_HEX);
	} else if (style == SONDE_SYMBOL_NAME) {
		sonde_text_add(&text, name, offset - name);
	} else if (style == SONDE_SYMBOL_FULL) {
		sonde_text_add(&text, name, len);
		if (!module)
			sonde_text_add(&text, " [kernel]", strlen(" [kernel]"));
	} else if (module) {
		sonde_text_add(&text, module + 1, strcspn(module + 1, " ]"));
	} else {
		sonde_text_add(&text, "kernel", strlen("kernel"));
	}
	return sonde_text_close(ctx, &text);
}
