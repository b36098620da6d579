// SPDX-License-Identifier: GPL-2.0
/* Parses D's expressions. */
#include <string.h>
#include <sys/param.h>

#include "lang/d/parse/parser.h"

static struct expr *parse_unary(struct parser *p);

static unsigned int height_of(const struct expr *e)
{
	return e ? e->height : 0;
}

/* Gives a copy of @e, which reaches from @start to the last token. */
static struct expr *finish(struct parser *p, struct position start,
			   struct expr e)
{
	e.at = position_span(start, p->last);
	e.height = MAX(MAX(height_of(e.left), height_of(e.right)),
		       height_of(e.test));
	vec_for_each(item, &e.list)
		e.height = MAX(e.height, (*item)->height);
	if (++e.height > D_MAX_DEPTH)
		fail(p->context->failure, p->last,
		     "keep parts of it in variables",
		     "this is nested more than %d deep", D_MAX_DEPTH);
	return arena_dup(p->arena, &e);
}

#define NEW(p, start, ...) finish(p, start, (struct expr){ __VA_ARGS__ })

/* list: [ assignment { "," assignment } ] */
struct expr_list d_parse_list(struct parser *p, const char *end)
{
	struct expr_list list = {};

	if (d_accept(p, end))
		return list;
	do
		vec_push(p->arena, &list, d_parse_assignment(p));
	while (d_accept(p, ","));
	if (!d_accept(p, end))
		d_unexpected(p, arena_printf(p->arena, "',' or '%s'", end),
			     NULL);
	return list;
}

/* keys: "[" list "]" */
static struct expr_list parse_keys(struct parser *p)
{
	if (d_sees(p, "]"))
		d_unexpected(p, "a key", "leave the brackets out");
	return d_parse_list(p, "]");
}

/* ( "self" | "this" ) "->" NAME */
static struct expr *parse_local(struct parser *p, struct token word)
{
	struct expr e = { .kind = EXPR_NAME,
			  .scope = *word.text == 's' ? SCOPE_THREAD :
						       SCOPE_CLAUSE };

	if (!d_accept(p, "->"))
		d_unexpected(p, "'->'",
			     arena_printf(p->arena, "write %s->NAME",
					  word.text));
	e.text = d_expect_new_name(p, "a variable's name").text;
	return finish(p, word.at, e);
}

/* "offsetof" "(" type "," NAME ")" */
static struct expr *parse_offsetof(struct parser *p, struct position start)
{
	struct expr e = { .kind = EXPR_OFFSETOF };

	d_expect(p, "(");
	e.type = d_parse_type(p);
	d_expect(p, ",");
	e.text = d_expect_name(p, "a member's name").text;
	d_expect(p, ")");
	return finish(p, start, e);
}

/* "xlate" "<" type ">" "(" expression ")" */
static struct expr *parse_xlate(struct parser *p, struct position start)
{
	struct expr e = { .kind = EXPR_XLATE };

	d_expect(p, "<");
	e.type = d_parse_type(p);
	d_expect(p, ">");
	d_expect(p, "(");
	e.left = d_parse_expression(p);
	d_expect(p, ")");
	return finish(p, start, e);
}

/* [ NAME ] "`" NAME */
static struct expr *parse_symbol(struct parser *p, struct position start,
				 const char *module)
{
	struct expr e = { .kind = EXPR_SYMBOL, .module = module };

	if (d_sees(p, "`"))
		fail(p->context->failure, p->token.at,
		     "take the address in a pid probe, and read it with copyin()",
		     "the symbols of processes are not supported");
	e.text = d_expect_name(p, "a kernel symbol's name").text;
	return finish(p, start, e);
}

/* NAME | NAME "(" list ")" | one of those above */
static struct expr *parse_named(struct parser *p)
{
	struct token name = d_take(p);
	struct expr e = { .kind = EXPR_NAME, .text = name.text };

