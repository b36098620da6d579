// SPDX-License-Identifier: GPL-2.0
/*
 * Dead code elimination, constant folding and copy propagation.
 *
 * A variable with one write, which no path reads before that, is as good as an
 * SSA value. Nearly all temporaries are such, so no more machinery is needed.
 */
#include <string.h>

#include "compiler/ir/passes.h"

#define MAX_ROUNDS 32
/*
 * In a loop, a chain of copies would take a sweep for each link. After this
 * many sweeps the analysis turns conservative.
 */
#define EXACT_SWEEPS 8
#define WORDS_PER_STEP 32

struct liveness {
	struct ir_function *function;
	size_t words;
	uint64_t *live; /* the variables that will be read */
	bool conservative; /* what dead code reads counts as read */
};

static void set_live(struct liveness *l, const struct ir_var *var, bool live)
{
	uint64_t bit = 1ULL << var->id % 64, *word = &l->live[var->id / 64];

	*word = live ? *word | bit : *word & ~bit;
}

static bool is_live(const struct liveness *l, const struct ir_var *var)
{
	return l->live[var->id / 64] >> var->id % 64 & 1;
}

static bool merge(uint64_t *to, const uint64_t *from, size_t words)
{
	uint64_t added = 0;

	for (size_t i = 0; i < words; i++) {
		added |= from[i] & ~to[i];
		to[i] |= from[i];
	}
	return added;
}

static bool is_dead(const struct liveness *l, const struct ir_insn *insn)
{
	return ir_is_removable(insn) && !is_live(l, insn->dst);
}

static void step_back(struct liveness *l, const struct ir_insn *insn)
{
	if (!ir_falls_through(insn))
		memset(l->live, 0, l->words * sizeof(*l->live));
	if (insn->op == SONDE_OP_RETURN && l->function->result)
		set_live(l, l->function->result, true);
	if (ir_is_jump(insn))
		merge(l->live, insn->label->live, l->words);
	if (insn->dst)
		set_live(l, insn->dst, ir_appends(insn));
	if (insn->rescue && ir_may_fault(insn))
		merge(l->live, insn->rescue->live, l->words);
	vec_for_each(arg, &insn->args)
		if (arg->var)
			set_live(l, arg->var, true);
}

/* Returns whether any label's set of live variables grew. */
static bool sweep(struct liveness *l, bool drop)
{
	bool changed = false;

	for (size_t i = l->function->insns.count; i--;) {
		struct ir_insn **insn = &l->function->insns.items[i];

		if (!*insn)
			continue;
		if ((*insn)->op == IR_LABEL)
			changed |=
				merge((*insn)->label->live, l->live, l->words);
		else if (l->conservative || !is_dead(l, *insn))
			step_back(l, *insn);
		else if (drop)
			*insn = NULL;
	}
	return changed;
}

static bool drop_dead_code(struct ir_unit *unit, struct ir_function *function)
{
	struct liveness l = { .function = function,
			      .words = function->vars.count / 64 + 1 };
	struct arena scratch = { 0 };
	uint64_t sweeps = 1;

	l.live = arena_array(&scratch, uint64_t, l.words);
	ir_for_each_insn(insn, function)
		if (insn->op == IR_LABEL)
			insn->label->live =
				arena_array(&scratch, uint64_t, l.words);
	while (sweep(&l, false))
		l.conservative = ++sweeps > EXACT_SWEEPS;
	l.conservative = false;
	sweep(&l, true);
	vec_for_each(var, &function->vars)
		(*var)->read_unset = is_live(&l, *var);
	vec_for_each(param, &function->params)
		(*param)->read_unset = false;
	arena_free(&scratch);
	ir_spend(unit, sweeps * function->insns.count *
			       (1 + l.words / WORDS_PER_STEP));
	return ir_compact(function);
}

