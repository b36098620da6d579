// SPDX-License-Identifier: GPL-2.0
/* Chooses how each global is stored, and numbers the loops over arrays. */
#include <sys/param.h>

#include "compiler/ir/passes.h"

bool ir_is_plain_global(const struct ir_global *global)
{
	return !global->columns && global->value.kind == IR_INT &&
	       !global->whole && !(global->flags & SONDE_ARRAY_PERCPU);
}

static uint32_t stats_needed(const struct ir_insn *insn)
{
	static const uint32_t needs[] = {
		[SONDE_FIELD_SUM] = SONDE_STAT_SUM,
		[SONDE_FIELD_MIN] = SONDE_STAT_MIN,
		[SONDE_FIELD_MAX] = SONDE_STAT_MAX,
		[SONDE_FIELD_AVG] = SONDE_STAT_SUM,
		[SONDE_FIELD_VARIANCE] = SONDE_STAT_SUM | SONDE_STAT_SQUARES,
	};

	switch (insn->op) {
	case SONDE_OP_STAT_GET:
		return needs[insn->n];
	case SONDE_OP_WALK_START:
		return insn->n & SONDE_SORT_VALUE(0) ? needs[insn->n & 0xff] :
						       0;
	case SONDE_OP_STAT_BUCKET:
	case SONDE_OP_STAT_EMIT:
		return insn->global->histogram.step ? SONDE_STAT_LINEAR :
						      SONDE_STAT_LOG;
	default:
		return 0;
	}
}

/*
 * Hot code may run on every hit of a probe other than a timer. A branch that
 * walks an array is a report, and so is taken to be rare.
 */
struct hot_code {
	struct ir_unit *unit;
	struct ir_property walks;
	bool *visited; /* by function */
	bool *added_to; /* by global */
	bool *otherwise_used;
};

static void visit_hot_code(struct hot_code *hot, struct ir_function *function)
{
	bool *walks, *before, *after;

	if (hot->visited[function->id])
		return;
	hot->visited[function->id] = true;
	walks = ir_mark(hot->unit, function, hot->walks);
	before = ir_spread(hot->unit, function, walks, IR_ALWAYS_BEFORE);
	after = ir_spread(hot->unit, function, walks, IR_ALWAYS_AFTER);
	for (size_t i = 0; i < function->insns.count; i++) {
		const struct ir_insn *insn = function->insns.items[i];

		if (insn->op == SONDE_OP_CALL && !before[i])
			visit_hot_code(hot, insn->callee);
		else if (ir_has_effect(insn, SONDE_EFFECT_ADDS))
			hot->added_to[insn->global->id] = true;
		else if (insn->global && !before[i] && !after[i])
			hot->otherwise_used[insn->global->id] = true;
	}
}

static bool suits_percpu(const struct hot_code *hot,
			 const struct ir_global *global)
{
	if (global->independent || global->flags & SONDE_ARRAY_WRAP)
		return false;
	if (global->value.kind == IR_STAT)
		return true;
	return hot->added_to[global->id] && !hot->otherwise_used[global->id] &&
	       !global->initial;
}

uint64_t ir_stored_bytes(const struct ir_unit *unit,
			 const struct ir_global *global)
{
	uint32_t stats = global->stats;
	uint64_t words = 1;

	if (global->value.kind != IR_STAT)
		return ir_value_bytes(unit, global->value.kind,
				      global->value.shape);
	words += __builtin_popcount(
		stats & (SONDE_STAT_SUM | SONDE_STAT_MIN | SONDE_STAT_MAX));
	if (stats & SONDE_STAT_SQUARES)
		words += 2;
	if (stats & (SONDE_STAT_LOG | SONDE_STAT_LINEAR))
		words += global->histogram.buckets;
	return words * sizeof(__u64);
}

uint64_t ir_row_bytes(const struct ir_unit *unit,
		      const struct ir_global *global)
{
	uint64_t bytes = ir_stored_bytes(unit, global);

	for (unsigned int i = 0; i < global->columns; i++)
		bytes += ir_value_bytes(unit, global->keys[i].kind,
					global->keys[i].shape);
	return bytes;
}

static void record_access(const struct ir_insn *insn)
{
	struct ir_global *global = insn->global;

	global->used = true;
	global->whole |= ir_has_effect(insn, SONDE_EFFECT_WHOLE);
	global->stats |= stats_needed(insn);
}

