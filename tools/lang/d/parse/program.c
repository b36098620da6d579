// SPDX-License-Identifier: GPL-2.0
/* Parses D's clauses and declarations. */
#include <string.h>

#include "lang/d/parse/parser.h"

static struct decl *add_decl(struct parser *p, enum decl_kind kind)
{
	struct decl *decl = arena_new(p->arena, struct decl);

	decl->kind = kind;
	vec_push(p->arena, p->decls, decl);
	return decl;
}

static struct token take_description(struct parser *p, const char *what)
{
	struct token token;

	d_unpeek(p);
	token = d_next_description(&p->lexer);
	if (token.kind == TOKEN_END)
		d_unexpected(
			p, what,
			"a clause is: provider:module:function:name /predicate/ { actions }");
	p->last = token.at;
	return token;
}

/* description: [[[ PROVIDER ":" ] MODULE ":" ] FUNCTION ":" ] NAME */
static struct description parse_description(struct parser *p)
{
	struct token token = take_description(p, "a probe description");
	struct description d = { token.at, { "", "", "", "" } };
	int last = p->input ? (int)p->input->last : D_NAME, colons = 0;
	char *rest = arena_strdup(p->arena, token.text);

	for (const char *c = rest; *c; c++)
		colons += *c == ':';
	if (colons > last)
		fail(p->context->failure, token.at,
		     last == D_NAME ?
			     "its parts are provider:module:function:name" :
			     "-n takes all four parts",
		     "this description has %d parts, and may have %d",
		     colons + 1, last + 1);
	for (int i = last - colons; i <= last; i++)
		d.fields[i] = strsep(&rest, ":");
	return d;
}

/* A hint that shows the text from @start to the actions as a predicate. */
static const char *predicate_hint(struct parser *p, struct position start)
{
	const char *text = start.source->text + start.offset;
	int length;

	if (!strncmp(text, "if", 2) && strchr(" (", text[2]) && text[2])
		text += 2;
	text += strspn(text, " \t/");
	length = (int)strcspn(text, "{\n");
	while (length && strchr(" \t/", text[length - 1]))
		length--;
	if (length > 1 && (*text == '(' || *text == '[') &&
	    (int)strcspn(text, ")]") == length - 1) {
		text++;
		length -= 2;
	}
	return arena_printf(p->arena,
			    "a predicate goes between slashes: /%.*s/", length,
			    text);
}

/* [ "/" expression "/" ] */
static struct expr *parse_predicate(struct parser *p)
{
	struct position start = d_peek(p)->at;
	struct expr *predicate;

	if (!d_accept(p, "/"))
		return NULL;
	p->in_predicate = true;
	predicate = d_parse_expression(p);
	p->in_predicate = false;
	if (!d_accept(p, "/"))
		d_unexpected(p, "the '/' that ends the predicate",
			     d_sees(p, "{") ? predicate_hint(p, start) : NULL);
	return predicate;
}

static _Noreturn void reject_missing_body(struct parser *p, bool has_predicate)
{
	const char *rest = p->token.at.source->text + p->token.at.offset;
	int length = (int)strcspn(rest, "{\n");
	const char *hint =
		"only the last clause may lack braces; a ',' joins descriptions";

	if (!has_predicate && !memchr(rest, ':', strcspn(rest, "\"?{\n")) &&
	    !memchr(rest, ';', length) &&
	    (memchr(rest, '=', length) || strchr(rest, '{')))
		hint = predicate_hint(p, p->token.at);
	d_unexpected(p, has_predicate ? "'{'" : "'/' or '{'", hint);
}

/* clause: description { "," description } predicate [ block ] */
static struct clause *parse_clause(struct parser *p)
{
	struct clause *clause = arena_new(p->arena, struct clause);

	clause->input = p->input;
	do
		vec_push(p->arena, &clause->descriptions, parse_description(p));
	while (d_accept(p, ","));
	clause->predicate = parse_predicate(p);
	if (d_sees(p, "{"))
		clause->body = d_parse_block(p);
	else if (p->token.kind != TOKEN_END)
		reject_missing_body(p, clause->predicate);
	return clause;
}

/*
 * "probe" NAME "(" fields ")" "=" binding { ( "," | "|" ) binding } { "with" clause } ";"
 * binding: description predicate [ "{" list "}" ] [ "?" ]
 */
static void parse_probe(struct parser *p, const char *provider)
{
	struct probe_decl *probe = arena_new(p->arena, struct probe_decl);
	bool fallback = false;

	d_expect(p, "probe");
	probe->provider = provider;
	probe->name = take_description(p, "a probe's name").text;
	d_expect(p, "(");
	probe->args = d_parse_fields(p, ")");
	d_expect(p, "=");
	do {
		struct binding binding = { .fallback = fallback };

		binding.description = parse_description(p);
		binding.predicate = parse_predicate(p);
		if (d_accept(p, "{"))
			binding.args = d_parse_list(p, "}");
		binding.optional = d_accept(p, "?");
		vec_push(p->arena, &probe->bindings, binding);
		fallback = d_accept(p, "|");
	} while (fallback || d_accept(p, ","));
	while (d_accept(p, "with"))
		vec_push(p->arena, &probe->helpers, parse_clause(p));
	d_expect(p, ";");
	add_decl(p, DECL_PROBE)->probe = probe;
}

/* "provider" NAME "{" { probe } "}" */
static void parse_provider(struct parser *p)
{
	const char *name;

	if (p->input)
		fail(p->context->failure, p->last,
		     "build a program's own probes with <sys/sdt.h>; they need no declaration here",
		     "a script cannot declare a provider");
	name = d_expect_name(p, "a provider's name").text;
	d_expect(p, "{");
	while (!d_accept(p, "}"))
		parse_probe(p, name);
}

