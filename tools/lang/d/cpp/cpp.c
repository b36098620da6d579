// SPDX-License-Identifier: GPL-2.0
/* The preprocessor's main loop, and its directives. */
#include "lang/d/cpp/state.h"

struct directive {
	struct cpp_token hash;
	struct cpp_token name;
	struct position at;
	struct cpp_tokens rest;
};

static void run_file(struct cpp *cpp, struct cpp_file *file);

static bool skipping(const struct cpp_file *file)
{
	size_t count = file->conditions.count;

	return count && file->conditions.items[count - 1].skipping;
}

static bool holds(struct cpp *cpp, const struct directive *d)
{
	const char *name;

	if (cpp_is(&d->name, "else"))
		return true;
	if (cpp_is(&d->name, "if") || cpp_is(&d->name, "elif"))
		return cpp_evaluate(cpp, d->rest);
	name = cpp_macro_name(cpp, d->rest.items);
	cpp_expect_end(cpp, d->rest.items + 1);
	return !map_get(&cpp->macros, name) == !!strstr(d->name.text, "ndef");
}

static struct cpp_condition *open_condition(struct cpp *cpp,
					    const struct directive *d)
{
	if (!cpp->file->conditions.count)
		fail(cpp->failure, d->at,
		     "remove it, or put an #if before it in the same file",
		     "#%s has no #if", d->name.text);
	return &cpp->file->conditions.items[cpp->file->conditions.count - 1];
}

static void do_branch(struct cpp *cpp, const struct directive *d)
{
	struct cpp_condition *condition = open_condition(cpp, d);

	if (condition->had_else)
		fail(cpp->failure, d->at, "#else must be the last branch",
		     "#%s follows an #else", d->name.text);
	condition->had_else = cpp_is(&d->name, "else");
	condition->skipping = condition->branch_taken || !holds(cpp, d);
	condition->branch_taken |= !condition->skipping;
}

/* Old headers label #else and #endif with a bare word, but "#else if" is a typo. */
static void do_else(struct cpp *cpp, const struct directive *d)
{
	if (!strncmp(d->rest.items->text, "if", 2))
		fail(cpp->failure, d->rest.items->at, "write #elif",
		     "#else takes no condition");
	do_branch(cpp, d);
}

static void do_if(struct cpp *cpp, const struct directive *d)
{
	struct cpp_condition condition = {
		.at = d->at, .branch_taken = skipping(cpp->file)
	};

	vec_push(cpp->arena, &cpp->file->conditions, condition);
	do_branch(cpp, d);
}

static void do_endif(struct cpp *cpp, const struct directive *d)
{
	open_condition(cpp, d);
	cpp->file->conditions.count--;
}

static void do_define(struct cpp *cpp, const struct directive *d)
{
	cpp_define(cpp, d->rest);
}

static void do_undef(struct cpp *cpp, const struct directive *d)
{
	cpp_undefine(cpp, d->rest);
}

static void do_include(struct cpp *cpp, const struct directive *d)
{
	struct cpp_file *header = cpp_find_header(cpp, d->rest);

	if (map_get(&cpp->once, header->identity))
		return;
	if (++cpp->include_depth > CPP_MAX_DEPTH)
		fail(cpp->failure, d->at,
		     "a header that includes itself needs #pragma once",
		     "includes are nested more than %d deep", CPP_MAX_DEPTH);
	run_file(cpp, header);
	cpp->include_depth--;
}

static const char *directive_text(struct cpp *cpp, const struct directive *d)
{
	return arena_printf(cpp->arena, "#%s%s%s", d->name.text,
			    d->rest.count ? " " : "", cpp_spell(cpp, d->rest));
}

static void do_error(struct cpp *cpp, const struct directive *d)
{
	fail(cpp->failure, d->at,
	     "see the conditions around it; -D and -U set what they test", "%s",
	     directive_text(cpp, d));
}

static void do_warning(struct cpp *cpp, const struct directive *d)
{
	cpp_warn(cpp, d->at, directive_text(cpp, d));
}

