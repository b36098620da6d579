// SPDX-License-Identifier: GPL-2.0
/*
 * Macro expansion. A macro's replacement is pushed onto the input and read
 * again, and the macro is disabled until that has been consumed.
 */
#include "lang/d/cpp/state.h"

struct cpp_context {
	struct cpp_context *below;
	struct cpp_macro *macro;
	struct cpp_tokens tokens;
	size_t used;
};

struct argument {
	struct cpp_tokens raw;
	struct cpp_tokens expanded;
	bool is_expanded;
};

struct call {
	struct cpp *cpp;
	struct cpp_macro *macro;
	struct cpp_token name;
	VEC(struct argument) arguments;
	struct cpp_tokens result;
};

static const struct cpp_token end = { .text = "", .kind = CPP_END };
static const struct cpp_token placemarker = { .text = "",
					      .kind = CPP_PLACEMARKER };

static void push_context(struct cpp_reader *r, struct cpp_macro *macro,
			 struct cpp_tokens tokens)
{
	struct cpp_context *top = arena_new(r->cpp->arena, struct cpp_context);

	*top = (struct cpp_context){ r->context, macro, tokens, 0 };
	r->context = top;
	if (macro)
		macro->expanding = true;
}

struct cpp_reader cpp_read_list(struct cpp *cpp, struct cpp_tokens list)
{
	struct cpp_reader reader = { .cpp = cpp };

	push_context(&reader, NULL, list);
	return reader;
}

static const struct cpp_token *peek(struct cpp_reader *r)
{
	while (r->context) {
		struct cpp_context *top = r->context;
		const struct cpp_token *token;

		if (top->used == top->tokens.count) {
			if (top->macro)
				top->macro->expanding = false;
			r->context = top->below;
			continue;
		}
		token = &top->tokens.items[top->used];
		if (token->kind != CPP_PLACEMARKER)
			return token;
		r->space = token->space ?: r->space;
		top->used++;
	}
	return r->file && !cpp_at_directive(r->file) ? &r->file->next : &end;
}

static struct cpp_macro *named_macro(struct cpp *cpp, const struct cpp_token *t)
{
	return t->kind == CPP_NAME && !t->no_expand ?
		       map_get(&cpp->macros, t->text) :
		       NULL;
}

struct cpp_token cpp_next_raw(struct cpp_reader *r)
{
	struct cpp_token token = *peek(r);
	struct cpp_macro *macro = named_macro(r->cpp, &token);

	if (r->context)
		r->context->used++;
	else if (token.kind != CPP_END)
		cpp_take(r->cpp, r->file);
	token.no_expand |= macro && macro->expanding;
	token.space = token.space ?: r->space;
	r->space = NULL;
	return token;
}

static void check_count(struct call *c)
{
	size_t wanted = c->macro->parameter_count, given = c->arguments.count;
	bool variadic = c->macro->variadic;

	if (!wanted && given == 1 && !c->arguments.items->raw.count)
		return;
	if (variadic && given + 1 == wanted)
		vec_add(c->cpp->arena, &c->arguments);
	else if (given != wanted)
		fail(c->cpp->failure, c->name.at,
		     given > wanted ?
			     "an argument that holds a comma needs parentheses" :
			     "give one for each parameter of its #define",
		     "the macro '%s' takes %s%zu argument%s, not %zu",
		     c->macro->name, variadic ? "at least " : "",
		     wanted - variadic, wanted - variadic == 1 ? "" : "s",
		     given);
}

static void read_arguments(struct cpp_reader *r, struct call *c)
{
	struct argument *argument = vec_add(c->cpp->arena, &c->arguments);
	size_t depth = 0;

	cpp_next_raw(r);
	for (;;) {
		struct cpp_token token = cpp_next_raw(r);
		bool rest = c->macro->variadic &&
			    c->arguments.count == c->macro->parameter_count;

		if (token.kind == CPP_END)
			fail(c->cpp->failure, c->name.at,
			     "add a ')' before the next directive",
			     "the arguments of '%s' never end", c->macro->name);
		if (!depth && cpp_is(&token, ")"))
			break;
		depth += cpp_is(&token, "(") - cpp_is(&token, ")");
		if (!depth && !rest && cpp_is(&token, ","))
			argument = vec_add(c->cpp->arena, &c->arguments);
		else
			cpp_push(c->cpp, &argument->raw, token);
	}
	check_count(c);
}

/* A macro's tokens take the position of its use. */
static void add(struct call *c, struct cpp_token token, bool spaced)
{
	token.at = c->name.at;
	token.line = c->name.line;
	token.space = spaced ? " " : NULL;
	cpp_push(c->cpp, &c->result, token);
}

static struct cpp_token string_of(struct cpp *cpp, const char *text)
{
	struct buffer string = { 0 };

