// SPDX-License-Identifier: GPL-2.0
/* Splits a D program into tokens, on demand. */
#include "lang/d/parse/lexer.h"

#include <ctype.h>
#include <string.h>

#include "base/lookalike.h"

#define NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define DESCRIPTION_CHARACTERS NAME_CHARACTERS "-+.:?*\\[]!$`"

static const struct literal_syntax syntax = { .suffixes = true,
					      .keeps_backslash = true };

static const char *here(const struct lexer *l)
{
	return l->source->text + l->offset;
}

/* strspn() would build its table anew for each name. */
size_t d_name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static struct position ahead(const struct lexer *l, size_t length)
{
	return (struct position){ l->source, l->offset, length };
}

static struct token take(struct lexer *l, enum token_kind kind, size_t length)
{
	struct token token = {
		.kind = kind,
		.at = ahead(l, length),
		.text = arena_strndup(l->context->arena, here(l), length),
	};

	l->offset += length;
	return token;
}

static bool starts_line(const struct lexer *l)
{
	const char *c = here(l);

	while (c > l->source->text && (c[-1] == ' ' || c[-1] == '\t'))
		c--;
	return c == l->source->text || c[-1] == '\n';
}

static void skip_directive(struct lexer *l)
{
	struct position line = ahead(l, strcspn(here(l), "\n"));

	l->offset += line.length;
	/* The parser may go back, and read a line again. */
	if (line.offset < l->directives_end)
		return;
	l->directives_end = l->offset;
	if (line.offset || l->source->text[1] != '!')
		d_run_directive(l->context, line);
}

static void skip_space(struct lexer *l)
{
	for (;;) {
		const char *c = here(l);
		size_t comment =
			literal_comment(l->context->failure, c, ahead(l, 2));

		if (isspace((unsigned char)*c) ||
		    (c[0] == '\\' && c[1] == '\n'))
			l->offset++;
		else if (comment)
			l->offset += comment;
		else if (*c == '#' && starts_line(l))
			skip_directive(l);
		else
			return;
	}
}

char d_peek_character(struct lexer *l)
{
	skip_space(l);
	return *here(l);
}

/* The first of C's types that the constant fits, as its base and suffix allow. */
static const char *type_of_constant(struct literal_number n)
{
	if (!n.longs && !n.unsigneds && n.value <= INT32_MAX)
		return "int";
	if (!n.longs && (n.unsigneds || !n.decimal) && n.value <= UINT32_MAX)
		return "unsigned int";
	if (!n.unsigneds && n.value <= INT64_MAX)
		return n.longs > 1 ? "long long" : "long";
	return n.longs > 1 ? "unsigned long long" : "unsigned long";
}

/* The text has a sign only if it is a macro's argument. */
static struct token as_number(struct lexer *l, struct token token)
{
	struct literal_number number =
		literal_number(l->context->failure, &syntax,
			       token.text + strspn(token.text, "+-"), token.at);

	token.kind = TOKEN_NUMBER;
	token.number = *token.text == '-' ? -number.value : number.value;
	token.text = type_of_constant(number);
	return token;
}

void d_reject_lookalikes(struct parse_context *ctx, struct position in)
{
	for (uint32_t i = in.offset; i < in.offset + in.length; i++)
		reject_lookalike(ctx->arena, ctx->failure, in.source->text + i,
				 (struct position){ in.source, i, 0 });
}

static _Noreturn void reject_unclosed(struct lexer *l, struct position quote)
{
	/* U+2018 to U+201F. Other lookalikes do no harm in a string. */
	for (uint32_t i = l->offset; i > quote.offset; i--) {
		const char *c = l->source->text + i;
		struct position at = { l->source, i, 1 };

		if (!strncmp(c, "\xe2\x80", 2) && (c[2] & 0xf8) == 0x98)
			d_reject_lookalikes(l->context, at);
	}
	literal_unclosed(l->context->failure, quote);
}

static struct token read_quoted(struct lexer *l, struct buffer *text)
{
	struct token token = { .kind = TOKEN_STRING, .at = ahead(l, 1) };
	const char *end = here(l);
	bool closed = literal_quoted(l->context->arena, &syntax, &end, text);

	l->offset = end - l->source->text;
	if (!closed)
		reject_unclosed(l, token.at);
	token.at.length = l->offset - token.at.offset;
	token.text = buffer_text(text);
	return token;
}

static struct token read_characters(struct lexer *l)
{
	struct buffer text = {};
	struct token token = read_quoted(l, &text);

