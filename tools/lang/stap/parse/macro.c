// SPDX-License-Identifier: GPL-2.0
/*
 * Macros: @define NAME[(PARAMETERS)] %( TOKENS %)
 *
 * A macro belongs to the file that defines it, unless that is a *.stpm of the
 * library or of a -I folder. The tokens of its body take the position of the
 * use, so an error is shown there, and names are looked up from there.
 */
#include <string.h>

#include "base/map.h"
#include "lang/stap/parse/parser.h"

struct macro {
	const struct token *name;
	bool has_list; /* of parameters, even an empty one */
	VEC(const char *) params;
	const struct token *body;
	const struct token *end;
	bool expanding;
};

/* A macro while it is expanded. */
struct use {
	const struct macro *macro;
	struct position at;
	VEC(struct token_list) args; /* expanded already */
};

struct expander {
	struct parser *p;
	const struct source *source;
	struct map own;
	struct map included; /* from -I folders */
	struct map library;
	size_t work; /* tokens looked at or copied */
};

static void expand(struct expander *e, const struct token *end,
		   const struct use *use, struct token_list *out);

static void spend(struct expander *e, struct position at, size_t tokens)
{
	e->work += tokens;
	if (e->work > MAX_MACRO_WORK)
		fail(e->p->failure, at, "use functions",
		     "the script's macros make more than %d tokens",
		     MAX_TOKENS);
}

static void parse_parameters(struct parser *p, struct macro *macro)
{
	do {
		const struct token *name = expect_name(p, "a parameter");

		vec_for_each(param, &macro->params)
			if (!strcmp(*param, name->text))
				fail(p->failure, name->at, NULL,
				     "'%s' is declared twice", name->text);
		if (macro->params.count == MAX_MACRO_PARAMS)
			fail(p->failure, name->at, NULL,
			     "a macro can have %d parameters at most",
			     MAX_MACRO_PARAMS);
		vec_push(p->arena, &macro->params, name->text);
	} while (consume(p, ","));
	expect(p, ")");
}

static void parse_body(struct parser *p, struct macro *macro)
{
	expect(p, "%(");
	macro->body = p->token;
	for (size_t depth = 1; depth; p->token++) {
		if (p->token->kind == TOKEN_END)
			fail(p->failure, macro->body[-1].at,
			     "add a '%)' at its end",
			     "this macro is never closed");
		depth += peek(p, "%(");
		depth -= peek(p, "%)");
	}
	macro->end = p->token - 1;
}

/* define: "@define" NAME ["(" [NAME {"," NAME}] ")"] "%(" {TOKEN} "%)" */
static void parse_define(struct parser *p, struct map *macros)
{
	struct macro *macro = arena_new(p->arena, struct macro);

	expect(p, "@define");
	macro->name = expect_name(p, "the macro's name");
	if (map_get(macros, macro->name->text))
		fail(p->failure, macro->name->at,
		     "a @define counts even in a skipped branch, so put the conditional inside it",
		     "'@%s' is defined twice", macro->name->text);
	macro->has_list = consume(p, "(");
	if (macro->has_list && !consume(p, ")"))
		parse_parameters(p, macro);
	parse_body(p, macro);
	map_put(p->arena, macros, macro->name->text, macro);
}

static void read_macros(struct expander *e, const struct source *source,
			struct map *macros)
{
	struct parser p = *e->p;

	p.token = tokenize(&p, source);
	while (p.token->kind != TOKEN_END)
		parse_define(&p, macros);
}

static struct macro *library_macro(struct expander *e, const char *name)
{
	struct parser *p = e->p;
	size_t count;
	const struct library_entry *entry = library_find(name, &count);

	for (; count && !map_get(&e->library, name + 1); count--, entry++) {
		const char *path = arena_printf(p->arena, "%s/%s",
						p->options->env.library,
						entry->file);

		if (strstr(entry->file, ".stpm"))
			read_macros(e, library_read(p->arena, p->failure, path),
				    &e->library);
	}
	return map_get(&e->library, name + 1);
}

/* @name has its '@'. The library's macros see nothing of the script's. */
static struct macro *find_macro(struct expander *e, const char *name,
				const struct use *use)
{
	struct macro *macro = NULL;

	if (!use || use->macro->name->at.source == e->source ||
	    !in_library(use->macro->name->at))
		macro = map_get(&e->own, name + 1) ?:
				map_get(&e->included, name + 1);
	return macro ?: library_macro(e, name);
}

static const struct token_list *find_argument(const struct use *use,
					      const char *name)
{
	for (size_t i = 0; use && i < use->args.count; i++)
		if (!strcmp(use->macro->params.items[i], name + 1))
			return &use->args.items[i];
	return NULL;
}

