/* SPDX-License-Identifier: GPL-2.0 */
/* How much work each kind of handler gets. For handlers. */
#ifndef SONDE_RUNTIME_COST_BUDGET_H
#define SONDE_RUNTIME_COST_BUDGET_H

#include "runtime/context.h"

/* What a handler in a thread does between two chances for others to run. */
#define SONDE_STEP_WORK (SONDE_WORK / 100)

/* For a hit; for a begin, end or error handler. */
extern const struct sonde_budget_ops sonde_hit_budget, sonde_control_budget;

static inline struct sonde_ctx *sonde_ctx_of(struct sonde_caller *caller)
{
	return container_of(caller, struct sonde_ctx, caller);
}

/* For one handler in a thread. */
long sonde_thread_work(const struct sonde_run *run);
/* Grant a handler in a thread its next step, unless it has to end. */
int sonde_grant_step(struct sonde_caller *caller);

#endif
