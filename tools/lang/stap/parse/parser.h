/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the parser share. */
#ifndef SONDE_LANG_STAP_PARSE_PARSER_H
#define SONDE_LANG_STAP_PARSE_PARSER_H

#include "lang/stap/parse/ast.h"
#include "lang/stap/parse/lexer.h"

struct parser {
	struct arena *arena;
	struct failure *failure;
	const struct stap_options *options;
	const struct token *token; /* the next one */
	unsigned int depth;
	size_t copied; /* parts of probe points that brace expansion has made */
	size_t aliases;
	size_t constants;
	unsigned int loops; /* around this statement */
	struct function_decl *function; /* or NULL, in a probe */
};

/* preprocess.c. Its tokens have no macros, conditionals or invalid tokens. */
struct parser start_parser(struct arena *arena, struct failure *failure,
			   const struct stap_options *options,
			   const struct source *source);

/* parser.c. @text is an operator, a keyword or a name. */
bool peek(const struct parser *p, const char *text);
bool consume(struct parser *p, const char *text);
void expect(struct parser *p, const char *text);
const struct token *expect_name(struct parser *p, const char *what);
_Noreturn void unexpected(struct parser *p, const char *wanted);
/* Fails if the next token is a TOKEN_INVALID. */
void reject_invalid_token(struct parser *p);
/* Bounds the recursion; undo it with p->depth--. */
void descend(struct parser *p);
/* A node that starts at the next token, or with @left. */
struct node *start_node(struct parser *p, enum node_kind kind);
struct node *extend_node(struct parser *p, enum node_kind kind,
			 struct node *left);
/* Ends @node at the last token, once it has all its parts. */
struct node *finish_node(struct parser *p, struct node *node);

/* expr.c */
struct node *parse_expression(struct parser *p);
struct node *parse_literal(struct parser *p);
/* A literal that must be a NODE_NUMBER, or a NODE_STRING. */
struct node *parse_constant(struct parser *p, enum node_kind kind);
struct node *parse_name(struct parser *p, const char *what);
struct node *parse_slice(struct parser *p, const char *what);
struct node *parse_histogram(struct parser *p);
/*
 * Consumes @count, @sum and so on, and returns its enum sonde_stat_field, or
 * -1.
 */
int parse_extractor(struct parser *p);

/* const.c */
struct node *parse_const(struct parser *p);

/* stmt.c */
struct node *parse_block(struct parser *p);

#endif
