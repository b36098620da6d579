// SPDX-License-Identifier: GPL-2.0
/* Building the IR. Constants are folded on the way in. */
#include <string.h>

#include "compiler/ir/passes.h"

enum ir_role ir_role_of(enum sonde_probe_kind kind)
{
	if (sonde_kind_in(kind, SONDE_KINDS_CONTROL))
		return IR_CONTROL;
	return kind == SONDE_PROBE_TIMER ? IR_TIMER : IR_HOT;
}

struct ir_function *ir_new_function(struct ir_unit *unit, enum ir_role role,
				    struct position at)
{
	struct ir_function *function =
		arena_new(unit->arena, struct ir_function);

	function->role = role;
	function->at = at;
	vec_push(unit->arena, &unit->functions, function);
	return function;
}

struct ir_global *ir_new_global(struct ir_unit *unit)
{
	struct ir_global *global = arena_new(unit->arena, struct ir_global);

	global->id = unit->globals.count;
	vec_push(unit->arena, &unit->globals, global);
	return global;
}

struct ir_value ir_new_var(struct ir_builder *b, struct ir_type type)
{
	struct ir_var *var = arena_new(b->unit->arena, struct ir_var);

	var->kind = type.kind;
	var->id = b->function->vars.count;
	vec_push(b->unit->arena, &b->function->vars, var);
	return (struct ir_value){ .type = type, .var = var };
}

struct ir_label *ir_new_label(struct ir_builder *b)
{
	return arena_new(b->unit->arena, struct ir_label);
}

struct ir_value ir_string(const struct ir_unit *unit, const char *text)
{
	size_t longest = unit->limits.maxstringlen - 1;
	struct ir_value value = ir_text(text);

	if (strlen(text) > longest) {
		value.text = arena_strndup(unit->arena, text, longest);
		value.uncut = text;
	}
	return value;
}

struct ir_insn *ir_add(struct ir_builder *b, unsigned int op,
		       struct ir_values args)
{
	struct arena *arena = b->unit->arena;
	struct ir_insn *insn = arena_new(arena, struct ir_insn);

	if (b->function->insns.count >= IR_MAX_FUNCTION_INSNS)
		fail(b->unit->failure, b->function->at,
		     "move parts of it into functions",
		     "this compiles to more than %d instructions",
		     IR_MAX_FUNCTION_INSNS);
	if (++b->unit->insns > IR_MAX_INSNS)
		fail(b->unit->failure, b->function->at,
		     "each probe point has a copy of its handler; move the code into a function",
		     "the script compiles to more than %d instructions",
		     IR_MAX_INSNS);
	insn->op = op;
	insn->args.items =
		arena_copy(arena, args.items, args.count * sizeof(*args.items));
	insn->args.count = args.count;
	insn->rescue = b->rescue;
	insn->loop = b->loop;
	insn->at = b->at;
	vec_for_each(arg, &insn->args) {
		if (arg->uncut)
			ir_add(b, SONDE_OP_STR_CUT, IR_VALUES(ir_text("")));
		arg->uncut = NULL;
	}
	vec_push(arena, &b->function->insns, insn);
	return insn;
}

struct ir_value ir_result(struct ir_builder *b, struct ir_insn *insn,
			  struct ir_type type)
{
	struct ir_value result = { .type = type };

	if (type.kind != IR_VOID)
		result = ir_new_var(b, type);
	insn->dst = result.var;
	return result;
}

struct ir_value ir_compute(struct ir_builder *b, struct ir_type type,
			   unsigned int op, int64_t n, struct ir_values args)
{
	struct ir_value result;
	struct ir_insn *insn;

	if (ir_fold(op, args, &result)) {
		result.type = type;
		/* The variable may change before the result is used. */
		return ir_copy(b, result);
	}
	insn = ir_add(b, op, args);
	insn->n = n;
	return ir_result(b, insn, type);
}

struct ir_insn *ir_access(struct ir_builder *b, unsigned int op,
			  struct ir_global *global, struct ir_values args)
{
	struct ir_insn *insn = ir_add(b, op, args);

	insn->global = global;
	return insn;
}

struct ir_value ir_query(struct ir_builder *b, struct ir_type type,
			 unsigned int op, struct ir_global *global,
			 struct ir_values args)
{
	return ir_result(b, ir_access(b, op, global, args), type);
}

struct ir_value ir_fetch(struct ir_builder *b, unsigned int op, int64_t n)
{
	return ir_compute(b, IR_LONG, op, n, IR_NO_VALUES);
}

struct ir_value ir_defer_error(struct ir_builder *b,
			       const struct ir_error *error)
{
	struct ir_insn *insn = ir_add(b, IR_INVALID, IR_NO_VALUES);

	insn->error = arena_dup(b->unit->arena, error);
	return ir_result(b, insn, IR_LONG);
}

