// SPDX-License-Identifier: GPL-2.0
/* Evaluates an #if in 64 bits. A name that is not a macro is 0. */
#include "compiler/front/literal.h"
#include "lang/d/cpp/state.h"

/* These are C's literals, not D's. */
static const struct literal_syntax syntax = {
	.suffixes = true,
	.binary = true,
	.long_hex_escapes = true,
	.keeps_backslash = true,
};

struct value {
	uint64_t bits;
	bool is_unsigned;
};

struct evaluation {
	struct cpp *cpp;
	struct cpp_reader reader;
	struct cpp_token token;
	struct position end;
	unsigned int depth;
	unsigned int unused; /* not 0 in an operand whose value cannot matter */
};

static struct value truth(bool holds)
{
	return (struct value){ holds, false };
}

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

static struct value number(struct evaluation *e)
{
	struct literal_number n = literal_number(e->cpp->failure, &syntax,
						 e->token.text, e->token.at);

	return (struct value){ n.value, n.value > INT64_MAX || n.unsigneds };
}

static struct value character(struct evaluation *e)
{
	const char *rest = e->token.text + 1;
	uint64_t code = *rest ? literal_character(&syntax, &rest) : 0;

	if (strcmp(rest, "'") || code > UINT8_MAX)
		fail(e->cpp->failure, e->token.at,
		     "write it as 'a', '\\n' or '\\x1b'",
		     "%s is not one character", e->token.text);
	return (struct value){ code > INT8_MAX ? code - 256 : code, false };
}

/* defined: "defined" (NAME | "(" NAME ")") */
static struct value defined(struct evaluation *e)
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
	return truth(map_get(&e->cpp->macros, name));
}

static struct value conditional(struct evaluation *e);

/* primary: NUMBER | CHARACTER | defined | NAME | "(" conditional ")" */
static struct value primary(struct evaluation *e)
{
	struct value value = { 0 };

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
static struct value unary(struct evaluation *e)
{
	char sign = *e->token.text;
	struct value value;

	if (!sign || !strchr("+-~!", sign) || e->token.text[1])
		return primary(e);
	descend(e);
	advance(e);
	value = unary(e);
	e->depth--;
	if (sign == '!')
		return truth(!value.bits);
	if (sign != '+')
		value.bits = sign == '-' ? -value.bits : ~value.bits;
	return value;
}

static struct value divide(struct evaluation *e, const struct cpp_token *sign,
			   struct value a, struct value b)
{
	bool rest = cpp_is(sign, "%");
	int64_t x = a.bits, y = b.bits;

	if (!y && !e->unused)
		fail(e->cpp->failure, sign->at,
		     "a name that is not a macro counts as 0",
		     "division by zero");
	if (!y)
		a.bits = 0;
	else if (a.is_unsigned)
		a.bits = rest ? a.bits % b.bits : a.bits / b.bits;
	else if (y == -1) /* which would trap on the lowest number */
		a.bits = rest ? 0 : -a.bits;
	else
		a.bits = rest ? x % y : x / y;
	return a;
}

static struct value shift(struct evaluation *e, const struct cpp_token *sign,
			  struct value a, uint64_t count)
{
	if (count > 63 && !e->unused)
		fail(e->cpp->failure, sign->at, "shift by 0 to 63",
		     "cannot shift by %lld", (long long)count);
	count &= 63;
	if (cpp_is(sign, "<<"))
		a.bits <<= count;
	else if (a.is_unsigned)
		a.bits >>= count;
	else
		a.bits = (int64_t)a.bits >> count;
	return a;
}

static struct value compare(const char *sign, struct value a, struct value b)
{
	bool less = a.is_unsigned ? a.bits < b.bits :
				    (int64_t)a.bits < (int64_t)b.bits;

	if (a.bits == b.bits)
		return truth(*sign != '!' && sign[1] == '=');
	return truth(*sign == '!' || *sign == (less ? '<' : '>'));
}

static struct value apply(struct evaluation *e, const struct cpp_token *sign,
			  struct value a, struct value b)
{
	if (cpp_is(sign, "&&"))
		return truth(a.bits && b.bits);
	if (cpp_is(sign, "||"))
		return truth(a.bits || b.bits);
	if (cpp_is(sign, "<<") || cpp_is(sign, ">>"))
		return shift(e, sign, a, b.bits);
	a.is_unsigned |= b.is_unsigned;
	switch (*sign->text) {
	case '/':
	case '%':
		return divide(e, sign, a, b);
	case '*':
		return (struct value){ a.bits * b.bits, a.is_unsigned };
	case '+':
		return (struct value){ a.bits + b.bits, a.is_unsigned };
	case '-':
		return (struct value){ a.bits - b.bits, a.is_unsigned };
	case '&':
		return (struct value){ a.bits & b.bits, a.is_unsigned };
	case '^':
		return (struct value){ a.bits ^ b.bits, a.is_unsigned };
	case '|':
		return (struct value){ a.bits | b.bits, a.is_unsigned };
	default:
		return compare(sign->text, a, b);
	}
}

/* 0 for what is no binary operator. */
static size_t precedence(const struct cpp_token *token)
{
	static const char *const levels[][5] = {
		{ "||" },
		{ "&&" },
		{ "|" },
		{ "^" },
		{ "&" },
		{ "==", "!=" },
		{ "<", ">", "<=", ">=" },
		{ "<<", ">>" },
		{ "+", "-" },
		{ "*", "/", "%" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		for (const char *const *sign = levels[i]; *sign; sign++)
			if (cpp_is(token, *sign))
				return i + 1;
	return 0;
}

/* binary: unary (OPERATOR unary)*, with operators that bind tighter than @floor */
static struct value binary(struct evaluation *e, size_t floor)
{
	struct value left = unary(e);

	while (precedence(&e->token) > floor) {
		struct cpp_token sign = e->token;
		bool decided = cpp_is(&sign, left.bits ? "||" : "&&");
		struct value right;

		advance(e);
		e->unused += decided;
		right = binary(e, precedence(&sign));
		e->unused -= decided;
		left = apply(e, &sign, left, right);
	}
	return left;
}

static struct value branch(struct evaluation *e, const char *sign, bool taken)
{
	struct value value;

	if (!cpp_is(&e->token, sign))
		expected(e, "':'");
	advance(e);
	e->unused += !taken;
	value = conditional(e);
	e->unused -= !taken;
	return value;
}

/* conditional: binary ("?" conditional ":" conditional)? */
static struct value conditional(struct evaluation *e)
{
	struct value value;

	descend(e);
	value = binary(e, 0);
	if (cpp_is(&e->token, "?")) {
		struct value yes = branch(e, "?", value.bits);
		struct value no = branch(e, ":", !value.bits);

		value.bits = value.bits ? yes.bits : no.bits;
		value.is_unsigned = yes.is_unsigned || no.is_unsigned;
	}
	e->depth--;
	return value;
}

bool cpp_evaluate(struct cpp *cpp, struct cpp_tokens line)
{
	struct evaluation e = { .cpp = cpp,
				.reader = cpp_read_list(cpp, line),
				.end = line.items[line.count].at };
	struct value value;

	advance(&e);
	value = conditional(&e);
	if (e.token.kind != CPP_END)
		expected(&e, "an operator");
	return value.bits;
}
