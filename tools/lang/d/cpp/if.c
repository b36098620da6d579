// SPDX-License-Identifier: GPL-2.0
/* Evaluates an #if in 64 bits. A name that is not a macro is 0. */
#include "compiler/ir/ir.h"
#include "lang/d/cpp/state.h"

/* These are C's literals, not D's. */
static const struct literal_syntax syntax = {
	.suffixes = true,
	.binary = true,
	.long_hex_escapes = true,
	.keeps_backslash = true,
};

struct evaluation {
	struct cpp *cpp;
	struct cpp_reader reader;
	struct cpp_token token;
	struct position end;
	unsigned int depth;
	unsigned int unused; /* not 0 in an operand whose value cannot matter */
};

static void look_at(struct evaluation *e, struct cpp_token token)
{
	e->token = token;
	if (token.kind == CPP_END)
		e->token.at = e->end;
}

static void advance(struct evaluation *e)
{
	look_at(e, cpp_next(&e->reader));
}

static _Noreturn void expected(struct evaluation *e, const char *what)
{
	fail(e->cpp->failure, e->token.at,
	     "#if takes integers, macros, defined(NAME) and C's operators",
	     "expected %s %s", what,
	     e->token.kind == CPP_END ?
		     "at the end of the condition" :
		     arena_printf(e->cpp->arena, "before '%s'", e->token.text));
}

static struct ir_value number(struct evaluation *e)
{
	struct literal_number n = literal_number(e->cpp->failure, &syntax,
						 e->token.text, e->token.at);
	struct ir_value value = ir_number((int64_t)n.value);

	value.type.is_signed = n.value <= INT64_MAX && !n.unsigneds;
	return value;
}

static struct ir_value character(struct evaluation *e)
{
	const char *rest = e->token.text + 1;
	int64_t code = *rest ? literal_character(&syntax, &rest) : 0;

	if (strcmp(rest, "'") || code > UINT8_MAX)
		fail(e->cpp->failure, e->token.at,
		     "write it as 'a', '\\n' or '\\x1b'",
		     "%s is not one character", e->token.text);
	return ir_number(code > INT8_MAX ? code - 256 : code);
}

/* defined: "defined" (NAME | "(" NAME ")") */
static struct ir_value defined(struct evaluation *e)
{
	const char *name;
	bool enclosed;

	look_at(e, cpp_next_raw(&e->reader));
	enclosed = cpp_is(&e->token, "(");
	if (enclosed)
		look_at(e, cpp_next_raw(&e->reader));
	name = cpp_macro_name(e->cpp, &e->token);
	if (enclosed) {
		look_at(e, cpp_next_raw(&e->reader));
		if (!cpp_is(&e->token, ")"))
			expected(e, "')'");
	}
	return ir_number(map_get(&e->cpp->macros, name) != NULL);
}

static struct ir_value conditional(struct evaluation *e);

/* primary: NUMBER | CHARACTER | defined | NAME | "(" conditional ")" */
static struct ir_value primary(struct evaluation *e)
{
	struct ir_value value = ir_number(0);

	if (e->token.kind == CPP_NUMBER) {
		value = number(e);
	} else if (*e->token.text == '\'') {
		value = character(e);
	} else if (cpp_is(&e->token, "defined")) {
		value = defined(e);
	} else if (cpp_is(&e->token, "(")) {
		advance(e);
		value = conditional(e);
		if (!cpp_is(&e->token, ")"))
			expected(e, "')'");
	} else if (*e->token.text == '$') {
		fail(e->cpp->failure, e->token.at,
		     "pass the value with -D, or test it in a predicate",
		     "'%s' has no value until after preprocessing",
		     e->token.text);
	} else if (e->token.kind != CPP_NAME) {
		expected(e, "a value");
	}
	advance(e);
	return value;
}

