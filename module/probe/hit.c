// SPDX-License-Identifier: GPL-2.0
/*
 * The slow paths of a hit: nesting, unprivileged sessions, and several probes
 * on one hook.
 */
#include <linux/rcupdate.h>

#include "probe/hit.h"
#include "runtime/cost/ceiling.h"

#define FILTERED_BATCH_NS (100 * NSEC_PER_USEC)
/* To get from one handler to the next. */
#define HANDLER_WORK 200

DEFINE_PER_CPU(int, sonde_busy);

static int busy_for(const struct sonde_run *run)
{
	return (preempt_count() & NMI_MASK) | SONDE_BUSY |
	       (run->unpriv ? SONDE_BUSY_UNPRIV : 0);
}

static void restore_irqs(bool on)
{
	if (on)
		raw_local_irq_enable();
}

/*
 * Whether a real NMI interrupted a handler. A breakpoint also counts as an NMI,
 * but the handler may have caused it.
 */
static bool interrupts_handler(const struct sonde_probe *probe, int busy)
{
	return probe->frame != SONDE_REGS_INSN &&
	       (preempt_count() & NMI_MASK) > (busy & NMI_MASK);
}

static struct sonde_ctx *take_context(struct sonde_probe *probe)
{
	struct sonde_ctx *ctx = raw_cpu_read(*probe->run->contexts);
	int busy = raw_cpu_read(sonde_busy);
	enum sonde_skip cause;

	if (!READ_ONCE(probe->run->running))
		return NULL;
	/* No grace period waits for such a CPU, and it runs no more irq_work. */
	if (!cpu_online(raw_smp_processor_id())) {
		cause = SONDE_SKIP_IDLE;
	} else if (!ctx) {
		cause = SONDE_SKIP_NO_MEMORY;
	} else if (busy && !interrupts_handler(probe, busy)) {
		cause = busy & SONDE_BUSY_UNPRIV ? SONDE_SKIP_UNPRIVILEGED :
						   SONDE_SKIP_REENTRY;
	} else if (busy) {
		ctx = ((struct sonde_cpu_block *)ctx->caller.cpu_block)->nested;
		raw_cpu_write(sonde_busy, SONDE_BUSY_NESTED);
		barrier();
		ctx->outer = busy;
		return ctx;
	} else {
		raw_cpu_write(sonde_busy, busy_for(probe->run));
		if (rcu_is_watching())
			return ctx;
		raw_cpu_write(sonde_busy, 0);
		cause = SONDE_SKIP_IDLE;
	}
	sonde_skip_chain(probe, cause, 1);
	return NULL;
}

struct sonde_ctx *sonde_enter_slow(struct sonde_probe *probe,
				   struct pt_regs *regs, bool irqs_on)
{
	struct sonde_ctx *ctx;

	/* Lockdep has not been told that interrupts are off. */
	if (probe->run->unpriv) {
		restore_irqs(irqs_on);
		if (!sonde_may_fire(probe)) {
			sonde_charge_filtered_unpriv(probe);
			return NULL;
		}
		raw_local_irq_disable();
	}
	ctx = take_context(probe);
	if (!ctx) {
		restore_irqs(irqs_on);
		return NULL;
	}
	barrier();
	ctx->task = current;
	ctx->regs = regs;
	ctx->probe = probe;
	return ctx;
}

void sonde_handle_chain(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	if (ctx->countdown < 0)
		sonde_handle_timed(ctx, probe);
	else
		sonde_run_handler(ctx, probe);
	sonde_handle_in_turn(ctx, probe->next);
}

void sonde_handle_in_turn(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	for (; probe && READ_ONCE(probe->run->running); probe = probe->next) {
		if (unlikely(ctx->uncharged > SONDE_FIRST_WORK) &&
		    !sonde_ceiling_has_room(ctx)) {
			sonde_skip_chain(probe, SONDE_SKIP_WORK, 1);
			return;
		}
		ctx->charged = false;
		sonde_handle(ctx, probe);
		ctx->uncharged += HANDLER_WORK;
		if (!ctx->charged)
			ctx->uncharged += sonde_work_spent(&ctx->caller);
	}
}

void sonde_charge_filtered_timed(struct sonde_probe *probe)
{
	struct sonde_hit hit;

	if (!sonde_borrow_context(&hit, probe->run))
		return;
	sonde_meter_hook(hit.ctx, probe);
	sonde_leave(&hit);
}

bool sonde_may_fire(const struct sonde_probe *probe)
{
	if (probe->taskless)
		return true;
	if (probe->frame == SONDE_REGS_INTERRUPT && current->in_execve)
		return false;
	return sonde_unpriv_owns(probe->run->unpriv, current, current->mm);
}

void sonde_charge_filtered_unpriv(struct sonde_probe *probe)
{
	struct sonde_ctx *ctx = raw_cpu_read(*probe->run->contexts);
	struct sonde_hit hit;

	if (!ctx ||
	    data_race(ctx->filtered_ns += probe->hook_ns) < FILTERED_BATCH_NS ||
	    !sonde_borrow_context(&hit, probe->run))
		return;
	sonde_meter_filtered(hit.ctx);
	sonde_leave(&hit);
}

static void become_handler(struct sonde_hit *hit, struct sonde_run *run)
{
	raw_cpu_write(sonde_busy, busy_for(run));
	barrier();
	sonde_trace_irqs_off(hit);
}

bool sonde_borrow_context(struct sonde_hit *hit, struct sonde_run *run)
{
	hit->irqs_on = !raw_irqs_disabled();
	raw_local_irq_disable();
	hit->ctx = raw_cpu_read(*run->contexts);
	if (!hit->ctx || raw_cpu_read(sonde_busy)) {
		restore_irqs(hit->irqs_on);
		return false;
	}
	become_handler(hit, run);
	hit->ctx->caller.work = SONDE_FIRST_WORK;
	return true;
}

void sonde_enter_context(struct sonde_hit *hit, struct sonde_ctx *ctx)
{
	*hit = (struct sonde_hit){ .ctx = ctx, .irqs_on = true };
	raw_local_irq_disable();
	become_handler(hit, ctx->run);
}
