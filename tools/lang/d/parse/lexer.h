/* SPDX-License-Identifier: GPL-2.0 */
/*
 * D's tokens. What a character means depends on where it is, such as the '/' of
 * a predicate or the '*' of a description, so the parser says which it expects.
 */
#ifndef SONDE_LANG_D_PARSE_LEXER_H
#define SONDE_LANG_D_PARSE_LEXER_H

#include "compiler/front/literal.h"
#include "lang/d/parse/ast.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME,
	TOKEN_AGGREGATION, /* with its '@' */
	TOKEN_NUMBER, /* @text names its type */
	TOKEN_STRING,
	TOKEN_OPERATOR,
	TOKEN_DESCRIPTION,
};

struct token {
	enum token_kind kind;
	struct position at;
	const char *text;
	uint64_t number;
	bool quoted; /* as in struct expr */
};

/* What all the sources of a program share. */
struct parse_context {
	struct arena *arena;
	struct failure *failure;
	const struct d_request *request;
	bool *args_used;
	/* Whether @name is known as a type, or with @value as anything else. */
	bool (*is_declared)(void *data, const char *name, bool value);
	void *data;
};

struct lexer {
	struct parse_context *context;
	const struct source *source;
	uint32_t offset;
	/* The directives before this offset have been run. */
	uint32_t directives_end;
};

struct token d_next_token(struct lexer *lexer);
/* TOKEN_END, or else all that can be a description, with its macros expanded. */
struct token d_next_description(struct lexer *lexer);
/* The first character of the next token. */
char d_peek_character(struct lexer *lexer);
/* Fails at a curly quote, a no-break space or the like, if @in has one. */
void d_reject_lookalikes(struct parse_context *ctx, struct position in);

/* The length of the name, or of the operator of several characters, at @text. */
size_t d_name_length(const char *text);
size_t d_long_operator_length(const char *text);
/* Higher for a binary operator that binds more tightly; 0 for other text. */
unsigned int d_precedence(const char *text);

/* macro.c. The text of the macro variable at @at, which starts with its '$'. */
const char *d_expand_macro(struct parse_context *ctx, struct position at);
void d_check_args_used(struct parse_context *ctx);

/* pragma.c. @at is the whole line of a directive. */
void d_run_directive(struct parse_context *ctx, struct position at);

#endif
