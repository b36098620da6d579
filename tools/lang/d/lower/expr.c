// SPDX-License-Identifier: GPL-2.0
/* From an expression to the code for its kind. */
#include <string.h>

#include "lang/d/compiler.h"

/* Inlines nest further than the parser lets one expression. */
#define MAX_DEPTH 1000

static struct value size_of(struct compiler *c, const struct expr *e)
{
	const struct ctype *type = e->type ? d_resolve(c, e->type) : NULL;

	if (!type) {
		struct code outer = d_begin_dry_run(c);
		struct value object = d_object(c, e->left);

		c->code = outer;
		if (object.bits)
			d_fail(c, e->at, NULL, "a bit-field has no size");
		type = object.type;
	}
	return d_number(&d_ulong, d_size_of(c, type));
}

static struct value offset_of(struct compiler *c, const struct expr *e)
{
	const struct ctype *type = d_resolve(c, e->type);
	struct member member;

	if (type->kind != CTYPE_RECORD)
		d_fail(c, e->type->at, NULL,
		       "offsetof takes a struct or a union, and %s is neither",
		       type->name);
	member = d_find_member(c, type, e->text, e->at);
	if (member.bits)
		d_fail(c, e->at, NULL, "a bit-field has no offset");
	return d_number(&d_ulong, (int64_t)(member.offset / 8));
}

static struct value binary(struct compiler *c, const struct expr *e)
{
	struct value left;

	if (!strcmp(e->op, ",")) {
		d_effect(c, e->left);
		return d_value(c, e->right);
	}
	left = d_value(c, e->left);
	return d_arithmetic(c, e, left, d_value(c, e->right));
}

static struct value typed_symbol(struct compiler *c, const struct expr *e)
{
	const char *hint = arena_printf(
		c->arena,
		"declare it, as in 'extern long %s;', or take its address with '&'",
		e->text);
	struct value object = d_symbol(c, e);

	if (object.type->kind == CTYPE_VOID)
		d_fail(c, e->at, hint,
		       "the kernel does not give the type of %s", e->text);
	return object;
}

static bool is_assignment(const struct expr *e)
{
	return e->kind == EXPR_ASSIGN || e->kind == EXPR_POSTFIX ||
	       (e->kind == EXPR_UNARY && e->op[0] == e->op[1]);
}

static struct value evaluate(struct compiler *c, const struct expr *e)
{
	if (is_assignment(e))
		return d_assign(c, e, true);
	if (d_is_condition(e))
		return d_condition(c, e);
	switch (e->kind) {
	case EXPR_NUMBER:
		return d_convert(c, d_number(&d_long, (int64_t)e->number),
				 d_basic_type(e->text));
	case EXPR_STRING:
		return d_literal(c, e->text);
	case EXPR_NAME:
		return d_name(c, e);
	case EXPR_SYMBOL:
		return typed_symbol(c, e);
	case EXPR_AGGREGATION:
		d_fail(c, e->at,
		       "print it with printa(); for a value to compute with, use a variable",
		       "an aggregation has no value in a clause");
	case EXPR_CALL:
		return d_call(c, e);
	case EXPR_INDEX:
		return d_index(c, e);
	case EXPR_MEMBER:
		return d_select(c, e);
	case EXPR_UNARY:
		return d_unary(c, e);
	case EXPR_CHOICE:
		return d_choice(c, e);
	case EXPR_CAST:
		return d_cast(c, e);
	case EXPR_SIZEOF:
		return size_of(c, e);
	case EXPR_OFFSETOF:
		return offset_of(c, e);
	case EXPR_XLATE:
		return d_translate(c, e->at, d_value(c, e->left),
				   d_resolve(c, e->type));
	default:
		return binary(c, e);
	}
}

void d_count_steps(struct compiler *c, unsigned int steps)
{
	c->unit.steps += steps;
	if (c->depth > MAX_DEPTH || c->unit.steps > IR_MAX_STEPS / 2)
		fail(&c->failure, c->code.b.at,
		     "keep what inlines and translators give in variables, and use smaller types",
		     "this expands to too much code");
}

struct position d_enter(struct compiler *c, const struct expr *e)
{
	struct position before = c->code.b.at;

	if (!e->at.source->library)
		c->code.b.at = e->at;
	c->depth++;
	d_count_steps(c, D_EXPRESSION_STEPS);
	return before;
}

void d_leave(struct compiler *c, struct position before)
{
	c->code.b.at = before;
	c->depth--;
}

struct value d_object(struct compiler *c, const struct expr *e)
{
	struct position before = d_enter(c, e);
	struct value value = evaluate(c, e);

	d_leave(c, before);
	return value;
}

struct value d_value(struct compiler *c, const struct expr *e)
{
	struct position before = d_enter(c, e);
	struct value value = d_load(c, evaluate(c, e));

	d_leave(c, before);
	return value;
}

void d_effect(struct compiler *c, const struct expr *e)
{
	struct position before = d_enter(c, e);

	if (is_assignment(e))
		d_assign(c, e, false);
	else
		d_load(c, evaluate(c, e));
	d_leave(c, before);
}

struct value d_integer(struct compiler *c, const struct expr *e,
		       const char *what)
{
	struct value value = d_value(c, e);

	if (value.type->kind != CTYPE_INT)
		d_fail(c, e->at,
		       value.type->kind == CTYPE_POINTER ?
			       "cast it, as in (uintptr_t)p" :
			       NULL,
		       "%s must be an integer, and this is %s", what,
		       value.type->name);
	return value;
}

int64_t d_constant(struct compiler *c, const struct expr *e, const char *what)
{
	struct code outer = d_begin_dry_run(c);
	struct value value = d_integer(c, e, what);

	c->code = outer;
	if (!d_is_constant(value))
		d_fail(c, e->at,
		       "use numbers, enumerators, inlines and macro variables",
		       "%s must be a constant", what);
	return value.ir.number;
}

bool d_compiles(struct compiler *c, const struct expr *e)
{
	const struct failure failure = c->failure;
	const unsigned int depth = c->depth, errors = c->failure.diag->errors;
	const struct code outer = d_begin_dry_run(c);
	volatile bool good = false;

	c->quiet_errors++;
	if (!setjmp(c->failure.escape)) {
		d_value(c, e);
		good = true;
	}
	c->quiet_errors--;
	c->failure = failure;
	c->depth = depth;
	c->code = outer;
	if (c->failure.diag->errors != errors)
		give_up(&c->failure);
	return good;
}
