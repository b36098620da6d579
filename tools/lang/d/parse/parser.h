/* SPDX-License-Identifier: GPL-2.0 */
/* D's recursive-descent parser. Each grammar rule is above its function. */
#ifndef SONDE_LANG_D_PARSE_PARSER_H
#define SONDE_LANG_D_PARSE_PARSER_H

#include "base/map.h"
#include "lang/d/parse/lexer.h"

/* The deepest nesting. It is large since lookup tables are chains of ?:. */
#define D_MAX_DEPTH 600

struct parser {
	struct parse_context *context;
	struct arena *arena;
	struct lexer lexer;
	struct token token; /* the next, if @peeked */
	bool peeked;
	struct position last; /* of the token that was taken */
	unsigned int depth;
	bool in_predicate;
	struct d_input *input; /* NULL for the library */
	/* Declared so far; a type's value is this map itself. */
	struct map *names;
	struct decl_list *decls;
};

/* Adds to @decls. @names lasts from one source of a program to the next. */
void d_parse(struct parse_context *context, const struct source *source,
	     struct d_input *input, struct map *names, struct decl_list *decls);

/* parser.c. A word is an operator or a name. */
const struct token *d_peek(struct parser *p);
struct token d_take(struct parser *p);
/* Returns the peeked token to the lexer. */
void d_unpeek(struct parser *p);
bool d_sees(struct parser *p, const char *word);
/* @words end with a NULL. */
bool d_sees_any(struct parser *p, const char *const *words);
bool d_accept(struct parser *p, const char *word);
void d_expect(struct parser *p, const char *word);
struct token d_expect_name(struct parser *p, const char *what);
/* The kernel's names may be D's keywords. A program's may not. */
struct token d_expect_new_name(struct parser *p, const char *what);
bool d_is_keyword(const char *name);
_Noreturn void d_unexpected(struct parser *p, const char *wanted,
			    const char *hint);
void d_descend(struct parser *p);

/* expr.c */
struct expr *d_parse_expression(struct parser *p);
struct expr *d_parse_assignment(struct parser *p);
/* Up to and including @end. */
struct expr_list d_parse_list(struct parser *p, const char *end);

/* type.c */
bool d_is_type_keyword(const char *name);
/* Whether a type's name comes next. */
bool d_sees_type(struct parser *p);
/* Likewise, just after a '(' that may begin a cast. */
bool d_sees_cast(struct parser *p);
struct type_expr *d_parse_specifiers(struct parser *p);
struct field d_parse_declarator(struct parser *p, struct type_expr *base);
/* Specifiers and one declarator, which need not have a name. */
struct field d_parse_field(struct parser *p);
struct type_expr *d_parse_type(struct parser *p);
/* Up to and including @end. */
struct field_list d_parse_fields(struct parser *p, const char *end);

/* stmt.c. Gives the first statement of a block, or NULL. */
struct stmt *d_parse_block(struct parser *p);

#endif
