// SPDX-License-Identifier: GPL-2.0
/* Expressions that pick out an object: names, [], ., -> and *. */
#include <inttypes.h>
#include <string.h>

#include "lang/d/compiler.h"

static const struct local *find_local(struct compiler *c, const struct expr *e)
{
	const struct local *local = c->code.expansion.locals;

	while (local && strcmp(local->name, e->text) != 0)
		local = local->outer;
	return e->scope == SCOPE_GLOBAL ? local : NULL;
}

static const struct entity *entity_of(struct compiler *c, const struct expr *e)
{
	if (e->kind != EXPR_NAME || find_local(c, e))
		return NULL;
	return d_find_entity(c, e->at, e->scope, e->text);
}

static bool is_args(const struct expr *e)
{
	return e->kind == EXPR_NAME && !e->scope && !strcmp(e->text, "args");
}

const struct expr *d_undeclared(struct compiler *c, const struct expr *e)
{
	if (e->kind == EXPR_INDEX)
		e = e->left;
	if (e->kind != EXPR_NAME || is_args(e) || find_local(c, e))
		return NULL;
	return entity_of(c, e) ? NULL : e;
}

static _Noreturn void unknown_name(struct compiler *c, const struct expr *e)
{
	static const char *const storage[] = { "", "self ", "this " };
	struct suggestion near = { .wanted = e->text };
	const char *hint = NULL;

	if (!e->scope)
		d_reject_unsupported(c, e);
	for (enum scope other = 0; other < SCOPES; other++)
		if (d_find_entity(c, e->at, other, e->text))
			hint = arena_printf(c->arena, "did you mean '%s'?",
					    d_spell_name(c, other, e->text));
	d_suggest_names(c, e->scope, &near);
	if (near.best)
		near.best = d_spell_name(c, e->scope, near.best);
	hint = hint ?: did_you_mean(c->arena, &near);
	if (!hint)
		hint = arena_printf(
			c->arena,
			"assign to it earlier, or declare it, as in '%sint %s;'",
			storage[e->scope], e->text);
	/* It may be 'text' that lost its single quotes to the shell. */
	if (!e->scope)
		hint = arena_printf(c->arena,
				    "%s (a string takes double quotes: \"%s\")",
				    hint, e->text);
	d_fail(c, e->at, hint, "%s has not been declared or assigned",
	       d_spell_name(c, e->scope, e->text));
}

static bool has_keys(const struct entity *entity)
{
	return entity->kind == ENTITY_VARIABLE ?
		       entity->variable->keys.count :
		       entity->kind == ENTITY_INLINE &&
			       entity->decl->field.type->kind == TYPE_EXPR_MAP;
}

struct value d_name(struct compiler *c, const struct expr *e)
{
	const struct entity *entity = entity_of(c, e);
	const struct local *local = find_local(c, e);
	int64_t number;

	if (local)
		return local->value;
	if (is_args(e) || (entity && has_keys(entity)))
		d_fail(c, e->at, "choose an element with [ ]",
		       "%s is an array, and has no value as a whole",
		       d_spell_name(c, e->scope, e->text));
	if (!entity && !e->scope && d_find_kernel_constant(c, e->text, &number))
		return d_number(number == (int32_t)number ? &d_int : &d_long,
				number);
	if (!entity)
		unknown_name(c, e);
	switch (entity->kind) {
	case ENTITY_CONSTANT:
		return d_number(&d_int, entity->number);
	case ENTITY_VARIABLE:
		return d_variable(c, entity->variable, IR_NO_VALUES);
	case ENTITY_INLINE:
		return d_expand_inline(c, entity->decl, e);
	case ENTITY_FUNCTION:
		d_fail(c, e->at, "call it, with ( )", "%s is a function",
		       e->text);
	default:
		d_fail(c, e->at, "declarations go outside the clauses",
		       "%s is a type", e->text);
	}
}

static struct value element_of_map(struct compiler *c, const struct expr *e,
				   struct variable *variable)
{
	size_t count = variable->keys.count;
	struct ir_value *keys = arena_array(c->arena, struct ir_value, count);

	if (e->list.count != count)
		d_fail(c, e->at, NULL, "%s takes %zu key%s, and this has %zu",
		       variable->name, count, count == 1 ? "" : "s",
		       e->list.count);
	for (size_t i = 0; i < count; i++) {
		const struct ctype *type = variable->keys.items[i];
		const struct expr *item = e->list.items[i];
		struct value key = d_value(c, item);

		/* Narrowing to an inferred type would merge keys that differ. */
		if (!variable->declared && type->kind == CTYPE_INT &&
		    key.type->kind == CTYPE_INT)
			type = key.type;
		keys[i] = d_coerce(c, item, key, type,
				   arena_printf(c->arena, "key %zu of %s",
						i + 1, variable->name))
				  .ir;
	}
	return d_variable(c, variable, (struct ir_values){ keys, count });
}