void ir_choose_storage(struct ir_unit *unit)
{
	struct arena *arena = unit->arena;
	struct hot_code hot = {
		.unit = unit,
		.walks = ir_find_property(unit, ir_scans),
		.visited = arena_array(arena, bool, unit->functions.count),
		.added_to = arena_array(arena, bool, unit->globals.count),
		.otherwise_used = arena_array(arena, bool, unit->globals.count),
	};

	vec_for_each(function, &unit->functions) {
		if ((*function)->role == IR_HOT)
			visit_hot_code(&hot, *function);
		ir_for_each_insn(insn, *function)
			if (insn->global)
				record_access(insn);
	}
	vec_for_each(global, &unit->globals)
		if (suits_percpu(&hot, *global))
			(*global)->flags |= SONDE_ARRAY_PERCPU;
}

static unsigned int walks_around(const struct ir_loop *loop,
				 const struct ir_global *global)
{
	unsigned int count = 0;

	for (; loop; loop = loop->outer)
		count += loop->walked == global;
	return count;
}

struct step {
	const struct ir_function *function;
	const struct ir_insn *insn;
};

/* The walks over one global, and the calls that are made inside them. */
struct walks {
	VEC(struct step) starts;
	VEC(struct step) calls;
};

/* How many walks over @global can be active when a function starts. */
struct outer {
	const struct ir_global *global;
	unsigned int count;
};

static unsigned int outer_walks(const struct outer *outer,
				const struct ir_function *function,
				const struct ir_global *global)
{
	return outer[function->id].global == global ?
		       outer[function->id].count :
		       0;
}

static void count_outer_walks(struct ir_unit *unit,
			      const struct ir_global *global,
			      struct walks *walks, struct outer *outer)
{
	while (walks->calls.count) {
		struct step call = walks->calls.items[--walks->calls.count];
		const struct ir_function *callee = call.insn->callee;
		unsigned int count = outer_walks(outer, call.function, global) +
				     walks_around(call.insn->loop, global);

		count = MIN(count, SONDE_MAX_WALKS);
		if (count <= outer_walks(outer, callee, global))
			continue;
		outer[callee->id] = (struct outer){ global, count };
		ir_spend(unit, callee->insns.count);
		ir_for_each_insn(insn, callee)
			if (insn->op == SONDE_OP_CALL)
				vec_push(unit->arena, &walks->calls,
					 (struct step){ callee, insn });
	}
}

static void number_walk(struct ir_unit *unit, const struct ir_insn *start,
			unsigned int outer)
{
	struct ir_global *global = start->global;

	start->walk->number = outer + walks_around(start->walk->outer, global);
	if (start->walk->number >= SONDE_MAX_WALKS)
		fail(unit->failure, start->at,
		     "a function cannot call itself from inside such a loop",
		     "more than %d loops over '%s' could be active at once",
		     SONDE_MAX_WALKS, global->about.name);
	global->walks = MAX(global->walks, start->walk->number + 1);
}

static void collect_step(struct ir_unit *unit, struct walks *walks,
			 struct step step)
{
	const struct ir_insn *insn = step.insn;

	if (insn->op == SONDE_OP_WALK_START)
		vec_push(unit->arena, &walks[insn->global->id].starts, step);
	if (insn->op != SONDE_OP_CALL)
		return;
	for (const struct ir_loop *loop = insn->loop; loop; loop = loop->outer)
		if (loop->walked)
			vec_push(unit->arena, &walks[loop->walked->id].calls,
				 step);
}

void ir_number_walks(struct ir_unit *unit)
{
	struct walks *all =
		arena_array(unit->arena, struct walks, unit->globals.count);
	struct outer *outer =
		arena_array(unit->arena, struct outer, unit->functions.count);

	vec_for_each(function, &unit->functions)
		ir_for_each_insn(insn, *function)
			collect_step(unit, all,
				     (struct step){ *function, insn });
	vec_for_each(global, &unit->globals) {
		struct walks *walks = &all[(*global)->id];

		count_outer_walks(unit, *global, walks, outer);
		vec_for_each(start, &walks->starts)
			number_walk(unit, start->insn,
				    outer_walks(outer, start->function,
						*global));
	}
}
