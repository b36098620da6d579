// SPDX-License-Identifier: GPL-2.0
/* Taking a user stack: by each file's unwind table, or else frame pointers. */
#include "arch/arch.h"
#include "runtime/helpers.h"
#include "runtime/mappings/mappings.h"
#include "store/cfi.h"

#define FRAME_WORK 500
#define UNHOOK_WORK 5000

/*
 * A frame without a file means something only in its process, so the stack then
 * records the pid.
 */
bool sonde_stack_push_user(struct sonde_ctx *ctx, struct sonde_stack *stack,
			   u64 frame)
{
	if (!sonde_stack_push(ctx, stack, frame))
		return false;
	if (!SONDE_FRAME_HAS_FILE(frame) && !stack->pid &&
	    !ctx->probe->taskless)
		stack->pid = task_tgid_nr_ns(current, ctx->run->pid_ns);
	return true;
}

/* 0 for an ip outside user space, which could pass for a file's frame. */
static u64 user_frame(struct sonde_ctx *ctx, struct sonde_region *region,
		      unsigned long ip)
{
	return ip < TASK_SIZE_MAX ? sonde_frame_of(ctx, region, ip) : 0;
}

static u64 frame_at(struct sonde_ctx *ctx, struct sonde_user_walk *walk,
		    struct sonde_region *region)
{
	u64 frame = user_frame(ctx, region, walk->ip);

	if (likely(SONDE_FRAME_HAS_FILE(frame) || !current->utask) ||
	    sonde_user_walk_is_exact(walk))
		return frame;
	ctx->caller.work -= UNHOOK_WORK;
	return sonde_user_walk_unhook(walk) ?
		       user_frame(ctx, region, walk->ip) :
		       frame;
}

static enum sonde_step step(struct sonde_ctx *ctx, struct sonde_stack *stack,
			    struct sonde_user_walk *walk, u64 frame)
{
	const struct sonde_cfi *cfi;
	u64 offset;

	if (!ctx->run->limits.unwind_bytes ||
	    !sonde_user_walk_has_rules(walk) || !SONDE_FRAME_HAS_FILE(frame))
		return sonde_user_walk_step(walk, NULL);
	cfi = sonde_files_table(sonde_files_of(ctx->run->mappings),
				SONDE_FRAME_FILE(frame));
	/* Guessing by frame pointers would leave callers out, unnoticed. */
	if (!cfi) {
		stack->flags |= SONDE_STACK_NO_TABLE;
		sonde_count(ctx, SONDE_COUNT_NO_TABLE, 1);
		return SONDE_STEP_BROKEN;
	}
	/* A return address can lie past the end of the function that called. */
	offset = SONDE_FRAME_OFFSET(frame) - !sonde_user_walk_is_exact(walk);
	return sonde_user_walk_step(walk, sonde_cfi_find(cfi, offset));
}

int sonde_user_stack(struct sonde_ctx *ctx, struct sonde_stack *stack)
{
	struct pt_regs *regs = sonde_user_regs();
	enum sonde_step result = SONDE_STEP_MORE;
	struct sonde_region region = {};
	struct sonde_user_walk walk;
	int err = 0;

	*stack = (struct sonde_stack){ .flags = SONDE_STACK_USER };
	/* In an exec, the registers may be of one program and the memory the next's. */
	if (!regs || current->in_execve)
		return 0;
	if (ctx->probe->frame == SONDE_REGS_USER_RETURN)
		sonde_stack_push_user(ctx, stack,
				      sonde_frame_of(ctx, &region,
						     ctx->saved_frame.ip));
	sonde_user_walk_start(&walk, regs);
	while (!err && result == SONDE_STEP_MORE) {
		u64 frame = frame_at(ctx, &walk, &region);

		if (!frame) {
			result = SONDE_STEP_BROKEN;
			break;
		}
		if (!sonde_stack_push_user(ctx, stack, frame)) {
			sonde_count(ctx, SONDE_COUNT_STACK_CUT, 1);
			break;
		}
		result = step(ctx, stack, &walk, frame);
		err = sonde_spend(&ctx->caller, FRAME_WORK);
	}
	if (result == SONDE_STEP_BROKEN)
		sonde_stack_break(ctx, stack);
	return err;
}
