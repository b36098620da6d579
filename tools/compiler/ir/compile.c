// SPDX-License-Identifier: GPL-2.0
/* Runs the passes in order, and holds the smallest of them. */
#include <sys/param.h>

#include "compiler/ir/passes.h"

void ir_spend(struct ir_unit *unit, uint64_t steps)
{
	unit->steps += steps;
	if (unit->steps > IR_MAX_STEPS)
		fail(unit->failure, NOWHERE, "split it into several scripts",
		     "the script takes more than %d steps to analyse",
		     IR_MAX_STEPS);
}

/* Depth-first search. Each callee is stored before *@next when it is done. */
static void visit_callees(struct ir_function *function,
			  struct ir_function ***next)
{
	if (function->reached)
		return;
	function->reached = true;
	ir_for_each_insn(insn, function) {
		if (insn->op == SONDE_OP_CALL)
			visit_callees(insn->callee, next);
		if (ir_writes_global(insn))
			insn->global->written = true;
	}
	if (function->role == IR_CALLED)
		*--*next = function;
}

/*
 * Keeps the functions that a probe can reach, and numbers them. Except in
 * recursion a caller comes before its callees, so most analyses need only one
 * pass.
 */
static void prune(struct ir_unit *unit)
{
	size_t count = unit->functions.count, kept = 0;
	struct ir_function **all = unit->functions.items;
	struct ir_function **end =
		arena_array(unit->arena, struct ir_function *, count) + count;
	struct ir_function **called = end;

	for (size_t i = 0; i < count; i++)
		all[i]->reached = false;
	vec_for_each(probe, &unit->probes)
		visit_callees(probe->handler, &called);
	for (size_t i = 0; i < count; i++)
		if (all[i]->reached && all[i]->role != IR_CALLED)
			all[kept++] = all[i];
	while (called < end)
		all[kept++] = *called++;
	unit->functions.count = kept;
	for (size_t i = 0; i < kept; i++)
		all[i]->id = i;
}

static void optimize(struct ir_unit *unit)
{
	vec_for_each(function, &unit->functions)
		ir_optimize(unit, *function);
	prune(unit);
}

/* Tells each probe how many of its arguments the handler reads. */
static void count_arguments(struct ir_unit *unit)
{
	unsigned int *counts =
		arena_array(unit->arena, unsigned int, unit->functions.count);
	bool again = true;

	while (again) {
		again = false;
		for (size_t i = unit->functions.count; i--;) {
			ir_spend(unit, unit->functions.items[i]->insns.count);
			ir_for_each_insn(insn, unit->functions.items[i]) {
				unsigned int count = 0;

				if (insn->op == SONDE_OP_CALL)
					count = counts[insn->callee->id];
				if (insn->op == SONDE_OP_ARG &&
				    insn->n != SONDE_ARG_RESULT)
					count = insn->n + 1;
				again |= count > counts[i];
				counts[i] = MAX(counts[i], count);
			}
		}
	}
	vec_for_each(probe, &unit->probes)
		probe->desc.args = counts[probe->handler->id];
}

static void select_global_op(struct ir_builder *b, struct ir_insn *insn)
{
	if (insn->op == SONDE_OP_ARRAY_GET) {
		insn->op = SONDE_OP_GLOBAL_GET;
	} else if (insn->op == SONDE_OP_ARRAY_SET) {
		insn->op = SONDE_OP_GLOBAL_SET;
	} else {
		insn->op = SONDE_OP_GLOBAL_ADD;
		ir_result(b, insn, IR_LONG);
	}
}

/* Picks the opcodes that depend on how things ended up being stored. */
static void select_ops(struct ir_unit *unit, struct ir_function *function)
{
	struct ir_builder b = { .unit = unit, .function = function };
	static const uint8_t moves[] = {
		[SONDE_INT] = SONDE_OP_MOVE,
		[SONDE_STRING] = SONDE_OP_STR_COPY,
		[SONDE_STACK] = SONDE_OP_STACK_COPY,
	};

	ir_for_each_insn(insn, function) {
		if (insn->op == SONDE_OP_MOVE)
			insn->op = moves[ir_storage_type(unit, insn->dst->kind,
							 insn->dst->shape)
						 .kind];
		else if (insn->global && ir_is_plain_global(insn->global))
			select_global_op(&b, insn);
	}
}

struct program *ir_compile(struct ir_unit *unit)
{
	struct program *program = arena_new(unit->arena, struct program);

	program->uses_target_filter = unit->uses_target_filter;
	prune(unit);
	optimize(unit);
	vec_for_each(function, &unit->functions)
		ir_read_prefixes(*function);
	ir_infer_shapes(unit);
	vec_for_each(function, &unit->functions) {
		ir_rewrite(unit, *function, ir_expand_strings);
		ir_route_output(unit, *function);
	}
	optimize(unit);

	ir_choose_storage(unit);
	ir_count_keys(unit);
	ir_number_walks(unit);
	ir_order_timers(unit);
	ir_place_locks(unit, program);
	ir_plan_rows(unit, program);
	ir_merge_charges(unit);
	count_arguments(unit);

	vec_for_each(function, &unit->functions) {
		ir_for_each_insn(insn, *function)
			program->uses |= ir_uses(insn);
		select_ops(unit, *function);
		ir_assign_slots(unit, *function);
	}
	ir_emit(unit, program);
	return program;
}