	if (!strcmp(name.text, "self") || !strcmp(name.text, "this"))
		return parse_local(p, name);
	if (!strcmp(name.text, "offsetof"))
		return parse_offsetof(p, name.at);
	if (!strcmp(name.text, "xlate"))
		return parse_xlate(p, name.at);
	if (d_is_keyword(name.text))
		fail(p->context->failure, name.at,
		     d_is_type_keyword(name.text) ?
			     "declarations go outside the clauses" :
			     "if it is meant as a name, choose another",
		     "'%s' is a keyword, and is not allowed here", name.text);
	if (d_accept(p, "`"))
		return parse_symbol(p, name.at, name.text);
	if (d_accept(p, "(")) {
		e.kind = EXPR_CALL;
		e.list = d_parse_list(p, ")");
	}
	return finish(p, name.at, e);
}

/* A missing value often means that the shell has removed quotes or a $name. */
static const char *missing_value_hint(struct parser *p)
{
	char before = p->last.source->text[p->last.offset];

	if (d_sees(p, "/") && strchr("{;", before))
		return "a predicate goes before the '{'";
	if (d_sees(p, "/") && p->in_predicate &&
	    d_peek_character(&p->lexer) == '{')
		return "if the shell took a $name out, put the program in single quotes";
	if (d_sees(p, "%"))
		return "a format takes double quotes, as in \"%d\\n\"; the shell takes single ones off";
	if (d_sees(p, "/"))
		return "a string takes double quotes, as in \"/tmp\"; the shell takes single ones off";
	return NULL;
}

/* primary: NUMBER | STRING { STRING } | AGGREGATION [ keys ] | named | symbol */
static struct expr *parse_primary(struct parser *p)
{
	struct token token = *d_peek(p);
	struct expr e = { .text = token.text,
			  .number = token.number,
			  .quoted = token.quoted };
	struct buffer text = {};

	if (token.kind == TOKEN_NAME)
		return parse_named(p);
	if (d_accept(p, "`"))
		return parse_symbol(p, token.at, NULL);
	if (token.kind == TOKEN_END || token.kind == TOKEN_OPERATOR)
		d_unexpected(p, "a value", missing_value_hint(p));
	if (token.kind == TOKEN_STRING) {
		while (d_peek(p)->kind == TOKEN_STRING)
			buffer_puts(p->arena, &text, d_take(p).text);
		return NEW(p, token.at, .kind = EXPR_STRING,
			   .text = buffer_text(&text));
	}
	d_take(p);
	e.kind = token.kind == TOKEN_NUMBER ? EXPR_NUMBER : EXPR_AGGREGATION;
	if (e.kind == EXPR_AGGREGATION && d_accept(p, "["))
		e.list = parse_keys(p);
	return finish(p, token.at, e);
}

/* postfix: primary { keys | ( "." | "->" ) NAME | "++" | "--" } */
static struct expr *parse_postfix(struct parser *p, struct position start,
				  struct expr *left)
{
	for (;;) {
		struct expr e = { .left = left, .op = d_peek(p)->text };

		if (d_accept(p, "[")) {
			e.kind = EXPR_INDEX;
			e.list = parse_keys(p);
		} else if (d_accept(p, ".") || d_accept(p, "->")) {
			e.kind = EXPR_MEMBER;
			e.text = d_expect_name(p, "a member's name").text;
		} else if (d_accept(p, "++") || d_accept(p, "--")) {
			e.kind = EXPR_POSTFIX;
		} else {
			return left;
		}
		left = finish(p, start, e);
	}
}

/* After a "(": type ")" unary | expression ")" and its postfixes */
static struct expr *parse_parenthesis(struct parser *p, struct position start)
{
	struct expr e = { .kind = EXPR_CAST };

	if (!d_sees_cast(p)) {
		e.left = d_parse_expression(p);
		d_expect(p, ")");
		return parse_postfix(p, start, e.left);
	}
	e.type = d_parse_type(p);
	d_expect(p, ")");
	e.left = parse_unary(p);
	return finish(p, start, e);
}

