// SPDX-License-Identifier: GPL-2.0
/* Stacks as values: copying and comparing them, and their text. */
#include <linux/nospec.h>

#include "runtime/helpers.h"

#define TEXT_FRAME_WORK 300

int sonde_stack_assign(struct sonde_ctx *ctx, u64 *dst, const u64 *src)
{
	u32 words = sonde_stack_copy(dst, ctx->caller.dst_size, src);

	return sonde_spend(&ctx->caller, SONDE_WORD_WORK * words);
}

/* Compares only the frames, as comparing the stacks' texts would. */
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
		struct sonde_text frame = { ctx, bytes, 0, sizeof(bytes) };

		sonde_text_add(&frame, " ", !!i);
		sonde_text_add_int(&frame, visible_frame(ctx, stack, i),
				   SONDE_HEX);
		if (sonde_text_fit(&text, frame.len) < frame.len ||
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
