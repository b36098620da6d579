// SPDX-License-Identifier: GPL-2.0
/*
 * Which timers leave the interrupt for the session's worker.
 *
 * A report does, since its work grows with its rows and with the CPUs. The other
 * timers then take turns with it, so that they still run in the order in which
 * they are due. But one that samples the interrupted code must not be held up.
 */
#include "compiler/ir/passes.h"

/* It goes through the rows of an array, or first has all CPUs' rows merged. */
static bool takes_long(const struct ir_insn *insn)
{
	if (!insn->global || !insn->global->columns)
		return false;
	if (insn->global->flags & SONDE_ARRAY_PERCPU)
		return insn->op != SONDE_OP_ARRAY_ADD;
	return ir_visits_rows(insn) || insn->op == SONDE_OP_ARRAY_CLEAR;
}

static bool is_task_item(int64_t item)
{
	return item == SONDE_CONTEXT_PPID || item == SONDE_CONTEXT_PARENT ||
	       item == SONDE_CONTEXT_UID || item == SONDE_CONTEXT_EUID ||
	       item == SONDE_CONTEXT_GID || item == SONDE_CONTEXT_EGID;
}

/* The worker knows which task was interrupted, but not where. */
static bool needs_interrupt(const struct ir_insn *insn)
{
	switch (insn->op) {
	case SONDE_OP_CONTEXT:
		return insn->n != SONDE_CONTEXT_CPU &&
		       insn->n != SONDE_CONTEXT_CUTS && !is_task_item(insn->n);
	case SONDE_OP_REGISTER:
	case SONDE_OP_USER_REGISTER:
	case SONDE_OP_READ_USER:
	case SONDE_OP_READ_USER_STR:
	case SONDE_OP_COPY_USER:
	case SONDE_OP_KERNEL_STACK:
	case SONDE_OP_USER_STACK:
		return true;
	default:
		return false;
	}
}

static bool names_task(const struct ir_insn *insn)
{
	switch (insn->op) {
	case SONDE_OP_CONTEXT:
		return is_task_item(insn->n);
	case SONDE_OP_TASK:
	case SONDE_OP_PID:
	case SONDE_OP_TID:
	case SONDE_OP_EXECNAME:
	case SONDE_OP_PROCESS_NAME:
	case SONDE_OP_IN_FAMILY:
	case SONDE_OP_IN_CGROUP:
		return true;
	default:
		return false;
	}
}

void ir_order_timers(struct ir_unit *unit)
{
	const bool *reports = ir_find_property(unit, takes_long).functions;
	const bool *stays = ir_find_property(unit, needs_interrupt).functions;
	const bool *samples = ir_find_property(unit, names_task).functions;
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