static void descend(struct evaluation *e)
{
	if (++e->depth > CPP_MAX_DEPTH)
		fail(e->cpp->failure, e->token.at, "split it over several #ifs",
		     "the condition is nested more than %d deep",
		     CPP_MAX_DEPTH);
}

/* unary: ("+" | "-" | "~" | "!")* primary */
static struct ir_value unary(struct evaluation *e)
{
	char sign = *e->token.text;
	struct ir_value value;

	if (!sign || !strchr("+-~!", sign) || e->token.text[1])
		return primary(e);
	descend(e);
	advance(e);
	value = unary(e);
	e->depth--;
	if (sign == '!')
		return ir_number(!value.number);
	if (sign == '~')
		return ir_evaluate(IR_XOR, value, ir_number(-1));
	return ir_evaluate(IR_MUL, value, ir_number(sign == '-' ? -1 : 1));
}

static struct ir_value apply(struct evaluation *e, const struct cpp_token *sign,
			     struct ir_value a, struct ir_value b)
{
	int relation = word_index(sign->text, ir_relation_signs);
	int op = word_index(sign->text, ir_operator_signs);
	bool shifts = op == IR_SHL || op == IR_SHR;

	if (cpp_is(sign, "&&"))
		return ir_number(a.number && b.number);
	if (cpp_is(sign, "||"))
		return ir_number(a.number || b.number);
	if (shifts && (uint64_t)b.number > 63 && !e->unused)
		fail(e->cpp->failure, sign->at, "shift by 0 to 63",
		     "cannot shift by %lld", (long long)b.number);
	if ((op == IR_DIV || op == IR_MOD) && !b.number && !e->unused)
		fail(e->cpp->failure, sign->at,
		     "a name that is not a macro counts as 0",
		     "division by zero");
	if (!shifts)
		a.type.is_signed &= b.type.is_signed;
	return relation < 0 ? ir_evaluate(op, a, b) :
			      ir_number(ir_holds(relation, a, b));
}

/* 0 for what is not one of C's binary operators. */
static size_t precedence(const struct cpp_token *token)
{
	return cpp_is(token, "^^") ? 0 : d_precedence(token->text);
}

/* binary: unary (OPERATOR unary)*, with operators that bind tighter than @floor */
static struct ir_value binary(struct evaluation *e, size_t floor)
{
	struct ir_value left = unary(e);

	while (precedence(&e->token) > floor) {
		struct cpp_token sign = e->token;
		bool decided = cpp_is(&sign, left.number ? "||" : "&&");
		struct ir_value right;

		advance(e);
		e->unused += decided;
		right = binary(e, precedence(&sign));
		e->unused -= decided;
		left = apply(e, &sign, left, right);
	}
	return left;
}

static struct ir_value branch(struct evaluation *e, const char *sign,
			      bool taken)
{
	struct ir_value value;

	if (!cpp_is(&e->token, sign))
		expected(e, "':'");
	advance(e);
	e->unused += !taken;
	value = conditional(e);
	e->unused -= !taken;
	return value;
}

/* conditional: binary ("?" conditional ":" conditional)? */
static struct ir_value conditional(struct evaluation *e)
{
	struct ir_value value;

	descend(e);
	value = binary(e, 0);
	if (cpp_is(&e->token, "?")) {
		struct ir_value yes = branch(e, "?", value.number);
		struct ir_value no = branch(e, ":", !value.number);

		value.number = value.number ? yes.number : no.number;
		value.type.is_signed = yes.type.is_signed && no.type.is_signed;
	}
	e->depth--;
	return value;
}

bool cpp_evaluate(struct cpp *cpp, struct cpp_tokens line)
{
	struct evaluation e = { .cpp = cpp,
				.reader = cpp_read_list(cpp, line),
				.end = line.items[line.count].at };
	struct ir_value value;

	advance(&e);
	value = conditional(&e);
	if (e.token.kind != CPP_END)
		expected(&e, "an operator");
	return value.number;
}
