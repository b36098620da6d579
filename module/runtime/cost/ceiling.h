/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ceiling on what all sessions together do on one CPU with interrupts off,
 * or for one event. For handlers, unless a function says otherwise.
 *
 * A hook cannot see what ran before it, and a short handler cannot afford to
 * look. So only work beyond SONDE_FIRST_WORK is charged: that of a long handler,
 * and that of many short ones in a row, which gathers in ctx->uncharged.
 *
 * A stretch lasts until interrupts are next on. Nothing tells us of that, and a
 * clock cannot either, so a CPU that has been charged a lot sends itself an
 * interrupt. When that arrives, the stretch is over.
 *
 * One script's loop must not cost the others their hits. So when the CPU's
 * budget is gone, each session still has a reserve that covers a deep stack.
 */
#ifndef SONDE_RUNTIME_COST_CEILING_H
#define SONDE_RUNTIME_COST_CEILING_H

#include "runtime/context.h"

/* For all handlers in one NMI. Perf lowers everybody's rate if NMIs are slow. */
#define SONDE_NMI_WORK (SONDE_WORK / 75)

/* For any other hit. Members get half, so that they cannot starve root. */
static inline long sonde_hit_work(const struct sonde_run *run)
{
	return run->unpriv ? SONDE_WORK / 2 : SONDE_WORK;
}

bool sonde_hit_is_nmi(const struct sonde_ctx *ctx);
/* What the handler in @ctx may spend, as far as the others are concerned. */
long sonde_ceiling_left(struct sonde_ctx *ctx);
void sonde_ceiling_charge(struct sonde_ctx *ctx, long work);
/* Charge ctx->uncharged, and say whether another handler may start. */
bool sonde_ceiling_has_room(struct sonde_ctx *ctx);

/* Process context, while no handler can run. */
void sonde_ceiling_init(void);
void sonde_ceiling_exit(void);

#endif
