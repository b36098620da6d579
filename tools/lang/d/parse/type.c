// SPDX-License-Identifier: GPL-2.0
/*
 * Parses C's types and declarators.
 *
 * A name may be a typedef of the kernel's, and finding that out means reading
 * BTF. So it is looked up only where the surrounding tokens are ambiguous.
 */
#include <string.h>

#include "lang/d/parse/parser.h"

static const char *const basics[] = { "void",	"char",	    "short", "float",
				      "double", "string",   "long",  "int",
				      "signed", "unsigned", NULL };
static const char *const qualifiers[] = { "const", "volatile", "restrict",
					  NULL };
static const char *const tags[] = { "struct", "union", "enum", NULL };

/* The basic keywords among a type's specifiers. */
struct keywords {
	unsigned int all, longs, ints, signs;
	bool is_unsigned;
	const char *base; /* the last that is none of those, such as "char" */
};

bool d_is_type_keyword(const char *name)
{
	return word_among(name, basics) || word_among(name, qualifiers) ||
	       word_among(name, tags) || !strcmp(name, "userland");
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
		return name.kind == TOKEN_NAME && d_is_type_keyword(name.text);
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
	struct type_expr type = { .kind = kind, .at = p->last, .inner = inner };

	return arena_dup(p->arena, &type);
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
		struct token name = d_expect_new_name(p, "a constant's name");
		struct field field = { .name = name.text, .at = name.at };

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
static struct type_expr *parse_tagged(struct parser *p)
{
	static const enum type_expr_kind kinds[] = { TYPE_EXPR_STRUCT,
						     TYPE_EXPR_UNION,
						     TYPE_EXPR_ENUM };
	int tag = word_index(d_take(p).text, tags);
	struct type_expr *type = new_type(p, kinds[tag], NULL);

	if (d_accept(p, "`") || !d_sees(p, "{"))
		parse_type_name(p, type);
	type->defines = d_accept(p, "{");
	if (!type->defines)
		return type;
	d_descend(p);
	if (type->kind == TYPE_EXPR_ENUM)
		parse_enumerators(p, &type->fields);
	else
		do
			parse_members(p, &type->fields);
		while (!d_accept(p, "}"));
	p->depth--;
	return type;
}

static void count_keyword(struct keywords *k, const char *word)
{
	k->all++;
	k->is_unsigned |= !strcmp(word, "unsigned");
	if (!strcmp(word, "long"))
		k->longs++;
	else if (!strcmp(word, "int"))
		k->ints++;
	else if (!strcmp(word, "signed") || !strcmp(word, "unsigned"))
		k->signs++;
	else
		k->base = word;
}

/* One spelling for each of C's own types, or NULL if the words make none. */
static const char *canonical_name(struct parser *p, struct keywords k)
{
	const char *name = k.longs > 1 ? "long long" : k.longs ? "long" : "int";
	unsigned int bases = k.all - k.longs - k.ints - k.signs;

	if (bases > 1 || k.signs > 1 || k.ints > 1 || k.longs > 2)
		return NULL;
	if (k.base && k.longs)
		return k.all == 2 && !strcmp(k.base, "double") ? "long double" :
								 NULL;
	if (k.base && strcmp(k.base, "short") &&
	    (k.ints || (k.signs && strcmp(k.base, "char"))))
		return NULL;
	return arena_printf(p->arena, "%s%s", k.is_unsigned ? "unsigned " : "",
			    k.base ?: name);
}

/* specifiers: { QUALIFIER } ( { KEYWORD } | tagged | NAME ) { QUALIFIER } */
struct type_expr *d_parse_specifiers(struct parser *p)
{
	struct position start = d_peek(p)->at;
	struct type_expr *type = NULL;
	struct keywords keywords = {};
	bool userland = false;

	for (;;) {
		if (d_accept(p, "userland")) {
			userland = true;
		} else if (d_sees_any(p, qualifiers)) {
			d_take(p);
		} else if (type &&
			   (d_sees_any(p, basics) || d_sees_any(p, tags))) {
			d_unexpected(p, "a name", "a ';' may be missing");
		} else if (d_sees_any(p, basics)) {
			count_keyword(&keywords, d_take(p).text);
		} else if (d_sees_any(p, tags)) {
			type = parse_tagged(p);
		} else if (type || keywords.all) {
			break;
		} else {
			type = new_type(p, TYPE_EXPR_NAME, NULL);
			parse_type_name(p, type);
		}
	}
	if (!type) {
		type = new_type(p, TYPE_EXPR_NAME, NULL);
		type->name = canonical_name(p, keywords);
		type->at = position_span(start, p->last);
	}
	if (keywords.all && (type->kind != TYPE_EXPR_NAME || !type->name))
		fail(p->context->failure, position_span(start, p->last), NULL,
		     "these keywords do not form a type");
	type->userland = userland;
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
		while (d_sees_any(p, qualifiers))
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
			field.name = d_expect_new_name(p, "a name").text;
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
