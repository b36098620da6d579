// SPDX-License-Identifier: GPL-2.0
/*
 * Calls between a program's functions, and the end of a handler.
 *
 * A function calls another by returning here, and is entered again afterwards.
 * So recursion takes frames from the context and nothing from the kernel stack.
 */
#include <linux/random.h>
#include <linux/sched.h>

#include "runtime/cost/budget.h"
#include "runtime/helpers.h"

static size_t call_bytes(const struct sonde_limits *limits)
{
	return limits->maxnesting * sizeof(struct sonde_call);
}

void sonde_ctx_plan(struct sonde_layout *layout,
		    const struct sonde_limits *limits)
{
	layout->ctx_bytes =
		L1_CACHE_ALIGN(sizeof(struct sonde_ctx) + layout->frame_bytes +
			       layout->token_bytes + layout->line_bytes +
			       call_bytes(limits) + limits->scratch_bytes);
}

void sonde_ctx_init(struct sonde_ctx *ctx, struct sonde_run *run,
		    struct sonde_cpu_block *cpu_block)
{
	ctx->caller.store = &run->store;
	ctx->caller.cpu_block = cpu_block;
	ctx->caller.budget = &sonde_hit_budget;
	ctx->run = run;
	ctx->handled = cpu_block->handled;
	ctx->cpu_ring = &cpu_block->ring;
	ctx->max_actions = run->limits.maxaction;
	ctx->random = get_random_u64();
	ctx->tokens = (void *)ctx->frames + run->layout.frame_bytes;
	ctx->line = (void *)ctx->tokens + run->layout.token_bytes;
	ctx->calls = (void *)ctx->line + run->layout.line_bytes;
	ctx->scratch = (void *)ctx->calls + call_bytes(&run->limits);
}

/*
 * If the worker paused during a call, the rest of the caller runs in a new
 * step, and is charged to that one too.
 */
static int pay_again(struct sonde_ctx *ctx, const struct sonde_call *call)
{
	if (likely(call->pauses == ctx->pauses))
		return 0;
	ctx->prepaid = ctx->run->code[call->function].entry_work;
	return sonde_spend(&ctx->caller, ctx->prepaid);
}

static unsigned int run_calls(struct sonde_ctx *ctx, unsigned int end)
{
	const struct sonde_code *code = ctx->run->code;
	u32 function = ctx->probe->desc.handler;
	u32 depth = 0;

	ctx->frame = ctx->frames;
	for (;;) {
		if (end != SONDE_END_CALL) {
			if (!depth || end >= SONDE_FAULT_ACTIONS)
				return end;
			ctx->result = end;
			end = pay_again(ctx, &ctx->calls[--depth]);
			if (end)
				return end;
			function = ctx->calls[depth].function;
			ctx->resume = ctx->calls[depth].resume;
			ctx->frame -= code[function].frame_bytes;
		} else if (depth == ctx->run->limits.maxnesting) {
			ctx->result = SONDE_FAULT_NESTING;
		} else {
			ctx->calls[depth++] =
				(struct sonde_call){ function, ctx->resume,
						     ctx->pauses };
			ctx->frame += code[function].frame_bytes;
			ctx->resume = 0;
			function = ctx->callee;
		}
		ctx->prepaid = code[function].entry_work;
		end = code[function].enter(ctx, code[function].insns);
	}
}

static noinline void finish_all(struct sonde_ctx *ctx, unsigned int end)
{
	struct sonde_probe *probe = ctx->probe;

	if (end == SONDE_END_CALL)
		end = run_calls(ctx, end);
	/*
	 * Still under the session locks, so that handlers that wait for them
	 * see a fatal fault.
	 */
	if (end >= SONDE_END_BUSY && end <= SONDE_END_CANCELLED)
		local_dec(&ctx->handled[probe->index]);
	if (end == SONDE_END_BUSY)
		sonde_skip(probe, SONDE_SKIP_LOCK, 1);
	if (end == SONDE_END_STARVED)
		sonde_skip(probe, SONDE_SKIP_WORK, 1);
	if (end && end < SONDE_END_BUSY)
		sonde_keep_error(ctx, end);

	/* Write an unfinished line even if that exceeds the budget. */
	if (unlikely(ctx->line_len))
		sonde_line_end(ctx);
	sonde_output_close(ctx);
	ctx->time = 0;
	ctx->token_at = ctx->token_end = 0;
	ctx->cuts = 0;
	ctx->scratch_used = 0;
	if (unlikely(ctx->caller.since))
		sonde_meter_since(ctx, probe, ctx->caller.since);
	sonde_caller_cleanup(&ctx->caller);
}

void sonde_finish(struct sonde_ctx *ctx, unsigned int end)
{
	if (end || ctx->caller.needs_cleanup != SONDE_CLEANUP_RING) {
		finish_all(ctx, end);
		return;
	}
	ctx->caller.needs_cleanup = 0;
	ctx->time = 0;
	sonde_output_close(ctx);
}

void sonde_run_control(struct sonde_probe *probe, struct task_struct *task)
{
	struct sonde_ctx *ctx = probe->run->control;

	ctx->task = task;
	ctx->max_actions =
		(long)probe->run->limits.maxaction * SONDE_CONTROL_ACTIONS;
	ctx->caller.budget = &sonde_control_budget;
	sonde_lock_all(&ctx->caller);
	sonde_run_handler(ctx, probe);
}