	buffer_putc(cpp->arena, &string, '"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\' || *text == '\n')
			buffer_putc(cpp->arena, &string, '\\');
		buffer_putc(cpp->arena, &string, *text == '\n' ? 'n' : *text);
	}
	buffer_putc(cpp->arena, &string, '"');
	return (struct cpp_token){ .text = string.data, .kind = CPP_QUOTED };
}

/*
 * Joins two tokens. C rejects a pair that makes no single token, but D has
 * words such as "tick-" ## 1s and "@" ## name, so those are left adjacent.
 */
static void paste(struct call *c, struct cpp_token right)
{
	struct cpp_token *left = &c->result.items[c->result.count - 1];
	const char *text;
	bool word;

	if (right.kind == CPP_PLACEMARKER)
		return;
	cpp_spend(c->cpp, strlen(left->text) + strlen(right.text), c->name.at);
	text = arena_printf(c->cpp->arena, "%s%s", left->text, right.text);
	word = (left->kind == CPP_NAME || left->kind == CPP_NUMBER) &&
	       cpp_is_word_character(*right.text);
	if (left->kind == CPP_PLACEMARKER) {
		left->kind = right.kind;
		left->no_expand = right.no_expand;
	} else if (word || cpp_is_long_operator(text)) {
		left->no_expand = false;
	} else {
		add(c, right, false);
		return;
	}
	left->text = text;
}

static struct cpp_tokens expanded(struct call *c, struct argument *argument)
{
	struct cpp *cpp = c->cpp;

	if (argument->is_expanded)
		return argument->expanded;
	if (++cpp->macro_depth > CPP_MAX_DEPTH)
		fail(cpp->failure, c->name.at, "keep a part in a variable",
		     "macros are nested more than %d deep", CPP_MAX_DEPTH);
	argument->expanded = cpp_expand(cpp, argument->raw);
	argument->is_expanded = true;
	cpp->macro_depth--;
	return argument->expanded;
}

static void add_all(struct call *c, struct cpp_tokens list, bool spaced,
		    bool pasted)
{
	struct cpp_token first = list.count ? list.items[0] : placemarker;

	if (pasted)
		paste(c, first);
	else
		add(c, first, spaced);
	for (size_t i = 1; i < list.count; i++)
		add(c, list.items[i], list.items[i].space);
}

/* Adds what the body has at @t, and returns the next token of it. */
static struct cpp_token *substitute(struct call *c, struct cpp_token *t)
{
	struct argument *arguments = c->arguments.items;
	bool pasted = cpp_is(t, "##");
	bool spaced = t[pasted].space;
	struct cpp_token one = t[pasted];
	struct cpp_tokens list = { &one, 1, 1 };

	t += pasted;
	if (arguments && cpp_is(t, "#")) {
		struct cpp_tokens raw = arguments[(++t)->parameter - 1].raw;

		one = string_of(c->cpp, cpp_spell(c->cpp, raw));
	} else if (arguments && t->parameter) {
		struct argument *argument = &arguments[t->parameter - 1];

		list = pasted || cpp_is(t + 1, "##") ? argument->raw :
						       expanded(c, argument);
		/* GNU's ", ## __VA_ARGS__" drops a comma that nothing follows. */
		if (pasted && cpp_is(t - 2, ",") && c->macro->variadic &&
		    t->parameter == c->macro->parameter_count) {
			c->result.count -= !list.count;
			spaced = list.count;
			pasted = false;
		}
	}
	add_all(c, list, spaced, pasted);
	return t + 1;
}

static void replace(struct call *c)
{
	struct cpp *cpp = c->cpp;
	struct cpp_token *t = c->macro->body.items;
	struct cpp_token number = { .kind = CPP_NUMBER };

	if (c->macro == cpp->file_macro) {
		add(c, string_of(cpp, cpp->file->source->name), false);
	} else if (c->macro == cpp->line_macro) {
		number.text = arena_printf(cpp->arena, "%u", c->name.line);
		add(c, number, false);
	} else if (t->kind == CPP_END) {
		add(c, placemarker, false);
	} else {
		while (t->kind != CPP_END)
			t = substitute(c, t);
	}
	c->result.items->space = c->name.space;
}

struct cpp_token cpp_next(struct cpp_reader *r)
{
	for (;;) {
		struct call call = { .cpp = r->cpp, .name = cpp_next_raw(r) };

		call.macro = named_macro(r->cpp, &call.name);
		if (!call.macro)
			return call.name;
		if (call.macro->takes_arguments) {
			if (!cpp_is(peek(r), "("))
				return call.name;
			read_arguments(r, &call);
		}
		replace(&call);
		push_context(r, call.macro, call.result);
	}
}

struct cpp_tokens cpp_expand(struct cpp *cpp, struct cpp_tokens list)
{
	struct cpp_reader reader = cpp_read_list(cpp, list);
	struct cpp_tokens result = { 0 };
	struct cpp_token token;

	while ((token = cpp_next(&reader)).kind != CPP_END)
		cpp_push(cpp, &result, token);
	return result;
}