void ir_return(struct ir_builder *b)
{
	ir_add(b, SONDE_OP_RETURN, IR_NO_VALUES);
}

void ir_update(struct ir_builder *b, enum ir_operator op, struct ir_value var,
	       struct ir_value x)
{
	ir_move(b, var, ir_binary(b, op, var, x));
}

void ir_move(struct ir_builder *b, struct ir_value to, struct ir_value from)
{
	ir_add(b, SONDE_OP_MOVE, IR_VALUES(from))->dst = to.var;
}

struct ir_value ir_new_copy(struct ir_builder *b, struct ir_value from)
{
	return ir_result(b, ir_add(b, SONDE_OP_MOVE, IR_VALUES(from)),
			 from.type);
}

struct ir_value ir_copy(struct ir_builder *b, struct ir_value from)
{
	return from.var ? ir_new_copy(b, from) : from;
}

static struct ir_value extend(struct ir_builder *b, struct ir_value x,
			      struct ir_type type)
{
	struct ir_value spare = ir_number(64 - type.bits);

	x.type = type;
	if (type.bits == 64)
		return x;
	if (!type.is_signed)
		return ir_compute(
			b, type, SONDE_OP_AND, 0,
			IR_VALUES(x,
				  ir_number((int64_t)(~0ULL >> spare.number))));
	x = ir_compute(b, type, SONDE_OP_SHL, 0, IR_VALUES(x, spare));
	return ir_compute(b, type, SONDE_OP_SAR, 0, IR_VALUES(x, spare));
}

struct ir_value ir_convert(struct ir_builder *b, struct ir_value x,
			   struct ir_type type)
{
	bool fits = x.type.is_signed == type.is_signed ?
			    x.type.bits <= type.bits :
			    x.type.bits < type.bits && type.is_signed;

	x.type = type;
	return fits ? x : extend(b, x, type);
}

const char *const ir_operator_signs[] = {
	[IR_ADD] = "+",	 [IR_SUB] = "-",  [IR_MUL] = "*", [IR_DIV] = "/",
	[IR_MOD] = "%",	 [IR_AND] = "&",  [IR_OR] = "|",  [IR_XOR] = "^",
	[IR_SHL] = "<<", [IR_SHR] = ">>", NULL,
};
const char *const ir_relation_signs[] = {
	[IR_EQ] = "==", [IR_NE] = "!=", [IR_LT] = "<", [IR_GE] = ">=",
	[IR_GT] = ">",	[IR_LE] = "<=", NULL,
};

/* Unsigned, then signed. */
static const uint8_t opcodes[][2] = {
	[IR_ADD] = { SONDE_OP_ADD, SONDE_OP_ADD },
	[IR_SUB] = { SONDE_OP_SUB, SONDE_OP_SUB },
	[IR_MUL] = { SONDE_OP_MUL, SONDE_OP_MUL },
	[IR_DIV] = { SONDE_OP_DIVU, SONDE_OP_DIV },
	[IR_MOD] = { SONDE_OP_MODU, SONDE_OP_MOD },
	[IR_AND] = { SONDE_OP_AND, SONDE_OP_AND },
	[IR_OR] = { SONDE_OP_OR, SONDE_OP_OR },
	[IR_XOR] = { SONDE_OP_XOR, SONDE_OP_XOR },
	[IR_SHL] = { SONDE_OP_SHL, SONDE_OP_SHL },
	[IR_SHR] = { SONDE_OP_SHR, SONDE_OP_SAR },
	[IR_SHR_UNSIGNED] = { SONDE_OP_SHR, SONDE_OP_SHR },
};

struct ir_value ir_binary(struct ir_builder *b, enum ir_operator op,
			  struct ir_value x, struct ir_value y)
{
	x = ir_compute(b, x.type, opcodes[op][x.type.is_signed], 0,
		       IR_VALUES(x, y));
	return extend(b, x, x.type);
}

struct ir_value ir_evaluate(enum ir_operator op, struct ir_value x,
			    struct ir_value y)
{
	struct ir_value result = ir_number(0);

	ir_fold(opcodes[op][x.type.is_signed], IR_VALUES(x, y), &result);
	result.type = x.type;
	return result;
}