/* After "sizeof": "(" type ")" | unary */
static struct expr *parse_sizeof(struct parser *p, struct position start)
{
	struct expr e = { .kind = EXPR_SIZEOF };
	struct position open = d_peek(p)->at;

	if (!d_accept(p, "(")) {
		e.left = parse_unary(p);
	} else if (d_sees_type(p)) {
		e.type = d_parse_type(p);
		d_expect(p, ")");
	} else {
		e.left = parse_parenthesis(p, open);
	}
	return finish(p, start, e);
}

/* unary: PREFIX unary | sizeof | parenthesis | postfix */
static struct expr *parse_unary(struct parser *p)
{
	static const char *const prefixes[] = { "-",	    "+", "!",  "~",
						"*",	    "&", "++", "--",
						"stringof", NULL };
	struct position start = d_peek(p)->at;
	struct expr *e;

	d_descend(p);
	if (d_sees_any(p, prefixes)) {
		const char *op = d_take(p).text;

		e = parse_unary(p);
		e = NEW(p, start, .kind = EXPR_UNARY, .op = op, .left = e);
	} else if (d_accept(p, "sizeof")) {
		e = parse_sizeof(p, start);
	} else if (d_accept(p, "(")) {
		e = parse_parenthesis(p, start);
	} else {
		e = parse_postfix(p, start, parse_primary(p));
	}
	p->depth--;
	return e;
}

/* A '/' that no value can follow closes the predicate. */
static bool closes_predicate(struct parser *p)
{
	char next = d_peek_character(&p->lexer);

	return p->in_predicate && (!next || strchr("{;,|?/", next));
}

/* 0 if no binary operator comes next. */
static unsigned int precedence(struct parser *p)
{
	if (d_peek(p)->kind != TOKEN_OPERATOR ||
	    strchr(",;)]}:?", *p->token.text) ||
	    (d_sees(p, "/") && closes_predicate(p)))
		return 0;
	return d_precedence(p->token.text);
}

/* binary: unary { OPERATOR unary }, by C's precedence */
static struct expr *parse_binary(struct parser *p, unsigned int least)
{
	struct position start = d_peek(p)->at;
	struct expr *left = parse_unary(p);
	unsigned int level;

	while ((level = precedence(p)) >= least) {
		const char *op = d_take(p).text;
		struct expr *right = parse_binary(p, level + 1);

		left = NEW(p, start, .kind = EXPR_BINARY, .op = op,
			   .left = left, .right = right);
	}
	return left;
}

/* choice: binary [ "?" expression ":" choice ] */
static struct expr *parse_choice(struct parser *p)
{
	struct position start = d_peek(p)->at;
	struct expr e = { .kind = EXPR_CHOICE, .test = parse_binary(p, 1) };

	if (!d_accept(p, "?"))
		return e.test;
	d_descend(p);
	e.left = d_parse_expression(p);
	d_expect(p, ":");
	e.right = parse_choice(p);
	p->depth--;
	return finish(p, start, e);
}

/* assignment: choice [ ( "=" | "+=" | ... ) assignment ] */
struct expr *d_parse_assignment(struct parser *p)
{
	struct position start = d_peek(p)->at;
	struct expr e = { .kind = EXPR_ASSIGN, .left = parse_choice(p) };
	const struct token *sign = d_peek(p);

	/* The comparisons have been taken by now. */
	if (sign->kind != TOKEN_OPERATOR || !strchr(sign->text, '='))
		return e.left;
	e.op = arena_strndup(p->arena, sign->text, strlen(sign->text) - 1);
	d_take(p);
	d_descend(p);
	e.right = d_parse_assignment(p);
	p->depth--;
	return finish(p, start, e);
}

/* expression: assignment { "," assignment } */
struct expr *d_parse_expression(struct parser *p)
{
	struct expr *left = d_parse_assignment(p);

	while (d_accept(p, ",")) {
		struct expr *right = d_parse_assignment(p);

		left = NEW(p, left->at, .kind = EXPR_BINARY, .op = ",",
			   .left = left, .right = right);
	}
	return left;
}
