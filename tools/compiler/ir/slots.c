// SPDX-License-Identifier: GPL-2.0
/*
 * Assigns slots to variables. Those that live within one basic block reuse the
 * same slots, which the module then need not clear on each hit.
 */
#include <string.h>

#include "compiler/ir/passes.h"

struct range {
	size_t block; /* from 1; 0 until the variable is seen */
	size_t last; /* instruction */
	bool crosses_blocks;
	bool allocated;
};

struct allocator {
	struct ir_unit *unit;
	struct ir_function *function;
	struct range *ranges; /* by variable */
	VEC(uint32_t) free_slots;
};

static void touch(struct allocator *a, const struct ir_var *var, size_t block,
		  size_t i)
{
	struct range *range = &a->ranges[var->id];

	range->crosses_blocks |= var->read_unset ||
				 (range->block && range->block != block);
	range->block = block;
	range->last = i;
}

static void find_ranges(struct allocator *a)
{
	size_t block = 1;

	for (size_t i = 0; i < a->function->insns.count; i++) {
		const struct ir_insn *insn = a->function->insns.items[i];

		vec_for_each(arg, &insn->args) {
			if (!arg->var)
				continue;
			/* If not yet written, it is unset or comes around a loop. */
			a->ranges[arg->var->id].crosses_blocks |=
				!a->ranges[arg->var->id].block;
			touch(a, arg->var, block, i);
		}
		if (insn->dst)
			touch(a, insn->dst, block, i);
		block += insn->label != NULL;
	}
}

static bool reuse(struct allocator *a, struct ir_var *var,
		  struct sonde_type type)
{
	for (size_t i = a->free_slots.count; i--;) {
		uint32_t slot = a->free_slots.items[i];

		if (!memcmp(&a->function->slots.items[slot], &type,
			    sizeof(type))) {
			a->free_slots.items[i] =
				a->free_slots.items[--a->free_slots.count];
			var->slot = slot;
			return true;
		}
	}
	return false;
}

static void allocate(struct allocator *a, struct ir_var *var)
{
	struct sonde_type type =
		ir_storage_type(a->unit, var->kind, var->shape);
	struct range *range = &a->ranges[var->id];

	if (range->allocated)
		return;
	range->allocated = true;
	if (!range->crosses_blocks && reuse(a, var, type))
		return;
	var->slot = a->function->slots.count;
	vec_push(a->unit->arena, &a->function->slots, type);
}

static void allocate_fixed(struct allocator *a, struct ir_var *var)
{
	a->ranges[var->id].crosses_blocks = true;
	allocate(a, var);
}

static void release(struct allocator *a, const struct ir_var *var, size_t i)
{
	struct range *range = &a->ranges[var->id];

	if (range->crosses_blocks || range->last != i)
		return;
	range->last = SIZE_MAX;
	vec_push(a->unit->arena, &a->free_slots, var->slot);
}

/* Arguments are released last, since a string may not overwrite its source. */
static void assign(struct allocator *a, size_t i)
{
	const struct ir_insn *insn = a->function->insns.items[i];

	vec_for_each(arg, &insn->args)
		if (arg->var)
			allocate(a, arg->var);
	if (insn->dst) {
		allocate(a, insn->dst);
		release(a, insn->dst, i);
	}
	vec_for_each(arg, &insn->args)
		if (arg->var)
			release(a, arg->var, i);
}

void ir_assign_slots(struct ir_unit *unit, struct ir_function *function)
{
	struct allocator a = {
		.unit = unit,
		.function = function,
		.ranges = arena_array(unit->arena, struct range,
				      function->vars.count),
	};

	find_ranges(&a);
	if (function->result)
		allocate_fixed(&a, function->result);
	vec_for_each(param, &function->params)
		allocate_fixed(&a, *param);
	for (size_t i = 0; i < function->insns.count; i++)
		assign(&a, i);
	if (function->slots.count > SONDE_MAX_FUNCTION_SLOTS)
		fail(unit->failure, function->at,
		     "move parts of it into functions",
		     "this needs %zu variables, and at most %d fit",
		     function->slots.count, SONDE_MAX_FUNCTION_SLOTS);
}
