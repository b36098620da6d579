// SPDX-License-Identifier: GPL-2.0
/* Compiling the library's functions for another language: see lang/library.h. */
#include <string.h>

#include "lang/stap/lower/lower.h"

#define OWN_INTRINSIC "it depends on that language's probes, stacks or output"

/* A compiler that has no script, and so no probes and no globals. */
struct library {
	struct compiler c;
	struct stap_options options;
	struct map callees; /* by "name/arity" */
};

struct library *library_open(struct ir_unit *unit,
			     const struct environment *env)
{
	struct library *library = arena_new(unit->arena, struct library);

	library->options.env = *env;
	library->c = (struct compiler){ .arena = unit->arena,
					.failure.diag = unit->failure->diag,
					.options = &library->options,
					.env = env,
					.unit = unit };
	return library;
}

/* A search for what ties a function to a SystemTap script. */
struct search {
	struct compiler *c;
	const struct function *function;
	struct map seen;
	const char *found;
};

static void search_function(struct search *s, const struct function *function);

static void search_call(struct search *s, const struct node *call)
{
	struct callee callee = find_callee(s->c, call);

	if (callee.function)
		search_function(s, callee.function);
	else if (callee.printer && !callee.printer->to_string)
		s->found = "it prints";
	else if (intrinsic_find(stap_intrinsics, call->text, call->list.count))
		s->found = OWN_INTRINSIC;
}

static bool search_node(const struct node *node, void *context)
{
	struct search *s = context;

	if (node->kind == NODE_CALL)
		search_call(s, node);
	else if (node->kind == NODE_VARIABLE &&
		 find_global(s->c, &s->function->scope, node))
		s->found = "it uses a global";
	return !s->found;
}

static void search_function(struct search *s, const struct function *function)
{
	const struct function *caller = s->function;

	if (!map_add(s->c->arena, &s->seen, &function, sizeof(void *)))
		return;
	s->function = function;
	node_walk(function->decl->body, search_node, s);
	s->function = caller;
	if (function->next)
		search_function(s, function->next);
}

static char letter_of(struct type *type)
{
	return kind_of(type) == IR_STRING ? 's' : 'i';
}

static struct library_callee export_function(struct compiler *c,
					     struct function *function)
{
	size_t count = function->decl->params.count;
	char *signature = arena_array(c->arena, char, count + sizeof("v:"));
	struct search search = { .c = c };

	search_function(&search, function);
	if (!search.found) {
		use_function(c, function);
		check_functions(c);
	}
	signature[0] = 'v';
	if (function->returns_value)
		signature[0] = letter_of(&function->result);
	signature[1] = ':';
	for (size_t i = 0; i < count; i++)
		signature[2 + i] =
			letter_of(&function->scope.variables.items[i]->type);
	return (struct library_callee){ .signature = signature,
					.exclusive = search.found,
					.function = function };
}

/* The signature is NULL if there is no such function. */
static struct library_callee export(struct compiler *c, const char *name,
				    size_t arity)
{
	const struct intrinsic *shared, *intrinsic;
	struct function *function;

	library_load(c, name, "(");
	function = map_get(&c->library.functions,
			   function_key(c->arena, name, arity));
	if (function)
		return export_function(c, function);
	shared = intrinsic_find(intrinsics, name, arity);
	intrinsic = shared ?: intrinsic_find(stap_intrinsics, name, arity);
	return (struct library_callee){
		.signature = intrinsic ? intrinsic->signature : NULL,
		.exclusive = shared ? NULL : OWN_INTRINSIC,
		.intrinsic = intrinsic,
	};
}

bool library_lookup(struct library *library, const char *name, size_t arity,
		    struct library_callee *callee)
{
	struct compiler *c = &library->c;
	const char *key = function_key(c->arena, name, arity);

	if (setjmp(c->failure.escape))
		give_up(c->unit->failure);
	if (!map_get(&library->callees, key)) {
		*callee = export(c, name, arity);
		map_put(c->arena, &library->callees, key,
			arena_dup(c->arena, callee));
	}
	*callee = *(struct library_callee *)map_get(&library->callees, key);
	return callee->signature;
}

struct ir_value library_call(struct library *library, struct ir_builder *b,
			     const struct library_callee *callee,
			     struct ir_values args)
{
	struct compiler *c = &library->c;
	struct frame outermost = {};
	struct lowering l = { .c = c, .b = *b, .frame = &outermost };
	struct ir_value result;

	if (setjmp(c->failure.escape))
		give_up(c->unit->failure);
	if (callee->intrinsic)
		return call_intrinsic(&l, callee->intrinsic, args);
	result = call_function(&l, callee->function, args);
	lower_functions(c);
	return result;
}

void library_suggest(struct arena *arena, struct suggestion *near)
{
	for (const struct intrinsic *row = intrinsics; row->name; row++)
		if (*row->name != '_')
			suggest(near, row->name);
	for (const struct library_entry *e = library_index; e->key; e++) {
		size_t length = strcspn(e->key, "(");

		if (*e->key != '_' && e->key[length])
			suggest(near, arena_strndup(arena, e->key, length));
	}
}