	if (!text.length || text.length > sizeof(token.number))
		fail(l->context->failure, token.at,
		     arena_printf(l->context->arena,
				  "a string takes double quotes: \"%.*s\"",
				  (int)token.at.length - 2,
				  l->source->text + token.at.offset + 1),
		     "single quotes hold 1 to %zu characters",
		     sizeof(token.number));
	for (size_t i = 0; i < text.length; i++)
		token.number = token.number << 8 | (unsigned char)text.data[i];
	/* A char is signed. */
	if (text.length == 1 && token.number > INT8_MAX)
		token.number -= UINT8_MAX + 1;
	token.kind = TOKEN_NUMBER;
	token.text = text.length > sizeof(int) ? "long" : "int";
	token.quoted = text.length > 1;
	return token;
}

static size_t macro_length(const char *text)
{
	size_t signs = 1 + (text[1] == '$');

	return signs +
	       strspn(text + signs, isdigit((unsigned char)text[signs]) ?
					    "0123456789" :
					    NAME_CHARACTERS);
}

/* $1 is a number or a name, whichever its argument is, and $$1 a string. */
static struct token read_macro(struct lexer *l)
{
	struct token token = take(l, TOKEN_STRING, macro_length(here(l)));
	const char *macro = token.text;

	token.text = d_expand_macro(l->context, token.at);
	if (macro[1] == '$')
		return token;
	if (isdigit((unsigned char)token.text[strspn(token.text, "+-") == 1]))
		return as_number(l, token);
	if (!*token.text || token.text[d_name_length(token.text)])
		fail(l->context->failure, token.at,
		     arena_printf(l->context->arena,
				  "write $%s to take it as a string", macro),
		     "%s is '%s', which is neither a number nor a name", macro,
		     token.text);
	token.kind = TOKEN_NAME;
	return token;
}

static _Noreturn void reject_character(const struct lexer *l)
{
	size_t length = 1;

	while ((here(l)[length] & 0xc0) == 0x80)
		length++;
	reject_lookalike(l->context->arena, l->context->failure, here(l),
			 ahead(l, length));
	if (*here(l) == '#')
		fail(l->context->failure, ahead(l, 1),
		     "comments are /* like this */",
		     "a '#' must start its line");
	fail(l->context->failure, ahead(l, length),
	     *here(l) ? NULL : "save the script as UTF-8",
	     "the byte 0x%02x has no meaning here", (unsigned char)*here(l));
}

size_t d_long_operator_length(const char *text)
{
	static const char *const operators[] = {
		"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
		"<=",  ">=",  "==",  "!=", "&&", "||", "^^", "+=",
		"-=",  "*=",  "/=",  "%=", "&=", "|=", "^=",
	};

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (*text == *operators[i] &&
		    !strncmp(text, operators[i], strlen(operators[i])))
			return strlen(operators[i]);
	return 0;
}

unsigned int d_precedence(const char *text)
{
	static const char *const levels[][5] = {
		{ "||" },	   { "^^" },
		{ "&&" },	   { "|" },
		{ "^" },	   { "&" },
		{ "==", "!=" },	   { "<", "<=", ">", ">=" },
		{ "<<", ">>" },	   { "+", "-" },
		{ "*", "/", "%" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		if (word_among(text, levels[i]))
			return i + 1;
	return 0;
}

struct token d_next_token(struct lexer *l)
{
	unsigned char c = d_peek_character(l);
	struct buffer text = {};

	if (l->offset == l->source->size)
		return take(l, TOKEN_END, 0);
	if (isdigit(c))
		return as_number(l, take(l, TOKEN_NUMBER,
					 strspn(here(l), NAME_CHARACTERS ".")));
	if (isalpha(c) || c == '_')
		return take(l, TOKEN_NAME, d_name_length(here(l)));
	if (c == '@')
		return take(l, TOKEN_AGGREGATION,
			    1 + d_name_length(here(l) + 1));
	if (c == '"')
		return read_quoted(l, &text);
	if (c == '\'')
		return read_characters(l);
	if (c == '$')
		return read_macro(l);
	if (!c || !strchr("+-*/%&|^~!<>=?:;,.()[]{}`", c))
		reject_character(l);
	return take(l, TOKEN_OPERATOR, d_long_operator_length(here(l)) ?: 1);
}

struct token d_next_description(struct lexer *l)
{
	struct arena *arena = l->context->arena;
	struct buffer text = {};
	struct token token;

	skip_space(l);
	token = take(l, TOKEN_DESCRIPTION,
		     strspn(here(l), DESCRIPTION_CHARACTERS));
	for (uint32_t i = 0; i < token.at.length;) {
		struct position at = { l->source, token.at.offset + i, 1 };

		if (token.text[i] == '$') {
			at.length = macro_length(token.text + i);
			buffer_puts(arena, &text,
				    d_expand_macro(l->context, at));
		} else {
			buffer_putc(arena, &text, token.text[i]);
		}
		i += at.length;
	}
	token.text = buffer_text(&text);
	if (!token.at.length)
		token.kind = TOKEN_END;
	return token;
}
