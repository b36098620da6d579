// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the preprocessor, and its conditionals: %( CONDITION %? THEN %: ELSE %).
 * As in SystemTap, macros come first, so a @define counts in a skipped branch.
 */
#include "lang/stap/parse/parser.h"

static void copy_conditional(struct parser *p, struct token_list *out);

static bool ends_branch(const struct parser *p)
{
	return p->token->kind == TOKEN_END || peek(p, "%:") || peek(p, "%)");
}

static void copy_branch(struct parser *p, struct token_list *out)
{
	while (!ends_branch(p)) {
		reject_invalid_token(p);
		if (peek(p, "%("))
			copy_conditional(p, out);
		else
			vec_push(p->arena, out, *p->token++);
	}
}

static void take_branch(struct parser *p, struct token_list *out, bool chosen)
{
	if (chosen) {
		copy_branch(p, out);
		return;
	}
	for (size_t open = 0; p->token->kind != TOKEN_END; p->token++) {
		if (!open && ends_branch(p))
			return;
		open += peek(p, "%(");
		open -= peek(p, "%)");
	}
}

static void copy_conditional(struct parser *p, struct token_list *out)
{
	struct position at = p->token++->at;
	bool holds = parse_condition(p);

	descend(p);
	expect(p, "%?");
	take_branch(p, out, holds);
	if (consume(p, "%:"))
		take_branch(p, out, !holds);
	if (p->token->kind == TOKEN_END)
		fail(p->failure, at, "add a '%)' at its end",
		     "this conditional is never closed");
	expect(p, "%)");
	p->depth--;
}

static void choose_branches(struct parser *p)
{
	struct token_list out = { 0 };

	copy_branch(p, &out);
	if (p->token->kind != TOKEN_END)
		fail(p->failure, p->token->at,
		     "a conditional is %( CONDITION %? THEN %: ELSE %)",
		     "this '%s' has no matching '%%('", p->token->text);
	vec_push(p->arena, &out, *p->token);
	p->token = out.items;
}

/* A pass copies all tokens, and few of the library's files need one. */
static bool has_directives(const struct token *token)
{
	for (; token->kind != TOKEN_END; token++)
		if (token->kind == TOKEN_INVALID ||
		    (token->kind == TOKEN_OPERATOR && *token->text == '%') ||
		    (token->kind == TOKEN_NAME && *token->text == '@'))
			return true;
	return false;
}

struct parser start_parser(struct arena *arena, struct failure *failure,
			   const struct stap_options *options,
			   const struct source *source)
{
	struct parser p = { .arena = arena,
			    .failure = failure,
			    .options = options };

	p.token = tokenize(&p, source);
	if (has_directives(p.token))
		expand_macros(&p);
	if (has_directives(p.token))
		choose_branches(&p);
	return p;
}
