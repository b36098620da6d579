// SPDX-License-Identifier: GPL-2.0
/* Refills the work budget of a handler in a hit or in a thread. */
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>

#include "runtime/cost/budget.h"
#include "runtime/cost/ceiling.h"

/* Enough to merge and print 50,000 histograms from 256 CPUs. */
#define THREAD_WORK (1400 * SONDE_WORK)
/*
 * session/allowlist.c allows 64 end probes, so together they get as much as one
 * of root's.
 */
#define UNPRIV_THREAD_WORK (THREAD_WORK / 64)

/* A hit is granted all of its budget at once. */
static int refill_hit(struct sonde_caller *caller, bool may_pause)
{
	struct sonde_ctx *ctx = sonde_ctx_of(caller);
	bool nmi = sonde_hit_is_nmi(ctx);

	if (!caller->granted) {
		long due = nmi ? SONDE_NMI_WORK : sonde_hit_work(ctx->run),
		     left;

		caller->since = sched_clock();
		left = min(sonde_ceiling_left(ctx), due);
		ctx->starved = left < due;
		sonde_grant(caller, max(left - SONDE_FIRST_WORK, 1L));
		if (caller->work >= 0)
			return 0;
	}
	/*
	 * If other sessions used up the CPU's budget, skip the hit: the script
	 * is not at fault.
	 */
	if (ctx->starved)
		return SONDE_END_STARVED;
	if (caller->waited > caller->granted / 8)
		return SONDE_END_BUSY;
	return sonde_fault(caller, SONDE_FAULT_WORK,
			   nmi ? SONDE_BUDGET_NMI : SONDE_BUDGET_HIT);
}

static void settle_hit(struct sonde_caller *caller, long work)
{
	struct sonde_ctx *ctx = sonde_ctx_of(caller);

	sonde_ceiling_charge(ctx, work);
	ctx->charged = true;
}

const struct sonde_budget_ops sonde_hit_budget = {
	.refill = refill_hit,
	.settle = settle_hit,
};

long sonde_thread_work(const struct sonde_run *run)
{
	return run->unpriv ? UNPRIV_THREAD_WORK : THREAD_WORK;
}

int sonde_grant_step(struct sonde_caller *caller)
{
	long most = sonde_thread_work(sonde_ctx_of(caller)->run);

	if (sonde_must_give_up(caller))
		return SONDE_END_CANCELLED;
	if (caller->granted >= most || fatal_signal_pending(current))
		return sonde_fault(caller, SONDE_FAULT_WORK,
				   SONDE_BUDGET_THREAD);
	sonde_grant(caller, SONDE_STEP_WORK - caller->work);
	return 0;
}

/*
 * No other handler of the session runs, so it may sleep even while it holds a
 * store lock.
 */
static int refill_control(struct sonde_caller *caller, bool may_pause)
{
	cond_resched();
	return sonde_grant_step(caller);
}

const struct sonde_budget_ops sonde_control_budget = {
	.refill = refill_control,
};
