// SPDX-License-Identifier: GPL-2.0
/* Control flow: simplifying jumps, and finding what lies on the paths. */
#include <string.h>

#include "compiler/ir/passes.h"

#define MAX_SUCCESSORS 3
#define MAX_HOPS 16 /* jumps can form a cycle */

static void index_labels(struct ir_function *function)
{
	for (size_t i = 0; i < function->insns.count; i++)
		if (function->insns.items[i]->op == IR_LABEL)
			function->insns.items[i]->label->index = i;
}

bool ir_compact(struct ir_function *function)
{
	size_t before = function->insns.count, kept = 0;

	vec_for_each(insn, &function->insns)
		if (*insn)
			function->insns.items[kept++] = *insn;
	function->insns.count = kept;
	return kept != before;
}

void ir_rewrite(struct ir_unit *unit, struct ir_function *function,
		void (*replace)(struct ir_builder *b, struct ir_insn *insn))
{
	struct ir_function before = *function;

	memset(&function->insns, 0, sizeof(function->insns));
	ir_for_each_insn(insn, &before) {
		struct ir_builder b = { unit, function, insn->at, NULL,
					insn->loop };

		replace(&b, insn);
	}
}

static size_t successors(const struct ir_function *function, size_t i,
			 size_t next[MAX_SUCCESSORS])
{
	const struct ir_insn *insn = function->insns.items[i];
	size_t count = 0;

	if (ir_falls_through(insn))
		next[count++] = i + 1;
	if (ir_is_jump(insn))
		next[count++] = insn->label->index;
	if (insn->rescue && ir_may_fault(insn))
		next[count++] = insn->rescue->index;
	return count;
}

/* Clears @before wherever a path arrives without passing a mark. */
static void spread_forward(const struct ir_function *function,
			   const bool *marked, bool *before)
{
	bool again = true;

	memset(before, true, function->insns.count);
	before[0] = false;
	while (again) {
		again = false;
		for (size_t i = 0; i < function->insns.count; i++) {
			size_t next[MAX_SUCCESSORS], count;

			if (before[i] || marked[i])
				continue;
			for (count = successors(function, i, next); count--;) {
				again |= before[next[count]] && next[count] < i;
				before[next[count]] = false;
			}
		}
	}
}

static void spread_backward(struct ir_unit *unit,
			    const struct ir_function *function,
			    const bool *marked, bool always, bool *after)
{
	bool again = true;

	memset(after, always, function->insns.count);
	while (again) {
		again = false;
		ir_spend(unit, function->insns.count);
		for (size_t i = function->insns.count; i--;) {
			size_t next[MAX_SUCCESSORS], hits = 0;
			size_t count = successors(function, i, next);
			bool now;

			for (size_t j = 0; j < count; j++)
				hits += after[next[j]];
			now = marked[i] || (hits && (!always || hits == count));
			again |= now != after[i];
			after[i] = now;
		}
	}
}

bool *ir_spread(struct ir_unit *unit, struct ir_function *function,
		const bool *marked, enum ir_reach reach)
{
	bool *result = arena_array(unit->arena, bool, function->insns.count);

	index_labels(function);
	if (reach == IR_ALWAYS_BEFORE)
		spread_forward(function, marked, result);
	else
		spread_backward(unit, function, marked,
				reach == IR_ALWAYS_AFTER, result);
	return result;
}

static bool has_property(const struct ir_insn *insn,
			 struct ir_property property)
{
	return property.test(insn) || (insn->op == SONDE_OP_CALL &&
				       property.functions[insn->callee->id]);
}

struct ir_property ir_find_property(struct ir_unit *unit,
				    bool (*test)(const struct ir_insn *insn))
{
	struct ir_property property = {
		test, arena_array(unit->arena, bool, unit->functions.count)
	};
	bool again = true;

	while (again) {
		again = false;
		for (size_t i = unit->functions.count; i--;) {
			ir_spend(unit, unit->functions.items[i]->insns.count);
			ir_for_each_insn(insn, unit->functions.items[i]) {
				if (property.functions[i])
					break;
				property.functions[i] =
					has_property(insn, property);
				again |= property.functions[i];
			}
		}
	}
	return property;
}

bool *ir_mark(struct ir_unit *unit, struct ir_function *function,
	      struct ir_property property)
{
	bool *marked = arena_array(unit->arena, bool, function->insns.count);

