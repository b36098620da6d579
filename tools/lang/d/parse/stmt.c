// SPDX-License-Identifier: GPL-2.0
/* Parses D's statements. Only the library's may loop, return or declare. */
#include "lang/d/parse/parser.h"

static struct stmt *parse_statement(struct parser *p);

/* "(" expression ")" statement */
static void parse_guarded(struct parser *p, struct stmt *stmt)
{
	d_expect(p, "(");
	stmt->expr = d_parse_expression(p);
	d_expect(p, ")");
	stmt->body = parse_statement(p);
}

/* "while" guarded | "return" expression ";" | field "=" assignment ";" */
static bool parse_library_statement(struct parser *p, struct stmt *stmt)
{
	if (d_accept(p, "while")) {
		stmt->kind = STMT_WHILE;
		parse_guarded(p, stmt);
		return true;
	}
	if (d_accept(p, "return")) {
		stmt->kind = STMT_RETURN;
	} else if (d_sees_type(p)) {
		stmt->kind = STMT_LOCAL;
		stmt->local = d_parse_field(p);
		d_expect(p, "=");
	} else {
		return false;
	}
	stmt->expr = d_parse_expression(p);
	d_expect(p, ";");
	return true;
}

static void reject_control_flow(struct parser *p)
{
	static const char *const words[] = { "for",    "while",	   "do",
					     "switch", "goto",	   "break",
					     "return", "continue", NULL };

	if (d_sees_any(p, words))
		fail(p->context->failure, p->token.at,
		     "it has 'if', '?:' and predicates; 'sonde stap' has loops",
		     "D has no '%s'", p->token.text);
}

/* statement: block | "if" guarded [ "else" statement ] | [ expression ] ";" */
static struct stmt *parse_statement(struct parser *p)
{
	struct stmt *stmt = arena_new(p->arena, struct stmt);

	d_descend(p);
	stmt->at = d_peek(p)->at;
	if (d_sees(p, "{")) {
		stmt->kind = STMT_BLOCK;
		stmt->body = d_parse_block(p);
	} else if (d_accept(p, ";")) {
		stmt->kind = STMT_BLOCK;
	} else if (d_accept(p, "if")) {
		stmt->kind = STMT_IF;
		parse_guarded(p, stmt);
		if (d_accept(p, "else"))
			stmt->otherwise = parse_statement(p);
	} else if (p->input || !parse_library_statement(p, stmt)) {
		reject_control_flow(p);
		stmt->expr = d_parse_expression(p);
		stmt->at = stmt->expr->at;
		/* The last statement of a block needs no ';'. */
		if (!d_accept(p, ";") && !d_sees(p, "}"))
			d_unexpected(p, "';'", NULL);
	}
	p->depth--;
	return stmt;
}

/* block: "{" { statement } "}" */
struct stmt *d_parse_block(struct parser *p)
{
	struct stmt *first = NULL, **last = &first;

	d_expect(p, "{");
	while (!d_accept(p, "}")) {
		if (d_peek(p)->kind == TOKEN_END)
			d_unexpected(p, "'}'", NULL);
		if (d_accept(p, ";"))
			continue;
		*last = parse_statement(p);
		last = &(*last)->next;
	}
	return first;
}
