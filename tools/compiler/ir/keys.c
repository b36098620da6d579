// SPDX-License-Identifier: GPL-2.0
/*
 * Bounds the number of keys that each array can get. Many arrays are keyed by
 * names that the compiler knows, such as those of the probed functions, and
 * need no more rows than that.
 */
#include <sys/param.h>

#include "compiler/ir/passes.h"

#define UNBOUNDED ((uint64_t)SONDE_MAX_ROWS)

static uint64_t values_of(const uint64_t *counts, struct ir_value value)
{
	return value.var ? counts[value.var->id] : 1;
}

/*
 * For each variable, at most how many values it has. A copy from a variable that
 * is written further down, as in a loop, counts as any number.
 */
static uint64_t *count_values(struct arena *arena, struct ir_function *function)
{
	uint64_t *counts = arena_array(arena, uint64_t, function->vars.count);
	unsigned int *writes =
		arena_array(arena, unsigned int, function->vars.count);

	ir_count_uses(function);
	vec_for_each(var, &function->vars)
		counts[(*var)->id] = (*var)->read_unset;
	vec_for_each(param, &function->params)
		counts[(*param)->id] = UNBOUNDED;
	ir_for_each_insn(insn, function) {
		const struct ir_value *from = insn->args.items;
		uint64_t more = UNBOUNDED;

		if (!insn->dst)
			continue;
		if (ir_result_bound(insn) == SONDE_RESULT_TABLE)
			more = insn->table->count + 1;
		else if (ir_result_bound(insn) == SONDE_RESULT_COPY &&
			 (!from->var ||
			  writes[from->var->id] == from->var->writes))
			more = values_of(counts, *from);
		counts[insn->dst->id] =
			MIN(counts[insn->dst->id] + more, UNBOUNDED);
		writes[insn->dst->id]++;
	}
	return counts;
}

static void add_keys(const uint64_t *counts, const struct ir_insn *insn)
{
	struct ir_global *global = insn->global;
	uint64_t keys = 1;

	for (unsigned int i = 0; i < global->columns; i++)
		keys = MIN(keys * MAX(values_of(counts, insn->args.items[i]),
				      1),
			   UNBOUNDED);
	global->most_keys = MIN(global->most_keys + keys, UNBOUNDED);
}

void ir_count_keys(struct ir_unit *unit)
{
	vec_for_each(function, &unit->functions) {
		struct arena scratch = {};
		const uint64_t *counts = count_values(&scratch, *function);

		ir_for_each_insn(insn, *function)
			if (ir_has_effect(insn, SONDE_EFFECT_INSERTS))
				add_keys(counts, insn);
		arena_free(&scratch);
	}
}