	for (size_t i = 0; i < function->insns.count; i++)
		marked[i] = has_property(function->insns.items[i], property);
	return marked;
}

/* The first instruction from @i on that does something. */
static size_t skip_labels(const struct ir_function *function, size_t i)
{
	while (!function->insns.items[i] ||
	       function->insns.items[i]->op == IR_LABEL)
		i++;
	return i;
}

static void thread_jump(struct ir_function *function, struct ir_insn *jump)
{
	for (int hops = 0; hops < MAX_HOPS; hops++) {
		const struct ir_insn *target =
			function->insns.items[skip_labels(function,
							  jump->label->index)];

		if (target->op == SONDE_OP_RETURN &&
		    jump->op == SONDE_OP_JUMP) {
			jump->op = SONDE_OP_RETURN;
			jump->label = NULL;
		}
		if (target->op != SONDE_OP_JUMP)
			return;
		jump->label = target->label;
	}
}

static void invert(struct ir_insn *branch)
{
	static const uint8_t opposite[] = {
		[SONDE_OP_JEQ] = SONDE_OP_JNE,
		[SONDE_OP_JNE] = SONDE_OP_JEQ,
		[SONDE_OP_JLT] = SONDE_OP_JLE,
		[SONDE_OP_JLE] = SONDE_OP_JLT,
		[SONDE_OP_JLTU] = SONDE_OP_JLEU,
		[SONDE_OP_JLEU] = SONDE_OP_JLTU,
	};
	struct ir_value first = branch->args.items[0];

	branch->op = opposite[branch->op];
	if (branch->op == SONDE_OP_JEQ || branch->op == SONDE_OP_JNE)
		return;
	branch->args.items[0] = branch->args.items[1];
	branch->args.items[1] = first;
}

/* Drops a jump to the next instruction, and inverts a branch over a jump. */
static void shorten_jump(struct ir_function *function, size_t i)
{
	struct ir_insn **insns = function->insns.items;
	size_t target = skip_labels(function, insns[i]->label->index);

	if (target == skip_labels(function, i + 1)) {
		insns[i] = NULL;
	} else if (insns[i]->op != SONDE_OP_JUMP &&
		   insns[i + 1]->op == SONDE_OP_JUMP &&
		   target == skip_labels(function, i + 2)) {
		invert(insns[i]);
		insns[i]->label = insns[i + 1]->label;
		insns[i + 1] = NULL;
	}
}

/* The last RETURN always stays, so that every label has an instruction. */
static void drop_unreachable(struct ir_function *function)
{
	size_t count = function->insns.count;
	struct arena scratch = { 0 };
	bool *unreached = arena_array(&scratch, bool, count);

	index_labels(function);
	spread_forward(function, arena_array(&scratch, bool, count), unreached);
	for (size_t i = 0; i + 1 < count; i++)
		if (unreached[i])
			function->insns.items[i] = NULL;
	arena_free(&scratch);
}

static void drop_unused_labels(struct ir_function *function)
{
	ir_for_each_insn(insn, function)
		if (insn->op == IR_LABEL)
			insn->label->uses = 0;
	ir_for_each_insn(insn, function) {
		if (ir_is_jump(insn))
			insn->label->uses++;
		if (insn->rescue && ir_may_fault(insn))
			insn->rescue->uses++;
	}
	vec_for_each(insn, &function->insns)
		if (*insn && (*insn)->op == IR_LABEL && !(*insn)->label->uses)
			*insn = NULL;
}

bool ir_tidy_flow(struct ir_function *function)
{
	bool changed;

	drop_unreachable(function);
	changed = ir_compact(function);

	index_labels(function);
	for (size_t i = 0; i < function->insns.count; i++)
		if (function->insns.items[i] &&
		    ir_is_jump(function->insns.items[i]))
			shorten_jump(function, i);
	/* Thread jumps only once shortening finds nothing more to remove. */
	if (ir_compact(function)) {
		changed = true;
	} else {
		ir_for_each_insn(insn, function)
			if (ir_is_jump(insn))
				thread_jump(function, insn);
		drop_unreachable(function);
		changed |= ir_compact(function);
	}

	drop_unused_labels(function);
	return ir_compact(function) || changed;
}
