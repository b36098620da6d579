// SPDX-License-Identifier: GPL-2.0
/* Comparisons, the logical operators, and ?:. */
#include <string.h>

#include "lang/d/compiler.h"

enum truth {
	KNOWN_FALSE,
	KNOWN_TRUE,
	UNKNOWN
};

static int relation_of(const struct expr *e)
{
	return e->kind == EXPR_BINARY ? word_index(e->op, ir_relation_signs) :
					-1;
}

static bool is(const struct expr *e, const char *op)
{
	return (e->kind == EXPR_BINARY || e->kind == EXPR_UNARY) &&
	       !strcmp(e->op, op);
}

bool d_is_condition(const struct expr *e)
{
	return relation_of(e) >= 0 || is(e, "!") || is(e, "&&") ||
	       is(e, "||") || is(e, "^^");
}

static enum truth fold(enum ir_relation relation, struct ir_value x,
		       struct ir_value y)
{
	return x.var || y.var ? UNKNOWN : ir_holds(relation, x, y);
}

/* If a shell removed the quotes, a string looks like an unknown name. */
static struct value operand(struct compiler *c, const struct expr *e,
			    struct value other)
{
	int64_t unused;

	if (other.type->kind == CTYPE_STRING && d_undeclared(c, e) == e &&
	    !e->scope && !d_find_kernel_constant(c, e->text, &unused))
		d_fail(c, e->at, d_string_hint(c, e),
		       "%s has not been declared or assigned", e->text);
	return d_value(c, e);
}

/* The common type of the operands of a comparison or of ?:, or NULL. */
static const struct ctype *common_type(struct value x, struct value y)
{
	const struct ctype *a = x.type, *b = y.type;

	if (a->kind == CTYPE_INT && b->kind == CTYPE_INT)
		return d_common_type(a, b);
	if (a->kind == CTYPE_STRING || b->kind == CTYPE_STRING ||
	    (a->kind == CTYPE_ARRAY && d_is_text(a) && d_is_text(b)))
		return d_converts(x, &d_string) && d_converts(y, &d_string) ?
			       &d_string :
			       NULL;
	if (!d_is_compound(a) && d_converts(y, a) && !d_is_null(x))
		return a;
	return !d_is_compound(b) && d_converts(x, b) ? b : NULL;
}

static enum truth compare(struct compiler *c, const struct expr *e, bool when,
			  struct ir_label *target)
{
	struct value x = d_value(c, e->left), y = operand(c, e->right, x);
	enum ir_relation relation = relation_of(e);
	const struct ctype *type = common_type(x, y);

	if (!type || x.storage == STORAGE_TRANSLATION ||
	    y.storage == STORAGE_TRANSLATION) {
		x = d_decay(c, x);
		y = d_decay(c, y);
		type = common_type(x, y);
	}
	if (!type || (!d_is_scalar(type) && type != &d_string))
		d_reject_operands(c, e, x, y);
	x = d_convert(c, x, type);
	y = d_convert(c, y, type);
	ir_branch(d_builder(c), when ? relation : ir_negate(relation), x.ir,
		  y.ir, target);
	return fold(relation, x.ir, y.ir);
}

static enum truth test_value(struct compiler *c, const struct expr *e,
			     struct value x, bool when, struct ir_label *target)
{
	x = d_decay(c, x);
	if (!d_is_scalar(x.type))
		d_fail(c, e->at,
		       x.type->kind == CTYPE_STRING ?
			       "compare it, as in s != NULL" :
			       NULL,
		       "a condition is an integer or a pointer, and this is %s",
		       x.type->name);
	ir_branch(d_builder(c), when ? IR_NE : IR_EQ, x.ir, ir_number(0),
		  target);
	return fold(IR_NE, x.ir, ir_number(0));
}

static enum truth test(struct compiler *c, const struct expr *e, bool when,
		       struct ir_label *target);

