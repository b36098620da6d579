// SPDX-License-Identifier: GPL-2.0
/* The storage of variables, as struct variable in value.h describes it. */
#include <sys/param.h>

#include "lang/d/lower/action.h"

#define WORD 8
#define MOST_COMPOUND_BYTES (64 << 10)
/* For a thread, its serial number, and an offset. */
#define MOST_KEYS (SONDE_MAX_KEYS - 3)

struct variable *d_new_variable(struct compiler *c, struct position at,
				enum scope scope, const char *name,
				const struct ctype *type)
{
	struct variable *variable = arena_new(c->arena, struct variable);

	if (scope == SCOPE_GLOBAL && d_namespace(c, at) == &c->user &&
	    (d_is_aggregating(name) || d_is_action(name) || d_is_builtin(name)))
		d_fail(c, at, "give the variable another name",
		       "%s is a function", name);
	if (type->kind == CTYPE_VOID || type->kind == CTYPE_FUNCTION ||
	    type->kind == CTYPE_FLOAT)
		d_fail(c, at, NULL, "a variable cannot be of type %s",
		       type->name);
	if (d_is_compound(type) &&
	    (!d_size_of(c, type) || d_size_of(c, type) > MOST_COMPOUND_BYTES))
		d_fail(c, at, "use an associative array, as in: int a[int];",
		       "a variable has from 1 to %d bytes, and %s has %u",
		       MOST_COMPOUND_BYTES, type->name, d_size_of(c, type));
	*variable = (struct variable){ .name = d_spell_name(c, scope, name),
				       .at = at,
				       .scope = scope,
				       .type = type };
	if (scope == SCOPE_CLAUSE)
		variable->index = c->clause_local_count++;
	vec_push(c->arena, &c->variables, variable);
	d_add_entity(c, at, scope, name, ENTITY_VARIABLE)->variable = variable;
	return variable;
}

struct value d_key(struct compiler *c, const struct expr *e)
{
	struct value key = d_value(c, e);

	d_warn_single_quotes(c, e);
	if (key.type->kind == CTYPE_ARRAY && d_is_text(key.type))
		return d_to_string(c, key);
	if (key.storage != STORAGE_NONE || key.type->kind == CTYPE_VOID)
		d_fail(c, e->at,
		       key.storage == STORAGE_NONE ? NULL :
						     "use its members as keys",
		       "a key cannot be of type %s", key.type->name);
	return key;
}

static struct value clause_local(struct compiler *c, struct variable *variable)
{
	struct value object = { .type = variable->type,
				.storage = STORAGE_LOCAL,
				.variable = variable };
	struct ir_builder *b = d_builder(c);
	struct ir_value *slot;
	struct ir_label *ready;

	while (c->code.clause_locals.count <= variable->index)
		vec_add(c->arena, &c->code.clause_locals);
	slot = &c->code.clause_locals.items[variable->index];
	if (!slot->var)
		*slot = ir_new_var(b, d_ir_type(variable->type));
	object.ir = *slot;
	if (!d_is_compound(variable->type))
		return object;
	ready = ir_new_label(b);
	ir_branch(b, IR_NE, object.ir, ir_number(0), ready);
	ir_move(b, object.ir, d_allocate(c, variable->type).ir);
	ir_place(b, ready);
	object.storage = STORAGE_MEMORY;
	object.space = SPACE_SCRATCH;
	return object;
}

struct value d_variable(struct compiler *c, struct variable *variable,
			struct ir_values keys)
{
	if (keys.count > MOST_KEYS)
		d_fail(c, c->code.b.at, NULL, "an array has %d keys at most",
		       MOST_KEYS);
	if (variable->scope != SCOPE_CLAUSE)
		return (struct value){ .type = variable->type,
				       .storage = STORAGE_VARIABLE,
				       .ir = ir_number(0),
				       .variable = variable,
				       .keys = keys };
	if (keys.count)
		d_fail(c, c->code.b.at, "make it global, or a thread's",
		       "an associative array cannot be local to a clause");
	return clause_local(c, variable);
}

/*
 * When a thread ends, its rows with further keys are found by a search, which may
 * miss some. This extra key hides those from the next thread at its address.
 */
static struct ir_value serial_number(struct compiler *c, bool writes)
{
	struct value own = d_hidden_variable(c, HIDDEN_THREAD_SERIAL);
	struct ir_value serial = d_get(c, own);
	struct ir_builder *b = d_builder(c);
	struct ir_label *known;

	if (!writes)
		return serial;
	known = ir_new_label(b);
	ir_branch(b, IR_NE, serial, ir_number(0), known);
	ir_move(b, serial, ir_fetch(b, SONDE_OP_CLOCK, SONDE_CLOCK_MONOTONIC));
	d_set(c, own, serial);
	/* If it could not be stored, use the key that later reads will get. */
	ir_move(b, serial, d_get(c, own));
	ir_place(b, known);
	return serial;
}

/* With room for a value after them. */
static struct ir_values columns_of(struct compiler *c, struct value object,
				   bool writes)
{
	const struct variable *variable = object.variable;
	bool compound = d_is_compound(variable->type);
	struct ir_values all = { .items = arena_array(c->arena, struct ir_value,
						      SONDE_MAX_KEYS + 1) };

	if (variable->scope == SCOPE_THREAD)
		all.items[all.count++] = d_thread_key(c);
	if (variable->scope == SCOPE_THREAD && (compound || object.keys.count))
		all.items[all.count++] = serial_number(c, writes);
	vec_for_each(key, &object.keys)
		all.items[all.count++] = *key;
	if (compound && object.type->kind == CTYPE_STRING)
		all.items[all.count++] = object.ir;
	else if (compound)
		all.items[all.count++] = ir_binary(d_builder(c), IR_AND,
						   object.ir, ir_number(-WORD));
	return all;
}

