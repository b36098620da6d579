// SPDX-License-Identifier: GPL-2.0
/*
 * Parses C's types and declarators.
 *
 * A name may be a typedef of the kernel's, and finding that out means reading
 * BTF. So it is looked up only where the surrounding tokens are ambiguous.
 */
#include <string.h>

#include "lang/d/parse/parser.h"

/* In four groups, whose order matters: types, modifiers, qualifiers, tags. */
enum word {
	WORD_VOID,
	WORD_CHAR,
	WORD_SHORT,
	WORD_FLOAT,
	WORD_DOUBLE,
	WORD_STRING,
	WORD_LONG,
	WORD_INT,
	WORD_SIGNED,
	WORD_UNSIGNED,
	WORD_CONST,
	WORD_VOLATILE,
	WORD_RESTRICT,
	WORD_USERLAND,
	WORD_STRUCT,
	WORD_UNION,
	WORD_ENUM,
	WORDS
};

static const char *const words[WORDS] = {
	"void",	    "char",	"short",  "float",    "double", "string",
	"long",	    "int",	"signed", "unsigned", "const",	"volatile",
	"restrict", "userland", "struct", "union",    "enum",
};

static enum word word_of(const char *name)
{
	enum word word = 0;

	while (word < WORDS &&
	       (*words[word] != *name || strcmp(words[word], name) != 0))
		word++;
	return word;
}

static enum word next_word(struct parser *p)
{
	return d_peek(p)->kind == TOKEN_NAME ? word_of(p->token.text) : WORDS;
}

bool d_is_type_keyword(const char *name)
{
	return word_of(name) < WORDS;
}

static bool names_type(struct parser *p, const char *name)
{
	const struct parse_context *ctx = p->context;
	void *declared = map_get(p->names, name);

	if (declared)
		return declared == p->names;
	return p->input && !ctx->is_declared(ctx->data, name, true) &&
	       ctx->is_declared(ctx->data, name, false);
}

static bool is_operator(struct token token, const char *signs)
{
	return token.kind == TOKEN_OPERATOR && strchr(signs, *token.text) &&
	       (!token.text[1] || token.text[1] == *token.text);
}

static bool starts_operand(struct token token)
{
	return token.kind == TOKEN_OPERATOR ?
		       !token.text[1] && strchr("(~!`", *token.text) :
		       token.kind != TOKEN_END;
}

static bool sees_type(struct parser *p, bool cast)
{
	struct token name = *d_peek(p), next;
	struct lexer lexer = p->lexer;

	if (name.kind != TOKEN_NAME || d_is_keyword(name.text))
		return next_word(p) < WORDS;
	next = d_next_token(&lexer);
	if (is_operator(next, "`")) {
		name = d_next_token(&lexer);
		next = d_next_token(&lexer);
	}
	if (next.kind == TOKEN_NAME)
		return true;
	if (is_operator(next, "*"))
		return is_operator(d_next_token(&lexer), ")*],") ||
		       map_get(p->names, name.text) == p->names;
	if (!is_operator(next, cast ? ")" : ")],"))
		return false;
	next = d_next_token(&lexer);
	if (cast && !is_operator(next, "-+*&"))
		return starts_operand(next);
	return names_type(p, name.text);
}

bool d_sees_type(struct parser *p)
{
	return sees_type(p, false);
}

bool d_sees_cast(struct parser *p)
{
	return sees_type(p, true);
}

static struct type_expr *new_type(struct parser *p, enum type_expr_kind kind,
				  struct type_expr *inner)
{
	struct type_expr *type = arena_new(p->arena, struct type_expr);

	*type = (struct type_expr){ .kind = kind,
				    .at = p->last,
				    .inner = inner };
	return type;
}

/* [ NAME "`" ] NAME */
static void parse_type_name(struct parser *p, struct type_expr *type)
{
	type->name = d_expect_name(p, "a type").text;
	type->at = p->last;
	if (!d_accept(p, "`"))
		return;
	type->module = type->name;
	type->name = d_expect_name(p, "a type").text;
	type->at = position_span(type->at, p->last);
}

/* NAME [ "=" assignment ] { "," ... } [ "," ] "}" */
static void parse_enumerators(struct parser *p, struct field_list *list)
{
	do {
		struct field field = {
			.name = d_expect_new_name(p, "a constant's name").text
		};

		field.at = p->last;
		if (d_accept(p, "="))
			field.value = d_parse_assignment(p);
		map_put(p->arena, p->names, field.name, p);
		vec_push(p->arena, list, field);
	} while (d_accept(p, ",") && !d_sees(p, "}"));
	d_expect(p, "}");
}

/* specifiers declarator [ ":" assignment ] { "," ... } ";" */
static void parse_members(struct parser *p, struct field_list *list)
{
	struct type_expr *base = d_parse_specifiers(p);

	do {
		struct field field = d_parse_declarator(p, base);

		if (d_accept(p, ":"))
			field.value = d_parse_assignment(p);
		vec_push(p->arena, list, field);
	} while (d_accept(p, ","));
	d_expect(p, ";");
}

/* ( "struct" | "union" | "enum" ) [ NAME ] [ "{" ... "}" ] */
static struct type_expr *parse_tagged(struct parser *p, enum word word)
{
	struct type_expr *type = new_type(p,
					  word == WORD_STRUCT ?
						  TYPE_EXPR_STRUCT :
					  word == WORD_UNION ? TYPE_EXPR_UNION :
							       TYPE_EXPR_ENUM,
					  NULL);