static void do_pragma(struct cpp *cpp, const struct directive *d)
{
	struct cpp_file *file = cpp->file;

	if (cpp_is(d->rest.items, "once"))
		map_put(cpp->arena, &cpp->once, file->identity, file);
	else if (!file->system)
		cpp_write_line(cpp, &d->hash, directive_text(cpp, d));
}

static const struct {
	const char *name;
	void (*run)(struct cpp *cpp, const struct directive *d);
	bool conditional; /* so it counts in skipped text too */
} directives[] = {
	{ "if", do_if, true },
	{ "ifdef", do_if, true },
	{ "ifndef", do_if, true },
	{ "elif", do_branch, true },
	{ "elifdef", do_branch, true },
	{ "elifndef", do_branch, true },
	{ "else", do_else, true },
	{ "endif", do_endif, true },
	{ "define", do_define, false },
	{ "undef", do_undef, false },
	{ "include", do_include, false },
	{ "error", do_error, false },
	{ "warning", do_warning, false },
	{ "pragma", do_pragma, false },
	{ "ident", NULL, false }, /* it only labels an object file */
};

static _Noreturn void unknown_directive(struct cpp *cpp,
					const struct directive *d)
{
	struct suggestion guess = { .wanted = d->name.text };
	const char *hint = "comments are /* like this */";

	for (size_t i = 0; i < ARRAY_SIZE(directives); i++)
		suggest(&guess, directives[i].name);
	if (guess.best)
		hint = arena_printf(cpp->arena, "did you mean #%s?",
				    guess.best);
	if (cpp_is(&d->name, "line"))
		hint = "remove it: lines keep the numbers that they have";
	fail(cpp->failure, d->at, hint, "there is no directive #%s",
	     d->name.text);
}

static void run_directive(struct cpp *cpp, struct cpp_file *file)
{
	struct directive d = { .hash = cpp_take(cpp, file) };

	if (file->next.starts_line || file->next.kind == CPP_END)
		return;
	d.name = cpp_take(cpp, file);
	d.at = position_span(d.hash.at, d.name.at);
	d.rest = cpp_take_line(cpp, file, d.at);
	for (size_t i = 0; i < ARRAY_SIZE(directives); i++) {
		if (!cpp_is(&d.name, directives[i].name))
			continue;
		if (directives[i].run &&
		    (directives[i].conditional || !skipping(file)))
			directives[i].run(cpp, &d);
		return;
	}
	if (!skipping(file))
		unknown_directive(cpp, &d);
}

static void run_text(struct cpp *cpp, struct cpp_file *file)
{
	struct cpp_reader reader = { .cpp = cpp, .file = file };
	struct cpp_token token;

	while ((token = cpp_next(&reader)).kind != CPP_END)
		cpp_write(cpp, &token);
}

static void keep_interpreter_line(struct cpp *cpp, struct cpp_file *file)
{
	const char *text = file->source->text;
	struct cpp_token first = { .space = "", .line = 1 };

	if (strncmp(text, "#!", 2))
		return;
	file->offset = strcspn(text, "\n");
	cpp_write_line(cpp, &first,
		       arena_strndup(cpp->arena, text, file->offset));
}

static void run_file(struct cpp *cpp, struct cpp_file *file)
{
	struct cpp_file *outer = cpp->file;

	cpp->file = file;
	keep_interpreter_line(cpp, file);
	cpp_start(cpp, file);
	while (file->next.kind != CPP_END) {
		if (cpp_at_directive(file))
			run_directive(cpp, file);
		else if (file->system || skipping(file))
			cpp_take(cpp, file);
		else
			run_text(cpp, file);
	}
	if (file->conditions.count)
		fail(cpp->failure,
		     file->conditions.items[file->conditions.count - 1].at,
		     "add an #endif in the same file",
		     "this condition never ends");
	cpp_end_file(cpp);
	cpp->file = outer;
}

struct cpp_pieces cpp_run(struct arena *arena, struct failure *failure,
			  const struct d_preprocessing *settings,
			  const struct source *source)
{
	struct cpp cpp = { .arena = arena,
			   .failure = failure,
			   .settings = settings };
	struct cpp_file script = { .source = source, .identity = "" };

	cpp_predefine(&cpp);
	run_file(&cpp, &script);
	return cpp.output.pieces;
}
