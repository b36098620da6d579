// SPDX-License-Identifier: GPL-2.0
/* Taking a kernel stack, and turning any stack into text and back. */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/nospec.h>

#include "arch/x86/arch.h"
#include "runtime/helpers.h"
#include "runtime/mappings.h"

#define KERNEL_FRAME_WORK 400
#define TEXT_FRAME_WORK 300
/* A module's symbols are searched one by one, and some have 50,000. */
#define MODULE_SYMBOL_WORK 400000

#define HEX SONDE_FORMAT('x', SONDE_FORMAT_ALT, 0, 0)

/* Whatever is there only because of the probe is left out. */
static bool push_kernel(struct sonde_ctx *ctx, struct sonde_stack *stack,
			unsigned long ip)
{
	if (within_module(ip, THIS_MODULE) ||
	    ip - ctx->probe->glue < ctx->probe->glue_bytes)
		return true;
	return sonde_stack_push(ctx, stack, ip);
}

/* From the anchor, past the frames of whatever delivered the event. */
static void walk_up_to(struct sonde_ctx *ctx, struct sonde_kernel_walk *walk,
		       unsigned long ip)
{
	unsigned long at;

	sonde_kernel_walk_from(walk, &ctx->anchor);
	while ((at = sonde_kernel_walk_step(walk)) && at != ip)
		ctx->caller.work -= KERNEL_FRAME_WORK;
}

/* Push the frames that the walk will not give. False if there is no walk. */
static bool start_kernel_walk(struct sonde_ctx *ctx, struct sonde_stack *stack,
			      struct sonde_kernel_walk *walk)
{
	const struct sonde_probe *probe = ctx->probe;
	unsigned long ip = probe->address;

	switch (probe->frame) {
	case SONDE_FRAME_ANCHOR:
		sonde_kernel_walk_from(walk, &ctx->anchor);
		return true;
	case SONDE_FRAME_INTERRUPT:
		if (!ctx->regs || user_mode(ctx->regs))
			return false;
		ip = instruction_pointer(ctx->regs);
		if (sonde_regs_are_real(ctx->regs))
			break;
		walk_up_to(ctx, walk, ip);
		return push_kernel(ctx, stack, ip);
	case SONDE_FRAME_RETURN:
		push_kernel(ctx, stack, ip);
		ip = instruction_pointer(ctx->regs);
		break;
	case SONDE_FRAME_NONE:
	case SONDE_FRAME_USER:
	case SONDE_FRAME_USER_RETURN:
		return false;
	}
	sonde_kernel_walk_start(walk, ip, ctx->regs,
				probe->frame != SONDE_FRAME_ENTRY);
	return push_kernel(ctx, stack, ip);
}

int sonde_kernel_stack(struct sonde_ctx *ctx, struct sonde_stack *stack)
{
	struct sonde_kernel_walk walk;
	unsigned long ip;

	*stack = (struct sonde_stack){};
	if (!start_kernel_walk(ctx, stack, &walk))
		return 0;
	while ((ip = sonde_kernel_walk_step(&walk))) {
		ctx->caller.work -= KERNEL_FRAME_WORK;
		if (!push_kernel(ctx, stack, ip))
			break;
	}
	if (!ip && sonde_kernel_walk_failed(&walk))
		sonde_stack_break(ctx, stack);
	return sonde_spend(&ctx->caller, KERNEL_FRAME_WORK);
}

int sonde_stack_assign(struct sonde_ctx *ctx, u64 *dst, const u64 *src)
{
	u32 words = sonde_stack_copy(dst, ctx->caller.room, src);

	return sonde_spend(&ctx->caller, SONDE_WORD_WORK * words);
}

/* As their texts would compare: by the frames alone. */
int sonde_stack_equal(struct sonde_ctx *ctx, u64 *result, const u64 *a,
		      const u64 *b)
{
	u32 words = sonde_stack_words(a);

	*result = words == sonde_stack_words(b) &&
		  sonde_words_equal(a + 1, b + 1, words - 1);
	return sonde_spend(&ctx->caller, SONDE_WORD_WORK * words);
}

/* A script sees a user frame as an address, if it has one in this process. */
static u64 visible_frame(struct sonde_ctx *ctx, const struct sonde_stack *stack,
			 u32 index)
{
	u64 frame = stack->frames[index];

	return stack->flags & SONDE_STACK_USER ? sonde_address_of(ctx, frame) :
						 frame;
}

int sonde_stack_frame(struct sonde_ctx *ctx, u64 *result,
		      const struct sonde_stack *stack, u64 index)
{
	*result = 0;
	if (index < stack->depth)
		*result = visible_frame(
			ctx, stack, array_index_nospec(index, stack->depth));
	return sonde_spend(&ctx->caller, 0);
}

int sonde_stack_text(struct sonde_ctx *ctx, u64 *dst,
		     const struct sonde_stack *stack)
{
	struct sonde_text text = sonde_text_new(ctx, dst);
	u32 i;

	for (i = 0; i < stack->depth; i++) {
		char bytes[sizeof(" 0x") + 16];
		struct sonde_text frame = { bytes, 0, sizeof(bytes) };

		sonde_text_add(&frame, " ", !!i);
		sonde_text_add_int(&frame, visible_frame(ctx, stack, i), HEX);
		if (frame.len > text.limit - text.len ||
		    sonde_spend(&ctx->caller, TEXT_FRAME_WORK))
			break;
		sonde_text_add(&text, bytes, frame.len);
	}
	return sonde_text_close(ctx, &text);
}

int sonde_stack_parse(struct sonde_ctx *ctx, struct sonde_stack *stack,
		      const u64 *str, u64 user)
{
	const char *at = (const char *)str, *before;
	struct sonde_region region = {};
	int err = sonde_spend(&ctx->caller,
			      2 * SONDE_BYTE_WORK * sonde_str_len(str));

	*stack = (struct sonde_stack){ .flags = user ? SONDE_STACK_USER : 0 };
	while (!err) {
		u64 frame;

		before = at;
		frame = sonde_parse_int(&at, 16);
		if (at == before)
			break;
		if (user ? !sonde_stack_push_user(ctx, stack,
						  sonde_frame_of(ctx, &region,
								 frame)) :
			   !sonde_stack_push(ctx, stack, frame))
			break;
		err = sonde_spend(&ctx->caller, 0);
	}
	return err;
}

int sonde_user_frame(struct sonde_ctx *ctx, u64 *result, u64 address)
{
	struct sonde_region region = {};

	*result = sonde_frame_of(ctx, &region, address);
	return sonde_spend(&ctx->caller, 0);
}

int sonde_kernel_symbol(struct sonde_ctx *ctx, u64 *dst, u64 address, u64 style)
{
	struct sonde_text text = sonde_text_open(ctx, dst);
	/* "name+0x1/0x20 [module]", without the last part, or "0x1". */
	char name[KSYM_SYMBOL_LEN];
	u32 len = sprint_symbol(name, address);
	const char *offset = strchr(name, '+'), *module = strchr(name, '[');

	if (address >= MODULES_VADDR && address < MODULES_END)
		ctx->caller.work -= MODULE_SYMBOL_WORK;
	if (!offset) {
		if (style != SONDE_SYMBOL_MODULE)
			sonde_text_add_int(&text, address, HEX);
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