static bool peek_any(const struct parser *p, const char *brackets)
{
	const char *text = p->token->text;

	return p->token->kind == TOKEN_OPERATOR &&
	       strchr(brackets, text[strlen(text) - 1]);
}

/* Returns the ',' or ')' that ends the current argument, or else @end. */
static const struct token *argument_end(struct expander *e,
					const struct token *end)
{
	struct parser p = *e->p;

	for (size_t depth = 0; p.token != end; p.token++) {
		if (!depth && peek_any(&p, ",)]}"))
			break;
		depth += peek_any(&p, "([{");
		depth -= peek_any(&p, ")]}");
	}
	spend(e, e->p->token->at, p.token - e->p->token);
	return p.token;
}

/* arguments: "(" [{TOKEN} {"," {TOKEN}}] ")" */
static void parse_arguments(struct expander *e, const struct token *end,
			    const struct use *outer, struct use *use)
{
	const struct macro *macro = use->macro;
	struct parser *p = e->p;

	if (p->token != end && consume(p, "(")) {
		bool more = !peek(p, ")");

		for (; more; more = p->token != end && consume(p, ",")) {
			struct token_list arg = { 0 };

			expand(e, argument_end(e, end), outer, &arg);
			vec_push(p->arena, &use->args, arg);
		}
		if (p->token == end || !consume(p, ")"))
			fail(p->failure, use->at, "add a ')' at their end",
			     "the arguments of '@%s' are never closed",
			     macro->name->text);
		if (!outer)
			use->at = position_span(use->at, p->token[-1].at);
	}
	if (use->args.count != macro->params.count)
		fail(p->failure, use->at, NULL,
		     "'@%s' takes %zu argument%s, not %zu", macro->name->text,
		     macro->params.count, macro->params.count == 1 ? "" : "s",
		     use->args.count);
}

static void expand_use(struct expander *e, const struct token *end,
		       const struct use *outer, struct macro *macro,
		       struct token_list *out)
{
	struct parser *p = e->p;
	struct use use = { .macro = macro,
			   .at = outer ? outer->at : p->token->at };
	const struct token *after;

	descend(p);
	p->token++;
	if (macro->has_list)
		parse_arguments(e, end, outer, &use);
	if (macro->expanding)
		fail(p->failure, use.at, "a function can call itself",
		     "'@%s' is used inside itself", macro->name->text);
	after = p->token;
	p->token = macro->body;
	macro->expanding = true;
	expand(e, macro->end, &use, out);
	macro->expanding = false;
	p->token = after;
	p->depth--;
}

/* Returns false if the current @name is left to the parser. */
static bool expand_name(struct expander *e, const struct token *end,
			const struct use *use, struct token_list *out)
{
	const struct token *name = e->p->token;
	const struct token_list *arg = find_argument(use, name->text);
	struct macro *macro = arg ? NULL : find_macro(e, name->text, use);
	size_t first = out->count;

	if (macro) {
		expand_use(e, end, use, macro, out);
	} else if (arg) {
		spend(e, use->at, arg->count);
		vec_for_each(token, arg)
			vec_push(e->p->arena, out, *token);
		e->p->token++;
	}
	if (out->count > first)
		out->items[first].adjacent = name->adjacent;
	return macro || arg;
}

/* The library's private names resolve only from a position in the library. */
static bool keeps_library_position(const struct token *token)
{
	return in_library(token->at) && token->kind == TOKEN_NAME &&
	       library_is_private(token->text);
}

static void expand(struct expander *e, const struct token *end,
		   const struct use *use, struct token_list *out)
{
	struct parser *p = e->p;

	while (p->token != end) {
		struct token token = *p->token;

		if (use && !keeps_library_position(&token))
			token.at = use->at;
		spend(e, token.at, 1);
		if (peek(p, "@define")) {
			if (p->depth)
				fail(p->failure, token.at, NULL,
				     "a @define cannot be inside a macro or its arguments");
			parse_define(p, &e->own);
		} else if (token.kind != TOKEN_NAME || *token.text != '@' ||
			   !expand_name(e, end, use, out)) {
			vec_push(p->arena, out, token);
			p->token++;
		}
		if (out->count > MAX_TOKENS)
			spend(e, token.at, MAX_MACRO_WORK);
	}
}

void expand_macros(struct parser *p)
{
	struct expander e = { .p = p, .source = p->token->at.source };
	struct source_list included = { 0 };
	struct token_list out = { 0 };
	const struct token *end = p->token;

	if (!e.source->library)
		included =
			read_tapsets(p->arena, p->failure, p->options, ".stpm");
	vec_for_each(source, &included)
		read_macros(&e, *source, &e.included);
	while (end->kind != TOKEN_END)
		end++;
	expand(&e, end, NULL, &out);
	vec_push(p->arena, &out, *end);
	p->token = out.items;
}
