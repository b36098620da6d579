// SPDX-License-Identifier: GPL-2.0
/* Defines macros: #define, #undef, -D, -U, and the predefined ones. */
#include "arch/arch.h"
#include "lang/d/cpp/state.h"

#define MAX_PARAMETERS 127

/*
 * Not "linux" or "unix", which a probe description may hold, and not __GNUC__,
 * without which the headers keep to plain C.
 */
static const char *const predefined[] = {
	/* expand.c gives these two their values. */
	"__FILE__",
	"__LINE__",
	/* DTrace's */
	"__SUNW_D",
	"__SUNW_D_64",
	"__SUNW_D_VERSION=0x02000000",
	"__SVR4",
	"__Linux",
	"__linux",
	"__unix",
	/* What the headers of the C library and of the kernel ask about */
	"__STDC__",
	"__STDC_VERSION__=199901L",
	"__linux__",
	"__unix__",
	"__LP64__",
	"_LP64",
	"__CHAR_BIT__=8",
	"__SIZEOF_INT__=4",
	"__SIZEOF_LONG__=8",
	"__SIZEOF_LONG_LONG__=8",
	"__SIZEOF_POINTER__=8",
	"__ORDER_LITTLE_ENDIAN__=1234",
	"__ORDER_BIG_ENDIAN__=4321",
	"__BYTE_ORDER__=1234",
};

const char *cpp_macro_name(struct cpp *cpp, const struct cpp_token *token)
{
	if (token->kind != CPP_NAME || cpp_is(token, "defined"))
		fail(cpp->failure, token->at,
		     "a name is letters, digits and '_', starts with no digit, and is not 'defined'",
		     "expected the name of a macro");
	return token->text;
}

static size_t find_parameter(const struct cpp_tokens *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (cpp_is(&names->items[i], name))
			return i + 1;
	return 0;
}

static _Noreturn void bad_parameters(struct cpp *cpp, const struct cpp_token *t,
				     const char *wanted)
{
	fail(cpp->failure, t->at,
	     "write NAME(a, b) or NAME(a, ...); a '(' that starts the body needs a space before it",
	     "expected %s among the macro's parameters", wanted);
}

/* parameter: NAME | NAME? "..." */
static struct cpp_token *parameter(struct cpp *cpp, struct cpp_macro *macro,
				   struct cpp_tokens *names,
				   struct cpp_token *t)
{
	struct cpp_token name = *t;

	if (cpp_is(t, "..."))
		name.text = "__VA_ARGS__";
	else if (t->kind == CPP_NAME)
		t++;
	else
		bad_parameters(cpp, t, "a name");
	if (find_parameter(names, name.text))
		fail(cpp->failure, name.at, "rename one of them",
		     "two parameters are named '%s'", name.text);
	if (names->count == MAX_PARAMETERS)
		fail(cpp->failure, name.at, "take the rest with '...'",
		     "a macro can have only %d parameters", MAX_PARAMETERS);
	cpp_push(cpp, names, name);
	macro->variadic = cpp_is(t, "...");
	return t + macro->variadic;
}

/* parameters: "(" (parameter ("," parameter)*)? ")" */
static struct cpp_token *parameters(struct cpp *cpp, struct cpp_macro *macro,
				    struct cpp_tokens *names,
				    struct cpp_token *t)
{
	if (cpp_is(t + 1, ")"))
		return t + 2;
	do
		t = parameter(cpp, macro, names, t + 1);
	while (!macro->variadic && cpp_is(t, ","));
	if (!cpp_is(t, ")"))
		bad_parameters(cpp, t, macro->variadic ? "')'" : "',' or ')'");
	return t + 1;
}

static void check_operators(struct cpp *cpp, const struct cpp_macro *macro)
{
	vec_for_each(t, &macro->body) {
		if (cpp_is(t, "##") &&
		    (t == macro->body.items || t[1].kind == CPP_END ||
		     cpp_is(t + 1, "##")))
			fail(cpp->failure, t->at, "write left ## right",
			     "'##' needs something on each side");
		if (macro->takes_arguments && cpp_is(t, "#") && !t[1].parameter)
			fail(cpp->failure, t->at,
			     "#name makes a string of the argument for name",
			     "'#' must be followed by a parameter");
	}
}

