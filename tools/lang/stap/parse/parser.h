/* SPDX-License-Identifier: GPL-2.0 */
/* What the lexer, the preprocessor and the parts of the parser share. */
#ifndef SONDE_LANG_STAP_PARSE_PARSER_H
#define SONDE_LANG_STAP_PARSE_PARSER_H

#include "compiler/front/literal.h"
#include "lang/stap/parse/ast.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME, /* also $name and @name */
	TOKEN_KEYWORD,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_OPERATOR,
	TOKEN_INVALID, /* "%{" or a missing "$1": an error unless it is skipped */
};

struct token {
	enum token_kind kind;
	struct position at;
	const char *text; /* of a string, its value */
	int64_t number;
	bool adjacent; /* no space comes before it */
};

NAMED_VEC(token_list, struct token);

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

/* lexer.c. All the tokens up to TOKEN_END, with the arguments put in. */
const struct token *tokenize(const struct parser *p,
			     const struct source *source);

/* macro.c. Replaces the parser's tokens with their expansion. */
void expand_macros(struct parser *p);

/* preprocess_condition.c. Takes what follows a "%(", and says if it holds. */
bool parse_condition(struct parser *p);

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
struct node *parse_enclosed(struct parser *p);
struct node *parse_literal(struct parser *p);
/* A literal that must be a NODE_NUMBER, or a NODE_STRING. */
struct node *parse_constant(struct parser *p, enum node_kind kind);
struct node *parse_name(struct parser *p, const char *what);
struct node *parse_slice(struct parser *p, const char *what);
struct node *parse_histogram(struct parser *p);
/* Takes @count, @sum or the like. Returns its enum sonde_stat_field, or -1. */
int parse_extractor(struct parser *p);

/* const.c */
struct node *parse_const(struct parser *p);

/* stmt.c */
struct node *parse_block(struct parser *p);

#endif
