// SPDX-License-Identifier: GPL-2.0
/* The parser's helpers: peeking at tokens, and consuming them. */
#include "lang/d/parse/parser.h"

#include <string.h>

const struct token *d_peek(struct parser *p)
{
	if (!p->peeked)
		p->token = d_next_token(&p->lexer);
	p->peeked = true;
	return &p->token;
}

struct token d_take(struct parser *p)
{
	p->last = d_peek(p)->at;
	p->peeked = false;
	return p->token;
}

void d_unpeek(struct parser *p)
{
	if (p->peeked)
		p->lexer.offset = p->token.at.offset;
	p->peeked = false;
}

bool d_sees(struct parser *p, const char *word)
{
	const struct token *token = d_peek(p);

	return (token->kind == TOKEN_OPERATOR || token->kind == TOKEN_NAME) &&
	       *token->text == *word && !strcmp(token->text, word);
}

bool d_sees_any(struct parser *p, const char *const *words)
{
	return word_among(d_peek(p)->text, words) && d_sees(p, p->token.text);
}

bool d_accept(struct parser *p, const char *word)
{
	if (!d_sees(p, word))
		return false;
	d_take(p);
	return true;
}

_Noreturn void d_unexpected(struct parser *p, const char *wanted,
			    const char *hint)
{
	struct position at = d_peek(p)->at;

	if (p->token.kind == TOKEN_END)
		fail(p->context->failure, p->last.source ? p->last : at, hint,
		     "expected %s, but the program ends here", wanted);
	fail(p->context->failure, at, hint, "expected %s before '%.*s'", wanted,
	     (int)at.length, at.source->text + at.offset);
}

void d_expect(struct parser *p, const char *word)
{
	if (!d_accept(p, word))
		d_unexpected(p, arena_printf(p->arena, "'%s'", word), NULL);
}

bool d_is_keyword(const char *name)
{
	static const char *const keywords[] = {
		"auto",	    "break",  "case",	  "continue",	"default",
		"do",	    "else",   "extern",	  "for",	"goto",
		"if",	    "inline", "offsetof", "probe",	"provider",
		"register", "return", "self",	  "sizeof",	"static",
		"stringof", "switch", "this",	  "translator", "typedef",
		"while",    "xlate",  "counter",  "import",	NULL
	};

	return word_among(name, keywords) || d_is_type_keyword(name);
}

struct token d_expect_name(struct parser *p, const char *what)
{
	if (d_peek(p)->kind != TOKEN_NAME)
		d_unexpected(p, what, NULL);
	return d_take(p);
}

struct token d_expect_new_name(struct parser *p, const char *what)
{
	if (d_peek(p)->kind == TOKEN_NAME && d_is_keyword(p->token.text))
		d_unexpected(p, what, "a keyword cannot be a name");
	return d_expect_name(p, what);
}

void d_descend(struct parser *p)
{
	if (++p->depth > D_MAX_DEPTH)
		fail(p->context->failure, d_peek(p)->at,
		     "keep parts of it in variables",
		     "this is nested more than %d deep", D_MAX_DEPTH);
}