/* The bytecode has only ==, !=, < and <=, so the others swap their operands. */
static const struct relation {
	uint8_t opcodes[2]; /* unsigned, then signed */
	bool swaps;
	enum ir_relation opposite;
} relations[] = {
	[IR_EQ] = { { SONDE_OP_JEQ, SONDE_OP_JEQ }, false, IR_NE },
	[IR_NE] = { { SONDE_OP_JNE, SONDE_OP_JNE }, false, IR_EQ },
	[IR_LT] = { { SONDE_OP_JLTU, SONDE_OP_JLT }, false, IR_GE },
	[IR_GE] = { { SONDE_OP_JLEU, SONDE_OP_JLE }, true, IR_LT },
	[IR_GT] = { { SONDE_OP_JLTU, SONDE_OP_JLT }, true, IR_LE },
	[IR_LE] = { { SONDE_OP_JLEU, SONDE_OP_JLE }, false, IR_GT },
};

enum ir_relation ir_negate(enum ir_relation relation)
{
	return relations[relation].opposite;
}

bool ir_holds(enum ir_relation relation, struct ir_value x, struct ir_value y)
{
	const struct relation *r = &relations[relation];
	struct ir_value taken;

	if (x.text && y.text) {
		x = ir_number(strcmp(x.text, y.text));
		y = ir_number(0);
	}
	return ir_fold(r->opcodes[x.type.is_signed],
		       r->swaps ? IR_VALUES(y, x) : IR_VALUES(x, y), &taken) &&
	       taken.number;
}

void ir_branch(struct ir_builder *b, enum ir_relation relation,
	       struct ir_value x, struct ir_value y, struct ir_label *target)
{
	const struct relation *r = &relations[relation];
	bool equality = relation == IR_EQ || relation == IR_NE;

	if (x.type.kind == IR_STRING) {
		x = ir_compute(b, IR_LONG,
			       equality ? IR_DIFFER : SONDE_OP_STR_COMPARE, 0,
			       IR_VALUES(x, y));
		y = ir_number(0);
	}
	ir_add(b, r->opcodes[x.type.is_signed],
	       r->swaps ? IR_VALUES(y, x) : IR_VALUES(x, y))
		->label = target;
}

void ir_jump(struct ir_builder *b, struct ir_label *target)
{
	ir_add(b, SONDE_OP_JUMP, IR_NO_VALUES)->label = target;
}

void ir_place(struct ir_builder *b, struct ir_label *label)
{
	ir_add(b, IR_LABEL, IR_NO_VALUES)->label = label;
}

struct ir_table *ir_named_table(struct ir_unit *unit, const char *name)
{
	if (!map_get(&unit->tables, name))
		map_put(unit->arena, &unit->tables, name,
			arena_new(unit->arena, struct ir_table));
	return map_get(&unit->tables, name);
}

struct ir_value ir_lookup(struct ir_builder *b, struct ir_table *table,
			  struct ir_value index)
{
	struct ir_type type = table->items[0].type;
	struct ir_insn *insn;

	if (!index.var)
		return (uint64_t)index.number < table->count ?
			       table->items[index.number] :
			       ir_zero(type);
	insn = ir_add(
		b, type.kind == IR_INT ? SONDE_OP_NUMBER_AT : SONDE_OP_TEXT_AT,
		IR_VALUES(index));
	insn->table = table;
	return ir_result(b, insn, type);
}

struct ir_loop *ir_enter_loop(struct ir_builder *b, struct ir_global *walked,
			      uint64_t trips)
{
	struct ir_loop loop = { b->loop, walked, trips, 0 };

	b->loop = arena_dup(b->unit->arena, &loop);
	return b->loop;
}

void ir_leave_loop(struct ir_builder *b, struct ir_label *again,
		   struct ir_label *end)
{
	ir_jump(b, again);
	b->loop = b->loop->outer;
	ir_place(b, end);
}

static struct ir_insn *walk_insn(struct ir_builder *b, unsigned int op,
				 int64_t n, struct ir_values args)
{
	struct ir_insn *insn = ir_access(b, op, b->loop->walked, args);

	insn->walk = b->loop;
	insn->n = n;
	return insn;
}

void ir_walk(struct ir_builder *b, unsigned int sort, struct ir_value limit,
	     struct ir_label *next, struct ir_label *end)
{
	struct ir_insn *step;

	walk_insn(b, SONDE_OP_WALK_START, sort, IR_VALUES(limit));
	ir_place(b, next);
	step = walk_insn(b, SONDE_OP_WALK_NEXT, 0, IR_NO_VALUES);
	ir_branch(b, IR_EQ, ir_result(b, step, IR_LONG), ir_number(0), end);
}

struct ir_value ir_walk_key(struct ir_builder *b, unsigned int column)
{
	bool text = b->loop->walked->keys[column].kind == IR_STRING;

	return ir_result(b,
			 walk_insn(b, SONDE_OP_WALK_KEY, column, IR_NO_VALUES),
			 text ? IR_TEXT : IR_LONG);
}