/* @decisive is the value of the left side that skips the right one. */
static enum truth short_circuit(struct compiler *c, const struct expr *e,
				bool decisive, bool when,
				struct ir_label *target)
{
	struct ir_label *past = ir_new_label(d_builder(c));
	enum truth left, right;

	left = test(c, e->left, decisive, when == decisive ? target : past);
	right = test(c, e->right, when, target);
	ir_place(d_builder(c), past);
	return left == UNKNOWN || left == decisive ? left : right;
}

struct value d_condition(struct compiler *c, const struct expr *e)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value result = ir_new_copy(b, ir_number(0));
	struct ir_label *done = ir_new_label(b);
	enum truth truth;

	truth = test(c, e, false, done);
	ir_move(b, result, ir_number(1));
	ir_place(b, done);
	return d_rvalue(&d_int, truth == UNKNOWN ? result : ir_number(truth));
}

static enum truth test_operator(struct compiler *c, const struct expr *e,
				bool when, struct ir_label *target)
{
	struct value x;
	enum truth truth;

	if (relation_of(e) >= 0)
		return compare(c, e, when, target);
	if (is(e, "&&") || is(e, "||"))
		return short_circuit(c, e, is(e, "||"), when, target);
	if (is(e, "!")) {
		truth = test(c, e->left, !when, target);
		return truth == UNKNOWN ? truth : !truth;
	}
	x = d_condition(c, e->left);
	x.ir = ir_binary(d_builder(c), IR_XOR, x.ir,
			 d_condition(c, e->right).ir);
	return test_value(c, e, x, when, target);
}

static enum truth test(struct compiler *c, const struct expr *e, bool when,
		       struct ir_label *target)
{
	struct position before;
	enum truth truth;

	if (!d_is_condition(e))
		return test_value(c, e, d_value(c, e), when, target);
	before = d_enter(c, e);
	truth = test_operator(c, e, when, target);
	d_leave(c, before);
	return truth;
}

void d_branch(struct compiler *c, const struct expr *e, bool when,
	      struct ir_label *target)
{
	test(c, e, when, target);
}

static struct value arm(struct compiler *c, const struct expr *e)
{
	struct value value = d_value(c, e);

	if (value.storage == STORAGE_TRANSLATION ||
	    value.type->kind == CTYPE_RECORD || value.type->kind == CTYPE_VOID)
		d_fail(c, e->at, "choose between members, or plain pointers",
		       "?: cannot choose a value of type %s", value.type->name);
	return d_is_text(value.type) ? value : d_decay(c, value);
}

/* Moves @value to @result, and gives it as it was moved. */
static struct value choose(struct compiler *c, struct value result,
			   struct value value)
{
	value = d_convert(c, value, result.type);
	ir_move(d_builder(c), result.ir, value.ir);
	return value;
}

/* The first arm's conversion depends on the second, so its code comes last. */
struct value d_choice(struct compiler *c, const struct expr *e)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *second = ir_new_label(b), *first = ir_new_label(b);
	struct ir_label *done = ir_new_label(b);
	enum truth truth = test(c, e->test, false, second);
	struct value x = arm(c, e->left), y, result;
	const struct ctype *type;

	ir_jump(b, first);
	ir_place(b, second);
	y = arm(c, e->right);
	type = common_type(x, y);
	if (!type)
		d_fail(c, e->at,
		       d_string_hint(c, d_is_text(x.type) ? e->right : e->left),
		       "?: cannot choose between %s and %s", x.type->name,
		       y.type->name);
	result = d_temporary(c, type);
	y = choose(c, result, y);
	ir_jump(b, done);
	ir_place(b, first);
	x = choose(c, result, x);
	ir_place(b, done);
	if (truth != UNKNOWN && d_is_constant(truth ? x : y))
		return truth ? x : y;
	if (d_is_constant(x) || d_is_constant(y) || x.space == y.space)
		result.space = d_is_constant(x) ? y.space : x.space;
	else
		result.space = SPACE_WRITABLE;
	return result;
}