	if (d_accept(p, "`") || !d_sees(p, "{"))
		parse_type_name(p, type);
	type->defines = d_accept(p, "{");
	if (!type->defines)
		return type;
	d_descend(p);
	if (word == WORD_ENUM)
		parse_enumerators(p, &type->fields);
	else
		do
			parse_members(p, &type->fields);
		while (!d_accept(p, "}"));
	p->depth--;
	return type;
}

/* One spelling for each of C's own types, or NULL if the words make none. */
static const char *canonical_name(struct parser *p, const unsigned int *counts)
{
	unsigned int signs = counts[WORD_SIGNED] + counts[WORD_UNSIGNED];
	unsigned int longs = counts[WORD_LONG], ints = counts[WORD_INT];
	const char *name = longs > 1 ? "long long" : longs ? "long" : "int";
	unsigned int bases = 0;

	for (enum word word = 0; word < WORD_LONG; word++) {
		if (!counts[word])
			continue;
		bases += counts[word];
		name = words[word];
		if ((longs && word != WORD_DOUBLE) ||
		    (ints && word != WORD_SHORT) ||
		    (signs && word != WORD_SHORT && word != WORD_CHAR))
			return NULL;
	}
	if (bases > 1 || signs > 1 || ints > 1 || longs > 2)
		return NULL;
	if (longs && counts[WORD_DOUBLE])
		return longs > 1 ? NULL : "long double";
	return counts[WORD_UNSIGNED] ?
		       arena_printf(p->arena, "unsigned %s", name) :
		       name;
}

/* specifiers: { QUALIFIER } ( { KEYWORD } | tagged | NAME ) { QUALIFIER } */
struct type_expr *d_parse_specifiers(struct parser *p)
{
	struct position start = d_peek(p)->at;
	unsigned int counts[WORDS] = {}, keywords = 0;
	struct type_expr *type = NULL;

	for (;;) {
		enum word word = next_word(p);

		if (word == WORDS && (type || keywords))
			break;
		if (word == WORDS) {
			type = new_type(p, TYPE_EXPR_NAME, NULL);
			parse_type_name(p, type);
			continue;
		}
		if (type && (word < WORD_CONST || word >= WORD_STRUCT))
			d_unexpected(p, "a name", "a ';' may be missing");
		d_take(p);
		counts[word]++;
		keywords += word < WORD_CONST;
		if (word >= WORD_STRUCT)
			type = parse_tagged(p, word);
	}
	if (keywords && (type || !canonical_name(p, counts)))
		fail(p->context->failure, position_span(start, p->last), NULL,
		     "these keywords do not form a type");
	if (keywords) {
		type = new_type(p, TYPE_EXPR_NAME, NULL);
		type->name = canonical_name(p, counts);
		type->at = position_span(start, p->last);
	}
	type->userland = counts[WORD_USERLAND];
	return type;
}

/* fields: [ field { "," field } [ "," "..." ] ] */
struct field_list d_parse_fields(struct parser *p, const char *end)
{
	struct field_list list = {};

	if (d_accept(p, end))
		return list;
	do
		if (!d_accept(p, "..."))
			vec_push(p->arena, &list, d_parse_field(p));
	while (d_accept(p, ","));
	d_expect(p, end);
	return list;
}

/* suffixes: { "[" [ assignment | fields ] "]" | "(" fields ")" } */
static struct type_expr *parse_suffixes(struct parser *p,
					struct type_expr *base)
{
	struct type_expr *type;

	if (d_accept(p, "(")) {
		type = new_type(p, TYPE_EXPR_FUNCTION, NULL);
		type->fields = d_parse_fields(p, ")");
	} else if (!d_accept(p, "[")) {
		return base;
	} else if (d_sees_type(p)) {
		type = new_type(p, TYPE_EXPR_MAP, NULL);
		type->fields = d_parse_fields(p, "]");
	} else {
		type = new_type(p, TYPE_EXPR_ARRAY, NULL);
		type->count = d_sees(p, "]") ? NULL : d_parse_assignment(p);
		d_expect(p, "]");
	}
	d_descend(p);
	type->inner = parse_suffixes(p, base);
	p->depth--;
	return type;
}

/* declarator: "*" { QUALIFIER } declarator | ( [ NAME ] | "(" declarator ")" ) suffixes */
struct field d_parse_declarator(struct parser *p, struct type_expr *base)
{
	struct field field = { .at = base->at };
	struct type_expr *parens;

	d_descend(p);
	if (d_accept(p, "*")) {
		base = new_type(p, TYPE_EXPR_POINTER, base);
		while (next_word(p) >= WORD_CONST &&
		       next_word(p) < WORD_USERLAND)
			d_take(p);
		field = d_parse_declarator(p, base);
	} else if (d_sees(p, "(") && d_peek_character(&p->lexer) == '*') {
		d_take(p);
		parens = new_type(p, TYPE_EXPR_PARENS, NULL);
		field = d_parse_declarator(p, parens);
		d_expect(p, ")");
		parens->inner = parse_suffixes(p, base);
	} else {
		if (d_peek(p)->kind == TOKEN_NAME) {
			if (d_is_keyword(p->token.text))
				d_unexpected(p, "a name",
					     "a keyword cannot be a name");
			field.name = d_take(p).text;
			field.at = p->last;
		}
		field.type = parse_suffixes(p, base);
	}
	p->depth--;
	return field;
}

struct field d_parse_field(struct parser *p)
{
	return d_parse_declarator(p, d_parse_specifiers(p));
}

struct type_expr *d_parse_type(struct parser *p)
{
	struct field field = d_parse_field(p);

	if (field.name)
		fail(p->context->failure, field.at, NULL,
		     "expected only a type here, without a name");
	return field.type;
}
