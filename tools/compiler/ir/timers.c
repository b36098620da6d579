// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the timers that run in the session's worker thread, not in the
 * interrupt.
 *
 * A timer that prints a report does, since its work grows with the rows and the
 * CPUs. The other timers are then ordered with it, so that all still run in the
 * order in which they are due. But one that samples the interrupted code must
 * not be delayed.
 */
#include "compiler/ir/passes.h"

/* It iterates over an array, or needs all CPUs' rows merged first. */
static bool takes_long(const struct ir_insn *insn)
{
	if (!insn->global || !insn->global->columns)
		return false;
	if (insn->global->flags & SONDE_ARRAY_PERCPU)
		return !ir_has_effect(insn, SONDE_EFFECT_ADDS);
	return ir_has_effect(insn, SONDE_EFFECT_WHOLE);
}

/* The worker knows which task was interrupted, but not where. */
static bool needs_interrupt(const struct ir_insn *insn)
{
	return ir_uses(insn) & SONDE_USES_INTERRUPTED;
}

static bool uses_task(const struct ir_insn *insn)
{
	return ir_uses(insn) & SONDE_USES_TASK;
}

void ir_order_timers(struct ir_unit *unit)
{
	const bool *reports = ir_find_property(unit, takes_long).functions;
	const bool *stays = ir_find_property(unit, needs_interrupt).functions;
	const bool *samples = ir_find_property(unit, uses_task).functions;
	bool threads = false;

	vec_for_each(at, &unit->functions) {
		struct ir_function *handler = *at;

		if (handler->role != IR_TIMER || stays[handler->id])
			continue;
		if (reports[handler->id])
			handler->timer_flags = SONDE_PROBE_ORDERED |
					       SONDE_PROBE_THREADED;
		else if (!samples[handler->id])
			handler->timer_flags = SONDE_PROBE_ORDERED;
		threads |= reports[handler->id];
	}
	vec_for_each(handler, &unit->functions)
		if (!threads)
			(*handler)->timer_flags = 0;
	vec_for_each(probe, &unit->probes)
		probe->desc.flags |= probe->handler->timer_flags;
}
