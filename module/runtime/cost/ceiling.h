/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ceiling is the limit on the work that all sessions together do on one CPU
 * with interrupts off, or for one event. For handlers, unless a function says
 * otherwise.
 *
 * Checking the CPU's total would cost a short handler too much. So only work
 * beyond SONDE_FIRST_WORK is charged: that of a long handler, and that of many
 * short ones in a row, which adds up in ctx->uncharged.
 *
 * The total is reset when interrupts are next enabled. The kernel does not
 * report that moment, so a CPU that has been charged a lot sends itself an
 * interrupt. Its arrival ends the period.
 *
 * One script's loop must not cost the others their hits. So when the CPU's
 * budget is gone, each session still has a reserve that covers a deep stack.
 */
#ifndef SONDE_RUNTIME_COST_CEILING_H
#define SONDE_RUNTIME_COST_CEILING_H

#include "runtime/context.h"

/* For all handlers in one NMI. Perf lowers everybody's rate if NMIs are slow. */
#define SONDE_NMI_WORK (SONDE_WORK / 75)

/*
 * For any other hit. Unprivileged users get half, so that they cannot starve
 * root.
 */
static inline long sonde_hit_work(const struct sonde_run *run)
{
	return run->unpriv ? SONDE_WORK / 2 : SONDE_WORK;
}

bool sonde_hit_is_nmi(const struct sonde_ctx *ctx);
/* The work that other handlers on this CPU have left for the one in @ctx. */
long sonde_ceiling_left(struct sonde_ctx *ctx);
void sonde_ceiling_charge(struct sonde_ctx *ctx, long work);
/* Charge ctx->uncharged, and say whether another handler may start. */
bool sonde_ceiling_has_room(struct sonde_ctx *ctx);

/* Process context, while no handler can run. */
void sonde_ceiling_init(void);
void sonde_ceiling_exit(void);

#endif
