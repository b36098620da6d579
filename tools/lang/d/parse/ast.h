/* SPDX-License-Identifier: GPL-2.0 */
/* D's syntax tree. No name in it has been resolved yet. */
#ifndef SONDE_LANG_D_PARSE_AST_H
#define SONDE_LANG_D_PARSE_AST_H

#include "base/source.h"
#include "base/vec.h"
#include "lang/d/dtrace.h"

enum scope {
	SCOPE_GLOBAL,
	SCOPE_THREAD, /* self-> */
	SCOPE_CLAUSE, /* this-> */
	SCOPES
};

enum expr_kind {
	EXPR_NUMBER, /* @number, of the type called @text */
	EXPR_STRING, /* @text */
	EXPR_NAME, /* @text, in @scope */
	EXPR_SYMBOL, /* @module`@text */
	EXPR_AGGREGATION, /* @text[@list] */
	EXPR_CALL, /* @text(@list) */
	EXPR_INDEX, /* @left[@list] */
	EXPR_MEMBER, /* @left, @op, @text */
	EXPR_UNARY, /* @op @left */
	EXPR_POSTFIX, /* @left @op */
	EXPR_BINARY, /* @left @op @right */
	EXPR_ASSIGN, /* likewise; @op is "" for a plain one, and "+" for += */
	EXPR_CHOICE, /* @test ? @left : @right */
	EXPR_CAST, /* (@type)@left */
	EXPR_SIZEOF, /* of @type, or else of @left */
	EXPR_OFFSETOF, /* of @text in @type */
	EXPR_XLATE, /* xlate<@type>(@left) */
};

NAMED_VEC(expr_list, struct expr *);

struct expr {
	enum expr_kind kind;
	struct position at;
	const char *op;
	const char *text;
	const char *module;
	uint64_t number;
	enum scope scope;
	bool quoted; /* a number that was several characters in single quotes */
	unsigned int height;
	struct expr *test, *left, *right;
	struct expr_list list;
	struct type_expr *type;
};

/* A name, which may be missing, with its type. */
struct field {
	const char *name;
	struct position at;
	struct type_expr *type;
	struct expr *value; /* a bit-field's width, or the value of the name */
};

NAMED_VEC(field_list, struct field);

enum type_expr_kind {
	TYPE_EXPR_NAME, /* @name: "unsigned long" or "size_t" */
	TYPE_EXPR_STRUCT, /* these three: @name is the tag, and may be NULL */
	TYPE_EXPR_UNION,
	TYPE_EXPR_ENUM,
	TYPE_EXPR_POINTER, /* to @inner */
	TYPE_EXPR_ARRAY, /* @inner[@count] */
	TYPE_EXPR_MAP, /* @inner[@fields]: an associative array */
	TYPE_EXPR_FUNCTION, /* @inner(@fields) */
	TYPE_EXPR_PARENS, /* @inner, in parentheses */
};

struct type_expr {
	enum type_expr_kind kind;
	struct position at;
	const char *name;
	const char *module; /* of module`name, or NULL */
	struct type_expr *inner;
	struct expr *count;
	struct field_list fields;
	bool defines; /* it has braces, and @fields are their content */
	bool userland;
	const struct ctype *resolved; /* cached by the type checker */
};

enum stmt_kind {
	STMT_EXPR,
	STMT_BLOCK,
	STMT_IF,
	STMT_WHILE, /* these three are for the library's functions */
	STMT_RETURN,
	STMT_LOCAL,
};

struct stmt {
	enum stmt_kind kind;
	struct position at;
	struct expr *expr;
	struct stmt *body; /* of a block, its first statement */
	struct stmt *otherwise;
	struct stmt *next;
	struct field local;
};

struct description {
	struct position at;
	const char *fields[D_FIELDS]; /* "" where it is blank */
};

struct clause {
	VEC(struct description) descriptions;
	struct expr *predicate; /* or NULL */
	struct stmt *body; /* the first statement, or NULL */
	struct d_input *input;
};

/* One of the underlying probes that make a provider's probe fire. */
struct binding {
	struct description description;
	struct expr *predicate; /* or NULL */
	struct expr_list args;
	bool fallback; /* only for a kernel that lacks the binding before it */
	bool optional;
};

struct probe_decl {
	const char *provider;
	const char *name;
	struct field_list args;
	VEC(struct binding) bindings;
	VEC(struct clause *) helpers; /* clauses that must run for it to work */
};

enum decl_kind {
	DECL_TYPE, /* only for what its braces define */
	DECL_TYPEDEF,
	DECL_VARIABLE,
	DECL_EXTERN, /* gives a kernel symbol its type */
	DECL_INLINE,
	DECL_TRANSLATOR, /* to @field's type, from @input; @members */
	DECL_FUNCTION,
	DECL_PROBE,
	DECL_CLAUSE,
};

struct decl {
	enum decl_kind kind;
	struct field field;
	enum scope scope;
	struct field input;
	struct field_list members;
	struct stmt *body;
	struct probe_decl *probe;
	struct clause *clause;
	struct decl *overload; /* the next function of the same name */
};

NAMED_VEC(decl_list, struct decl *);

#endif
