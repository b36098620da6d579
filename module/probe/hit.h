/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The path from a hook to its handlers. Any context, NMIs included:
 *
 *	if (!sonde_enter(&hit, probe, regs))
 *		return;
 *	(fill in hit.ctx's arguments)
 *	sonde_fire(&hit);
 */
#ifndef SONDE_PROBE_HIT_H
#define SONDE_PROBE_HIT_H

#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched/signal.h>

#include "runtime/family.h"
#include "arch/arch.h"
#include "runtime/context.h"
#include "runtime/unpriv.h"

/*
 * Not 0 while this CPU runs a handler of any session. It holds the NMI depth at
 * that time, to distinguish a real NMI from a probe on something that the
 * handler calls.
 */
DECLARE_PER_CPU(int, sonde_busy);
#define SONDE_BUSY 1
#define SONDE_BUSY_UNPRIV 2
#define SONDE_BUSY_NESTED NMI_MASK

/* Only such tasks run where RCU is not watching, or on a CPU that is offline. */
#define SONDE_IDLE_OR_PINNED_TASK (PF_IDLE | PF_NO_SETAFFINITY)

/*
 * A hook that uses these copies of @probe and @regs keeps no value of its own
 * across a call, so it need not save registers.
 */
struct sonde_hit {
	struct sonde_ctx *ctx;
	struct sonde_probe *probe;
	struct pt_regs *regs;
	long irqs_on; /* before the hit; a long, to avoid padding */
};

/*
 * The rest of sonde_enter(), for all that is unusual. If it gives NULL, it has
 * accounted for the hit and restored interrupts.
 */
struct sonde_ctx *sonde_enter_slow(struct sonde_probe *probe,
				   struct pt_regs *regs, bool irqs_on);
/*
 * Runs the handlers of a hook whose first one is to be timed, or which has
 * several.
 */
void sonde_handle_chain(struct sonde_ctx *ctx, struct sonde_probe *probe);
/*
 * Runs the handlers from @probe on, and skips the rest if they reach the
 * ceiling.
 */
void sonde_handle_in_turn(struct sonde_ctx *ctx, struct sonde_probe *probe);
void sonde_charge_filtered_timed(struct sonde_probe *probe);
/* Whether an unprivileged user's probe may fire in the current task. */
bool sonde_may_fire(const struct sonde_probe *probe);
/*
 * As sonde_charge_filtered(), but it changes nothing that the unprivileged user
 * can read.
 */
void sonde_charge_filtered_unpriv(struct sonde_probe *probe);

static __always_inline bool sonde_is_denied(const struct sonde_probe *probe)
{
	return unlikely(probe->run->unpriv) && !sonde_may_fire(probe);
}

/*
 * Lockdep's own functions can be probed, so call it only while sonde_busy is
 * set.
 */
static __always_inline void sonde_trace_irqs_off(const struct sonde_hit *hit)
{
	if (!IS_ENABLED(CONFIG_TRACE_IRQFLAGS) || !hit->irqs_on)
		return;
	trace_hardirqs_off();
	if (hit->ctx->countdown <= 0)
		sonde_meter_lockdep(hit->ctx);
}

static __always_inline void sonde_leave(struct sonde_hit *hit)
{
	if (hit->irqs_on)
		trace_hardirqs_on();
	barrier();
	raw_cpu_write(sonde_busy, hit->ctx->outer);
	if (hit->irqs_on)
		raw_local_irq_enable();
}

/* As sonde_enter(), with @hit->irqs_on filled in. */
static __always_inline bool __sonde_enter(struct sonde_hit *hit,
					  struct sonde_probe *probe,
					  struct pt_regs *regs)
{
	struct sonde_run *run = probe->run;
	struct task_struct *task = current;

	raw_local_irq_disable();
	hit->ctx = raw_cpu_read(*run->contexts);
	/* The second test: the CPU is free, and the session is root's and runs. */
	if (likely(hit->ctx &&
		   raw_cpu_read(sonde_busy) < data_race(run->running) &&
		   !in_nmi() && !(task->flags & SONDE_IDLE_OR_PINNED_TASK))) {
		raw_cpu_write(sonde_busy, SONDE_BUSY);
		barrier();
		hit->ctx->task = task;
		hit->ctx->regs = hit->regs = regs;
		hit->ctx->probe = hit->probe = probe;
	} else {
		hit->ctx = sonde_enter_slow(probe, regs, hit->irqs_on);
		if (!hit->ctx)
			return false;
		hit->regs = hit->ctx->regs;
		hit->probe = hit->ctx->probe;
	}
	sonde_trace_irqs_off(hit);
	return true;
}

/* @probe is the first probe of its hook. */
static __always_inline bool sonde_enter(struct sonde_hit *hit,
					struct sonde_probe *probe,
					struct pt_regs *regs)
{
	hit->irqs_on = !raw_irqs_disabled();
	return __sonde_enter(hit, probe, regs);
}

static __always_inline void __sonde_fire(struct sonde_hit *hit,
					 bool may_be_chained)
{
	if (unlikely(--hit->ctx->countdown < 0) ||
	    (may_be_chained && unlikely(hit->probe->next)))
		sonde_handle_chain(hit->ctx, hit->probe);
	else
		sonde_run_code(hit->ctx, hit->probe);
	sonde_leave(hit);
}

/* Runs the handlers of the hook's probes, and calls sonde_leave(). */
static __always_inline void sonde_fire(struct sonde_hit *hit)
{
	__sonde_fire(hit, true);
}

static __always_inline void __sonde_fire_entry(struct sonde_probe *probe,
					       struct pt_regs *regs,
					       bool irqs_on)
{
	struct sonde_hit hit = { .irqs_on = irqs_on };

	if (!__sonde_enter(&hit, probe, regs))
		return;
	if (hit.probe->sole_without_args) {
		__sonde_fire(&hit, false);
		return;
	}
	sonde_function_args(hit.ctx->args, hit.probe->args, hit.regs);
	hit.probe = hit.ctx->probe;
	sonde_fire(&hit);
}

/*
 * A whole hit at a kernel function's entry, whose arguments are in @regs. It is
 * compiled once for interrupts on and once for off, so that neither copy has to
 * save that state.
 */
static __always_inline void sonde_fire_entry(struct sonde_probe *probe,
					     struct pt_regs *regs)
{
	if (raw_irqs_disabled())
		__sonde_fire_entry(probe, regs, false);
	else
		__sonde_fire_entry(probe, regs, true);
}

/*
 * Charges the meter for a hook that fired but had no handler to run. An
 * interrupt or a migration here can at worst charge one sample to the wrong
 * CPU.
 */
static __always_inline void sonde_charge_filtered(struct sonde_probe *probe)
{
	struct sonde_ctx *ctx = raw_cpu_read(*probe->run->contexts);

	if (unlikely(probe->run->unpriv))
		sonde_charge_filtered_unpriv(probe);
	else if (ctx && unlikely(data_race(--ctx->countdown) < 0))
		sonde_charge_filtered_timed(probe);
}

/* Whether a task is of the process, or the family, that a probe is for. */
static inline bool sonde_matches_process(const struct sonde_probe *probe,
					 struct task_struct *task)
{
	long steps = 0;

	return !probe->process || task_tgid(task) == probe->process ||
	       ((probe->desc.flags & SONDE_PROBE_DESCENDANTS) &&
		sonde_descends(probe->run->family, task, probe->process,
			       &steps));
}

/*
 * Takes this CPU's context of @run until sonde_leave(), in order to use its
 * arrays or its meter. False if the CPU has no context, or is in a handler.
 */
bool sonde_borrow_context(struct sonde_hit *hit, struct sonde_run *run);
/* Likewise from process context, in a @ctx that belongs to no CPU. */
void sonde_enter_context(struct sonde_hit *hit, struct sonde_ctx *ctx);

#endif