void ir_count_uses(struct ir_function *function)
{
	vec_for_each(var, &function->vars) {
		(*var)->reads = *var == function->result;
		(*var)->writes = 0;
		(*var)->writer = NULL;
	}
	vec_for_each(param, &function->params)
		(*param)->writes++;
	ir_for_each_insn(insn, function) {
		vec_for_each(arg, &insn->args)
			if (arg->var)
				arg->var->reads++;
		if (insn->dst) {
			insn->dst->reads += ir_appends(insn);
			insn->dst->writes++;
			insn->dst->writer = insn;
		}
	}
}

static bool is_single_assignment(const struct ir_var *var)
{
	return var->writes == 1 && !var->read_unset;
}

static bool propagate(struct ir_value *arg)
{
	const struct ir_var *var = arg->var;
	struct ir_value source;

	if (!var)
		return false;
	if (!var->writes && ir_is_text(var->shape)) {
		*arg = ir_zero(arg->type);
		return true;
	}
	if (!is_single_assignment(var) || !var->writer ||
	    var->writer->op != SONDE_OP_MOVE)
		return false;
	source = var->writer->args.items[0];
	if (source.var && !is_single_assignment(source.var))
		return false;
	*arg = source;
	return true;
}

static void become_move(struct ir_unit *unit, struct ir_insn *insn,
			struct ir_value value)
{
	insn->op = SONDE_OP_MOVE;
	insn->global = NULL;
	insn->args.items = arena_dup(unit->arena, &value);
	insn->args.count = 1;
}

static bool reads_constant(const struct ir_insn *insn)
{
	return insn->op == SONDE_OP_ARRAY_GET && !insn->global->written &&
	       !insn->global->columns && insn->global->value.kind == IR_INT;
}

static bool simplify(struct ir_unit *unit, struct ir_insn **place)
{
	struct ir_insn *insn = *place;
	struct ir_value value;
	bool changed = false;

	vec_for_each(arg, &insn->args)
		changed |= propagate(arg);
	if (reads_constant(insn)) {
		become_move(unit, insn, ir_number(insn->global->initial));
	} else if (insn->op == SONDE_OP_MOVE &&
		   ir_has_argument(insn, insn->dst)) {
		*place = NULL;
	} else if (!ir_fold(insn->op, insn->args, &value)) {
		return changed;
	} else if (!ir_is_jump(insn)) {
		become_move(unit, insn, value);
	} else {
		insn->op = SONDE_OP_JUMP;
		insn->args.count = 0;
		*place = value.number ? insn : NULL;
	}
	return true;
}

/* Whether "t = op; x = t" can be "x = op". */
static bool can_coalesce(const struct ir_insn *insn, const struct ir_insn *move)
{
	const struct ir_var *temporary = insn->dst;

	if (!temporary || move->op != SONDE_OP_MOVE ||
	    !ir_has_argument(move, temporary) || temporary->reads != 1 ||
	    temporary->writes != 1)
		return false;
	/* A stack is taken as deep as its destination. */
	if (temporary->shape.frames != move->dst->shape.frames)
		return false;
	/* A fault clobbers the destination, which the rescue could read. */
	if (insn->rescue && ir_may_fault(insn))
		return false;
	return temporary->kind == IR_INT || insn->op == IR_FORMAT ||
	       !ir_has_argument(insn, move->dst);
}

static bool coalesce(struct ir_function *function)
{
	struct ir_insn **insns = function->insns.items;

	ir_count_uses(function);
	for (size_t i = function->insns.count - 1; i--;) {
		if (can_coalesce(insns[i], insns[i + 1])) {
			insns[i]->dst = insns[i + 1]->dst;
			insns[i + 1] = NULL;
		}
	}
	return ir_compact(function);
}

void ir_optimize(struct ir_unit *unit, struct ir_function *function)
{
	bool changed = true;

	for (int round = 0; changed && round < MAX_ROUNDS; round++) {
		changed = ir_tidy_flow(function);
		changed |= drop_dead_code(unit, function);
		ir_count_uses(function);
		vec_for_each(insn, &function->insns)
			changed |= *insn && simplify(unit, insn);
		ir_compact(function);
		changed |= coalesce(function);
	}
	drop_dead_code(unit, function);
	ir_count_uses(function);
}
