// SPDX-License-Identifier: GPL-2.0
/* Arithmetic, on integers and pointers. */
#include <string.h>

#include "lang/d/compiler.h"

struct value d_unary(struct compiler *c, const struct expr *e)
{
	struct value x;

	if (*e->op == '&')
		return d_address_of(c, e->left);
	x = d_value(c, e->left);
	if (*e->op == '*')
		return d_dereference(c, x, e->at);
	if (!strcmp(e->op, "stringof") &&
	    (d_is_scalar(x.type) || x.type->target ||
	     x.type->kind == CTYPE_STRING))
		return d_to_string(c, x);
	if (x.type->kind != CTYPE_INT)
		d_fail(c, e->at, NULL, "'%s' cannot be applied to %s", e->op,
		       x.type->name);
	x = d_convert(c, x, d_promote(x.type));
	if (*e->op == '-')
		x.ir = ir_binary(d_builder(c), IR_SUB, d_number(x.type, 0).ir,
				 x.ir);
	if (*e->op == '~')
		x.ir = ir_binary(d_builder(c), IR_XOR, x.ir, ir_number(-1));
	return x;
}

_Noreturn void d_reject_operands(struct compiler *c, const struct expr *e,
				 struct value x, struct value y)
{
	const char *hint = NULL;

	if (e->right && d_is_text(x.type))
		hint = d_string_hint(c, e->right);
	if (!hint && d_is_text(y.type))
		hint = d_string_hint(c, e->left);
	if (!hint && *e->op == '+' && d_is_text(x.type) && d_is_text(y.type))
		hint = "join strings with strjoin()";
	if (!hint && d_is_scalar(x.type) && d_is_scalar(y.type))
		hint = "cast one of them";
	d_fail(c, e->at, hint, "'%s' cannot be applied to %s and %s", e->op,
	       x.type->name, y.type->name);
}

static struct ir_value stride(struct compiler *c, const struct ctype *pointer)
{
	const struct ctype *type = pointer->target;

	if (type->kind == CTYPE_VOID)
		return ir_number(1);
	return ir_number(d_size_of(c, type) ?: 1);
}

static struct value step_pointer(struct compiler *c, enum ir_operator op,
				 struct value pointer, struct value count)
{
	struct ir_builder *b = d_builder(c);

	pointer.ir =
		ir_binary(b, op, pointer.ir,
			  ir_binary(b, IR_MUL, d_convert(c, count, &d_long).ir,
				    stride(c, pointer.type)));
	return pointer;
}

static struct value on_pointers(struct compiler *c, const struct expr *e,
				enum ir_operator op, struct value x,
				struct value y)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value bytes;

	if ((op == IR_ADD || op == IR_SUB) && x.type->target &&
	    y.type->kind == CTYPE_INT)
		return step_pointer(c, op, x, y);
	if (op == IR_ADD && y.type->target && x.type->kind == CTYPE_INT)
		return step_pointer(c, op, y, x);
	if (op != IR_SUB || !x.type->target || !d_same_type(x.type, y.type))
		d_reject_operands(c, e, x, y);
	bytes = ir_binary(b, IR_SUB, d_convert(c, x, &d_long).ir, y.ir);
	return d_rvalue(&d_long,
			ir_binary(b, IR_DIV, bytes, stride(c, x.type)));
}

struct value d_arithmetic(struct compiler *c, const struct expr *e,
			  struct value x, struct value y)
{
	enum ir_operator op = word_index(e->op, ir_operator_signs);
	bool shifts = op == IR_SHL || op == IR_SHR;
	const struct ctype *type;

	x = d_decay(c, x);
	y = d_decay(c, y);
	if (x.type->kind != CTYPE_INT || y.type->kind != CTYPE_INT)
		return on_pointers(c, e, op, x, y);
	if ((op == IR_DIV || op == IR_MOD) && d_is_null(y))
		d_fail(c, e->at, NULL, "this divides by zero");
	type = shifts ? d_promote(x.type) : d_common_type(x.type, y.type);
	if (!shifts)
		y = d_convert(c, y, type);
	x = d_convert(c, x, type);
	x.ir = ir_binary(d_builder(c), op, x.ir, y.ir);
	x.space = x.space ?: y.space;
	return x;
}