/* The module checks accesses to memory, but not an index into a variable. */
static void check_bounds(struct compiler *c, const struct expr *e,
			 struct value array, struct value index)
{
	struct ir_value count = ir_number(array.type->count);
	struct ir_builder *b = d_builder(c);
	struct ir_label *inside = ir_new_label(b);

	if (!array.variable)
		return;
	if (d_is_constant(index) &&
	    (uint64_t)index.ir.number >= array.type->count)
		d_fail(c, e->list.items[0]->at, NULL,
		       "%s has no element %" PRId64, array.type->name,
		       index.ir.number);
	ir_branch(b, IR_LT, d_convert(c, index, &d_ulong).ir, count, inside);
	ir_add(b, SONDE_OP_FAIL, IR_VALUES(ir_text("index out of bounds")));
	ir_place(b, inside);
}

static struct value element(struct compiler *c, const struct expr *e)
{
	struct value base = d_value(c, e->left), index;
	const struct ctype *type = base.type->target;
	struct ir_builder *b = d_builder(c);

	if (!type && base.type->kind != CTYPE_STRING)
		d_fail(c, e->at, NULL,
		       "[ ] needs an array, a pointer or a string, and this is %s",
		       base.type->name);
	if (e->list.count > 1)
		d_fail(c, e->at, NULL, "%s takes one index, and this has %zu",
		       base.type->name, e->list.count);
	index = d_convert(c, d_integer(c, e->list.items[0], "an index"),
			  &d_long);
	if (!type) {
		base = d_compute(c, &d_long, SONDE_OP_STR_AT, 0,
				 IR_VALUES(base.ir, index.ir));
		return d_convert(c, base, &d_char);
	}
	if (base.type->kind == CTYPE_ARRAY)
		check_bounds(c, e, base, index);
	else
		base = d_dereference(c, base, e->at);
	return d_subobject(c, base, type,
			   ir_binary(b, IR_MUL, index.ir,
				     ir_number(d_size_of(c, type))));
}

struct value d_index(struct compiler *c, const struct expr *e)
{
	const struct entity *entity = entity_of(c, e->left);

	if (is_args(e->left))
		return d_typed_argument(c, e);
	if (!entity || !has_keys(entity))
		return element(c, e);
	if (entity->kind == ENTITY_INLINE)
		return d_expand_inline(c, entity->decl, e);
	return element_of_map(c, e, entity->variable);
}

struct value d_dereference(struct compiler *c, struct value pointer,
			   struct position at)
{
	const struct ctype *type = pointer.type->target;

	if (!type)
		d_fail(c, at,
		       pointer.type->kind == CTYPE_INT ?
			       "cast it first, as in *(int *)arg0; a process's memory takes copyin()" :
			       NULL,
		       "%s is not a pointer", pointer.type->name);
	if (type->kind == CTYPE_VOID || type->kind == CTYPE_FUNCTION)
		d_fail(c, at, "cast it to a pointer to something else",
		       "%s points to nothing that can be read",
		       pointer.type->name);
	if (pointer.storage == STORAGE_NONE) {
		pointer.storage = STORAGE_MEMORY;
		pointer.space = type->user ? SPACE_USER : pointer.space;
	}
	pointer.type = type;
	return pointer;
}

struct value d_select(struct compiler *c, const struct expr *e)
{
	struct value base = d_value(c, e->left);
	const struct ctype *type = base.type->target ?: base.type;
	bool arrow = *e->op == '-';
	struct position at = e->at;
	struct member member;

	at.offset += at.length - strlen(e->text);
	at.length = strlen(e->text);
	if (type->kind != CTYPE_RECORD)
		d_fail(c, e->at,
		       base.type->kind == CTYPE_INT ?
			       "use args[N], or cast it, as in ((struct file *)arg0)->f_pos" :
			       NULL,
		       "%s has no members", base.type->name);
	if (arrow != !!base.type->target)
		d_fail(c, e->at, arrow ? "write '.'" : "write '->'",
		       "'%s' does not suit %s", e->op, base.type->name);
	if (arrow)
		base = d_dereference(c, base, e->at);
	if (base.storage == STORAGE_TRANSLATION)
		return d_translated_member(c, base, e->text, at);
	member = d_find_member(c, type, e->text, at);
	return d_member(c, base, &member);
}

struct value d_address_of(struct compiler *c, const struct expr *e)
{
	struct value object = e->kind == EXPR_SYMBOL ? d_symbol(c, e) :
						       d_object(c, e);
	struct value address;

	if (object.bits)
		d_fail(c, e->at, NULL, "a bit-field has no address");
	if (object.storage != STORAGE_MEMORY)
		d_fail(c, e->at, "alloca() gives memory that has an address",
		       "%s has no address",
		       object.variable ? "a D variable" : "this value");
	address = d_rvalue(d_pointer_to(c, object.type), object.ir);
	address.space = object.space;
	return address;
}