static bool same_definition(const struct cpp_macro *a,
			    const struct cpp_macro *b)
{
	if (a->takes_arguments != b->takes_arguments ||
	    a->parameter_count != b->parameter_count ||
	    a->variadic != b->variadic || a->body.count != b->body.count)
		return false;
	for (size_t i = 0; i < a->body.count; i++) {
		const struct cpp_token *x = &a->body.items[i];
		const struct cpp_token *y = &b->body.items[i];

		if (!cpp_is(x, y->text) || x->parameter != y->parameter ||
		    (i && !x->space != !y->space))
			return false;
	}
	return true;
}

/*
 * Some of the C library's macros would shadow one of D's names, or reach a
 * member through a union that only the library's own struct has, as sa_handler
 * does.
 */
static bool conflicts_with_d(const struct cpp_macro *macro)
{
	static const char *const names_of_d[] = {
		"errno", "NULL",  "offsetof", "alloca", "basename",
		"htons", "htonl", "ntohs",    "ntohl",	NULL
	};
	const struct cpp_token *body = macro->body.items;

	return word_among(macro->name, names_of_d) ||
	       (!macro->takes_arguments && body->kind == CPP_NAME &&
		cpp_is(body + 1, "."));
}

void cpp_define(struct cpp *cpp, struct cpp_tokens line)
{
	struct cpp_macro *macro = arena_new(cpp->arena, struct cpp_macro), *old;
	bool system = cpp->file && cpp->file->system;
	struct cpp_token *body = line.items + 1;
	struct cpp_tokens names = { 0 };

	macro->name = cpp_macro_name(cpp, line.items);
	macro->takes_arguments = cpp_is(body, "(") && !body->space;
	if (macro->takes_arguments)
		body = parameters(cpp, macro, &names, body);
	macro->parameter_count = names.count;
	macro->body.items = body;
	macro->body.count = line.items + line.count - body;
	vec_for_each(t, &macro->body)
		t->parameter = find_parameter(&names, t->text);
	check_operators(cpp, macro);
	if (system && conflicts_with_d(macro))
		return;
	old = map_get(&cpp->macros, macro->name);
	if (old && !system && !same_definition(old, macro))
		cpp_warn(cpp, line.items->at,
			 arena_printf(cpp->arena,
				      "'%s' is redefined; #undef it first",
				      macro->name));
	map_put(cpp->arena, &cpp->macros, macro->name, macro);
}

void cpp_undefine(struct cpp *cpp, struct cpp_tokens line)
{
	map_put(cpp->arena, &cpp->macros, cpp_macro_name(cpp, line.items),
		NULL);
	cpp_expect_end(cpp, line.items + 1);
}

static struct cpp_tokens flag_tokens(struct cpp *cpp, const char *text)
{
	struct cpp_file file = { 0 };
	struct cpp_tokens line;

	file.source = source_from_text(cpp->arena, "<command line>", text,
				       strlen(text));
	cpp_start(cpp, &file);
	file.next.starts_line = false;
	line = cpp_take_line(cpp, &file, file.next.at);
	if (file.next.kind != CPP_END)
		fail(cpp->failure, file.next.at, "write it on one line",
		     "a macro cannot span lines");
	return line;
}

/* NAME or NAME=VALUE */
static void define_by_flag(struct cpp *cpp, const char *flag)
{
	int length = strcspn(flag, "=");
	const char *value = flag[length] ? flag + length + 1 : "1";

	if (!length)
		fail(cpp->failure, NOWHERE, "write -D NAME or -D NAME=VALUE",
		     "-D lacks a name");
	cpp_define(cpp, flag_tokens(cpp, arena_printf(cpp->arena, "%.*s %s",
						      length, flag, value)));
}

void cpp_predefine(struct cpp *cpp)
{
	for (size_t i = 0; i < ARRAY_SIZE(predefined); i++)
		define_by_flag(cpp, predefined[i]);
	for (size_t i = 0; arch_macros[i]; i++)
		define_by_flag(cpp, arch_macros[i]);
	cpp->file_macro = map_get(&cpp->macros, "__FILE__");
	cpp->line_macro = map_get(&cpp->macros, "__LINE__");
	for (size_t i = 0; i < cpp->settings->macros.count; i++) {
		const char *flag = cpp->settings->macros.items[i];

		if (*flag == 'D')
			define_by_flag(cpp, flag + 1);
		else
			cpp_undefine(cpp, flag_tokens(cpp, flag + 1));
	}
}