/* "translator" type "<" field ">" "{" { NAME "=" assignment ";" } "}" */
static void parse_translator(struct parser *p)
{
	struct decl *decl = add_decl(p, DECL_TRANSLATOR);

	decl->field.type = d_parse_type(p);
	decl->field.at = decl->field.type->at;
	d_expect(p, "<");
	decl->input = d_parse_field(p);
	if (!decl->input.name)
		d_unexpected(p, "a name for the input", NULL);
	d_expect(p, ">");
	d_expect(p, "{");
	while (!d_accept(p, "}")) {
		struct token name = d_expect_name(p, "a member's name");
		struct field member = { .name = name.text, .at = name.at };

		d_expect(p, "=");
		member.value = d_parse_assignment(p);
		d_expect(p, ";");
		vec_push(p->arena, &decl->members, member);
	}
}

static struct decl *add_named(struct parser *p, enum decl_kind kind,
			      struct field field)
{
	struct decl *decl;

	if (!field.name)
		d_unexpected(p, "a name", NULL);
	decl = add_decl(p, kind);
	decl->field = field;
	return decl;
}

/* "inline" field "=" assignment */
static void parse_inline(struct parser *p)
{
	struct decl *decl = add_named(p, DECL_INLINE, d_parse_field(p));

	map_put(p->arena, p->names, decl->field.name, decl);
	d_expect(p, "=");
	decl->field.value = d_parse_assignment(p);
}

/* Gives false after a function's body, which no ';' follows. */
static bool parse_declarators(struct parser *p, enum decl_kind kind,
			      enum scope scope)
{
	struct type_expr *base = d_parse_specifiers(p);

	if (base->kind != TYPE_EXPR_NAME && d_sees(p, ";")) {
		add_decl(p, DECL_TYPE)->field.type = base;
		return true;
	}
	do {
		struct decl *decl =
			add_named(p, kind, d_parse_declarator(p, base));

		decl->scope = scope;
		if (d_sees(p, "{") && p->input)
			fail(p->context->failure, decl->field.at,
			     "an inline can have parameters: inline int twice[int x] = 2 * x;",
			     "D has no functions of its own");
		if (d_sees(p, "{")) {
			decl->kind = DECL_FUNCTION;
			decl->body = d_parse_block(p);
			return false;
		}
		if (d_sees(p, "="))
			d_unexpected(
				p, "';'",
				"give a variable its first value in a BEGIN clause, or make it an inline");
		if (scope == SCOPE_GLOBAL && kind != DECL_EXTERN)
			map_put(p->arena, p->names, decl->field.name,
				kind == DECL_TYPEDEF ? (void *)p->names : decl);
	} while (d_accept(p, ","));
	return true;
}

/* [ "typedef" | "extern" | "self" | "this" ] specifiers declarator { "," ... } ";" */
static void parse_declaration(struct parser *p)
{
	enum decl_kind kind = DECL_VARIABLE;
	enum scope scope = SCOPE_GLOBAL;

	if (d_accept(p, "provider")) {
		parse_provider(p);
	} else if (d_accept(p, "translator")) {
		parse_translator(p);
	} else if (d_accept(p, "inline")) {
		parse_inline(p);
	} else {
		if (d_sees(p, "static") || d_sees(p, "auto") ||
		    d_sees(p, "register"))
			fail(p->context->failure, p->token.at,
			     "a variable is global, 'self' or 'this'",
			     "D has no '%s' variables", p->token.text);
		if (d_accept(p, "typedef"))
			kind = DECL_TYPEDEF;
		else if (d_accept(p, "extern"))
			kind = DECL_EXTERN;
		else if (d_accept(p, "self"))
			scope = SCOPE_THREAD;
		else if (d_accept(p, "this"))
			scope = SCOPE_CLAUSE;
		if (!parse_declarators(p, kind, scope))
			return;
	}
	d_expect(p, ";");
}

/*
 * "foo_t *x;" and "tick* /x/ {}" start alike. A declaration starts with a
 * keyword, or else with a name that leads on to a ';' or a function's '('.
 */
static bool sees_declaration(struct parser *p)
{
	struct lexer lexer = p->lexer;
	const char *word = d_next_description(&lexer).text;
	const char *rest = p->lexer.source->text + p->lexer.offset;
	size_t length = d_name_length(word);

	if (!length || strchr(word, ':') || word[length] == '-')
		return false;
	/* With -f, "do*" and "string*" are functions. */
	if (d_is_keyword(arena_strndup(p->arena, word, length)))
		return !word[length] || !strchr("{/", d_peek_character(&lexer));
	rest += strcspn(rest, ";({/=:");
	if (*rest == '=')
		return rest[1] != '=' && rest[strcspn(rest, ";{")] == ';';
	return *rest == ';' || (*rest == '(' && !p->input);
}

/* program: { declaration | clause | ";" } */
void d_parse(struct parse_context *context, const struct source *source,
	     struct d_input *input, struct map *names, struct decl_list *decls)
{
	struct parser p = { .context = context,
			    .arena = context->arena,
			    .lexer = { .context = context, .source = source },
			    .input = input,
			    .names = names,
			    .decls = decls };

	for (;;) {
		char next;

		d_unpeek(&p);
		next = d_peek_character(&p.lexer);
		if (p.lexer.offset == source->size)
			return;
		if (next == ';') {
			d_take(&p);
		} else if (sees_declaration(&p)) {
			parse_declaration(&p);
		} else {
			struct clause *clause = parse_clause(&p);

			add_decl(&p, DECL_CLAUSE)->clause = clause;
		}
	}
}
