/* SPDX-License-Identifier: GPL-2.0 */
/* Recursive descent over D. Each rule stands above its function. */
#ifndef SONDE_LANG_D_PARSE_PARSER_H
#define SONDE_LANG_D_PARSE_PARSER_H

#include "base/map.h"
#include "lang/d/parse/lexer.h"

/* Of constructs within each other. Tables of names are long chains of ?:. */
#define D_MAX_DEPTH 600

struct parser {
	struct reading *reading;
	struct arena *arena;
	struct lexer lexer;
	struct token token; /* the next, if @peeked */
	bool peeked;
	struct position last; /* of the token that was taken */
	unsigned int depth;
	bool in_predicate;
	struct d_input *input; /* NULL for the library */
	struct map *names; /* declared so far: the parser itself for a type */
	struct decl_list *decls;
};

/* Adds to @decls. @names lasts from one source of a program to the next. */
void d_parse(struct reading *reading, const struct source *source,
	     struct d_input *input, struct map *names, struct decl_list *decls);

/* parser.c. A word is a sign or a name. */
const struct token *d_peek(struct parser *p);
struct token d_take(struct parser *p);
/* Goes back to before the token that was only looked at. */
void d_unpeek(struct parser *p);
bool d_sees(struct parser *p, const char *word);
bool d_accept(struct parser *p, const char *word);
void d_expect(struct parser *p, const char *word);
struct token d_expect_name(struct parser *p, const char *what);
/* The kernel's names may be D's keywords. A program's may not. */
struct token d_expect_new_name(struct parser *p, const char *what);
bool d_is_keyword(const char *name);
_Noreturn void d_unexpected(struct parser *p, const char *wanted,
			    const char *hint);
void d_descend(struct parser *p);

/* parse_expr.c */
struct expr *d_parse_expression(struct parser *p);
struct expr *d_parse_assignment(struct parser *p);
/* Up to and with @end. */
struct expr_list d_parse_list(struct parser *p, const char *end);

/* parse_type.c */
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
/* Up to and with @end. */
struct field_list d_parse_fields(struct parser *p, const char *end);

/* parse_stmt.c. Gives the first statement of a block, or NULL. */
struct stmt *d_parse_block(struct parser *p);

#endif
