// SPDX-License-Identifier: GPL-2.0
/* Assignments, which also declare the variables that they are first to name. */
#include <string.h>

#include "lang/d/compiler.h"

static void declare(struct compiler *c, const struct expr *target,
		    const struct ctype *type)
{
	const struct expr *name = d_undeclared(c, target);
	VEC(const struct ctype *) keys = {};
	struct code outer = d_begin_dry_run(c);
	struct variable *variable;

	vec_for_each(key, &target->list)
		vec_push(c->arena, &keys, d_key(c, *key).type);
	c->code = outer;
	if (type->kind == CTYPE_ARRAY && d_is_text(type))
		type = &d_string;
	variable = d_new_variable(c, name->at, name->scope, name->text, type);
	vec_for_each(key, &keys)
		vec_push(c->arena, &variable->keys, *key);
}

static struct value target_of(struct compiler *c, const struct expr *target)
{
	struct value object = d_object(c, target);
	const char *hint = "keep the new value in a variable of your own";

	if (object.storage == STORAGE_MEMORY &&
	    (object.space == SPACE_KERNEL || object.space == SPACE_USER))
		d_fail(c, target->at,
		       "only variables, and what alloca() and copyin() give, can be written",
		       "no script can write to %s memory",
		       object.space == SPACE_USER ? "a process's" :
						    "the kernel's");
	if (target->kind == EXPR_INDEX && object.type == &d_char)
		hint = "build a new string with substr() and strjoin()";
	if (object.storage == STORAGE_NONE ||
	    object.storage == STORAGE_TRANSLATION)
		d_fail(c, target->at, hint, "%s cannot be assigned to",
		       d_source_text(c, target->at));
	return object;
}

/* "t = 0" makes an int, and a later "t = timestamp" loses its upper half. */
static void warn_truncation(struct compiler *c, const struct expr *e,
			    struct value object, struct value value)
{
	const struct variable *variable = object.variable;

	if (!variable || variable->declared || object.type != variable->type ||
	    object.type->kind != CTYPE_INT || value.type->kind != CTYPE_INT ||
	    d_promote(object.type)->size >= value.type->size)
		return;
	if (d_is_constant(value) &&
	    d_convert(c, value, object.type).ir.number == value.ir.number)
		return;
	d_warn(c, e->at,
	       arena_printf(
		       c->arena,
		       "declare it before the clauses, or cast its first value to %s",
		       value.type->name),
	       "%s has the type of its first value, %s, so this %s is cut",
	       variable->name, object.type->name, value.type->name);
}

static struct value store(struct compiler *c, const struct expr *e,
			  struct value object, struct value value)
{
	value = d_coerce(c, e->right ?: e, value, object.type,
			 d_source_text(c, e->left->at));
	d_store(c, object, value);
	if (object.bits)
		value.ir = ir_convert(d_builder(c), value.ir,
				      IR_INTEGER(object.bits,
						 object.type->is_signed));
	return d_is_compound(object.type) ? object : value;
}

/* Whether other CPUs may be adding to it too. */
static bool is_counter(struct value object, struct value amount, const char *op)
{
	return d_is_word(object) && object.type->kind == CTYPE_INT &&
	       amount.type->kind == CTYPE_INT && strchr("+-", *op);
}

static struct value update(struct compiler *c, const struct expr *e,
			   struct value object, struct value amount, bool used)
{
	struct expr operation = *e;
	struct value before = {}, after = {};

	if (e->kind != EXPR_ASSIGN)
		operation.op = e->op + 1;
	if (used || !is_counter(object, amount, e->op)) {
		before = d_load(c, object);
		after = d_arithmetic(c, &operation, before, amount);
	}
	if (is_counter(object, amount, e->op)) {
		struct ir_value x = d_convert(c, amount, &d_long).ir;

		if (*e->op == '-')
			x = ir_binary(d_builder(c), IR_SUB, ir_number(0), x);
		d_add(c, object, x);
		after = used ? d_convert(c, after, object.type) : amount;
	} else {
		after = store(c, e, object, after);
	}
	return e->kind == EXPR_POSTFIX ? before : after;
}

struct value d_assign(struct compiler *c, const struct expr *e, bool used)
{
	struct value value = d_number(&d_int, 1), object;

	if (e->left->kind == EXPR_AGGREGATION)
		d_fail(c, e->at,
		       "write a statement such as @name[key] = count(); or @name[key] = sum(n);",
		       "an aggregation cannot be changed like this");
	/* "x = x + 1" needs an x, but "x += 1" makes one. */
	if (e->right)
		value = d_value(c, e->right);
	if (value.storage == STORAGE_TRANSLATION && value.type->target)
		d_fail(c, e->right->at, "keep the members that you need",
		       "a translated pointer cannot be assigned");
	if (e->right && d_undeclared(c, e->left))
		d_warn_single_quotes(c, e->right);
	if (d_undeclared(c, e->left))
		declare(c, e->left, e->right ? value.type : &d_long);
	object = target_of(c, e->left);
	warn_truncation(c, e, object, value);
	if (*e->op)
		return update(c, e, object, value, used);
	return store(c, e, object, value);
}