static struct ir_global *storage_of(struct compiler *c, struct value object,
				    struct ir_values columns)
{
	struct variable *variable = object.variable;
	enum ir_kind kind = d_ir_type(object.type).kind;
	struct ir_global **global = kind == IR_STRING ? &variable->texts :
							&variable->numbers;

	if (*global)
		return *global;
	*global = ir_new_global(&c->unit);
	(*global)->about.name = variable->name;
	/* 'sonde show' lists only the variables that have a position. */
	if (variable->scope == SCOPE_GLOBAL && !d_is_compound(variable->type))
		(*global)->about.at = variable->at;
	(*global)->independent = true;
	(*global)->value.kind = kind;
	vec_for_each(column, &columns)
		(*global)->keys[(*global)->columns++].kind = column->type.kind;
	return *global;
}

struct ir_value d_get(struct compiler *c, struct value object)
{
	struct ir_values columns = columns_of(c, object, false);
	struct ir_global *global = storage_of(c, object, columns);
	struct ir_builder *b = d_builder(c);

	return ir_query(b, global->value.kind == IR_STRING ? IR_TEXT : IR_LONG,
			SONDE_OP_ARRAY_GET, global, columns);
}

void d_lock_variable(struct value object)
{
	if (object.variable->scope == SCOPE_GLOBAL)
		object.variable->numbers->independent = false;
}

static bool is_dynamic(const struct variable *variable)
{
	return variable->scope == SCOPE_THREAD || variable->keys.count;
}

/* A value that finds no room is counted, and the clause goes on. */
static void put(struct compiler *c, struct value object, unsigned int op,
		struct ir_value value)
{
	struct ir_values args = columns_of(c, object, true);
	struct ir_global *global = storage_of(c, object, args);
	struct ir_builder *b = d_builder(c);
	struct ir_label *done = ir_new_label(b);
	struct ir_insn *insn;

	args.items[args.count++] = value;
	insn = ir_access(b, op, global, args);
	insn->rescue = is_dynamic(object.variable) ? ir_new_label(b) : NULL;
	if (!insn->rescue)
		return;
	if (!c->variable_drops) {
		c->variable_drops = ir_new_global(&c->unit);
		c->variable_drops->about.name = "drops";
		c->variable_drops->value.kind = IR_INT;
		c->variable_drops->independent = true;
	}
	ir_jump(b, done);
	ir_place(b, insn->rescue);
	ir_access(b, SONDE_OP_ARRAY_ADD, c->variable_drops,
		  IR_VALUES(ir_number(1)))
		->rescue = NULL;
	ir_place(b, done);
}

static void drop(struct compiler *c, struct value object)
{
	struct ir_values columns = columns_of(c, object, false);

	ir_access(d_builder(c), SONDE_OP_ARRAY_DELETE,
		  storage_of(c, object, columns), columns);
}

void d_set(struct compiler *c, struct value object, struct ir_value value)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *zero = ir_new_label(b), *done = ir_new_label(b);

	if (is_dynamic(object.variable))
		ir_branch(b, IR_EQ, value, ir_zero(value.type), zero);
	put(c, object, SONDE_OP_ARRAY_SET, value);
	if (!is_dynamic(object.variable))
		return;
	ir_jump(b, done);
	ir_place(b, zero);
	drop(c, object);
	ir_place(b, done);
}

void d_add(struct compiler *c, struct value object, struct ir_value amount)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *done = ir_new_label(b);

	put(c, object, SONDE_OP_ARRAY_ADD, amount);
	if (!is_dynamic(object.variable) || (!amount.var && amount.number > 0))
		return;
	/* Unlocked, another CPU's addition after the test would be deleted too. */
	d_lock_variable(object);
	ir_branch(b, IR_NE, d_get(c, object), ir_number(0), done);
	drop(c, object);
	ir_place(b, done);
}

static void size_storage(struct compiler *c, const struct variable *variable,
			 struct ir_global *global, size_t sharers)
{
	uint64_t parts = 1, rows = c->options[D_MAXMAPENTRIES];

	if (d_is_compound(variable->type))
		parts = howmany(d_size_of(c, variable->type),
				global == variable->texts ?
					c->options[D_STRSIZE] :
					WORD);
	if (!is_dynamic(variable)) {
		rows = 1;
	} else if (!rows) {
		global->budget =
			MAX(c->options[D_DYNVARSIZE] / (sharers ?: 1), 1);
		global->rows = SONDE_MAX_ROWS;
		if (!c->request->options->given[D_DYNVARSIZE])
			ir_size_by_default(&c->unit, global);
		global->about.growth.step *= MIN(parts, SONDE_MAX_ROWS);
		rows = global->rows;
	}
	global->rows = MIN(rows * parts, SONDE_MAX_ROWS);
}

void d_size_variables(struct compiler *c)
{
	size_t sharers = 0;

	vec_for_each(variable, &c->variables)
		if (is_dynamic(*variable))
			sharers +=
				!!(*variable)->numbers + !!(*variable)->texts;
	vec_for_each(item, &c->variables) {
		const struct variable *variable = *item;

		if (variable->numbers)
			size_storage(c, variable, variable->numbers, sharers);
		if (variable->texts)
			size_storage(c, variable, variable->texts, sharers);
	}
}
