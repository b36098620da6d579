// SPDX-License-Identifier: GPL-2.0
/*
 * Name lookup. The script sees its own functions and globals and then the
 * library's, but of the script's functions the library sees only the MIB filters.
 */
#include <fnmatch.h>
#include <string.h>

#include "lang/stap/compiler.h"

bool is_first_warning(struct compiler *c, struct position at)
{
	return map_add(c->arena, &c->warned, &at, sizeof(at));
}

bool warn_at(struct compiler *c, struct position at, const char *text)
{
	struct diag *diag = c->failure.diag;

	if (c->warnings++ < MAX_WARNINGS) {
		diag_warning(diag, at, "%s", text);
		return !diag->no_warnings;
	}
	if (c->warnings == MAX_WARNINGS + 1)
		diag_warning(diag, NOWHERE,
			     "only the first %d warnings are shown",
			     MAX_WARNINGS);
	return false;
}

const char *function_key(struct arena *arena, const char *name, size_t arity)
{
	return arena_printf(arena, "%s/%zu", name, arity);
}

static _Noreturn void declared_twice(struct compiler *c, const char *name,
				     struct position first,
				     struct position second)
{
	diag_error(c->failure.diag, second, "'%s' is declared twice", name);
	diag_note(c->failure.diag, first, "this is the first");
	give_up(&c->failure);
}

static void declare_global(struct compiler *c, struct namespace *space,
			   const struct global_decl *decl)
{
	struct variable *global = map_get(&space->globals, decl->name);

	if (global)
		declared_twice(c, decl->name, global->at, decl->at);
	global = arena_new(c->arena, struct variable);
	global->name = decl->name;
	global->at = decl->at;
	global->decl = decl;
	if (decl->initial) {
		global->type.kind = decl->initial->text ? IR_STRING : IR_INT;
		global->initial = decl->initial->text ?
					  ir_text(decl->initial->text) :
					  ir_number(decl->initial->number);
		global->type.at = decl->initial->at;
		global->indexed_at = decl->at;
		global->non_statistic_at = decl->at;
	}
	map_put(c->arena, &space->globals, decl->name, global);
	vec_push(c->arena, &c->globals, global);
}

static void declare_parameter(struct compiler *c, struct scope *scope,
			      const struct parameter *decl)
{
	struct variable *param = find_local(c, scope, decl->name, decl->at);

	if (param->parameter)
		declared_twice(c, decl->name, param->at, decl->at);
	param->parameter = true;
	param->type = (struct type){ decl->kind, decl->at, NULL };
}

static int64_t priority_of(const struct function *function)
{
	return function->decl->priority ?: 1;
}

/* Returns the first of @first's overloads, once @added is among them. */
static struct function *add_overload(struct compiler *c, struct function *first,
				     struct function *added)
{
	struct function **slot = &first;
	unsigned int count = 1;

	/* In the library, an overload without a priority is a typo. */
	if (first && in_library(added->decl->result.at) &&
	    !added->decl->priority)
		declared_twice(c, added->decl->result.name,
			       first->decl->result.at, added->decl->result.at);
	while (*slot && priority_of(*slot) <= priority_of(added))
		slot = &(*slot)->next;
	added->next = *slot;
	*slot = added;
	for (struct function *f = first; f->next; f = f->next) {
		if (++count > MAX_OVERLOADS)
			fail(&c->failure, added->decl->result.at, NULL,
			     "a function can have %d overloads at most",
			     MAX_OVERLOADS);
		added->returns_value |= f->returns_value ||
					f->next->returns_value;
	}
	for (struct function *f = first; f; f = f->next)
		f->returns_value = added->returns_value;
	return first;
}

static void declare_function(struct compiler *c, struct namespace *space,
			     const struct function_decl *decl)
{
	const struct parameter *result = &decl->result;
	const char *key =
		function_key(c->arena, result->name, decl->params.count);
	struct function *function;

	if (find_printer(result->name))
		fail(&c->failure, result->at, "give it another name",
		     "'%s' is part of the language", result->name);
	function = arena_new(c->arena, struct function);
	function->decl = decl;
	function->returns_value = decl->returns_value;
	function->result = (struct type){ result->kind, result->at, NULL };
	vec_for_each(param, &decl->params)
		declare_parameter(c, &function->scope, param);
	map_put(c->arena, &space->functions, key,
		add_overload(c, map_get(&space->functions, key), function));
}

void declare(struct compiler *c, struct namespace *space,
	     const struct script *script)
{
	vec_for_each(global, &script->globals)
		declare_global(c, space, global);
	vec_for_each(function, &script->functions)
		declare_function(c, space, function);
	index_aliases(c, space, script);
	vec_push(c->arena, &space->files, script);
}

struct variable *find_global(struct compiler *c, const struct scope *scope,
			     const struct node *node)
{
	const struct variable *local =
		scope ? map_get(&scope->names, node->text) : NULL;

	if (local && local->parameter)
		return NULL;
	if (!in_library(node->at)) {
		struct variable *own = map_get(&c->user.globals, node->text);

		if (own || library_is_private(node->text) ||
		    !library_load(c, node->text, ""))
			return own;
	} else {
		library_load(c, node->text, "");
	}
	return map_get(&c->library.globals, node->text);
}

struct variable *find_local(struct compiler *c, struct scope *scope,
			    const char *name, struct position at)
{
	struct variable *local = map_get(&scope->names, name);

	if (local)
		return local;
	if (scope->variables.count == MAX_LOCALS)
		fail(&c->failure, at, "move parts of it into functions",
		     "a probe or a function can have %d local variables at most",
		     MAX_LOCALS);
	local = arena_new(c->arena, struct variable);
	local->name = name;
	local->at = at;
	local->index = scope->variables.count;
	map_put(c->arena, &scope->names, name, local);
	vec_push(c->arena, &scope->variables, local);
	return local;
}

struct variable *find_variable(struct compiler *c, struct scope *scope,
			       const struct node *node)
{
	return find_global(c, scope, node) ?:
		       find_local(c, scope, node->text, node->at);
}

struct function *library_function(struct compiler *c, const char *name,
				  size_t arity)
{
	struct function *function;

	library_load(c, name, "(");
	function = map_get(&c->library.functions,
			   function_key(c->arena, name, arity));
	if (!function)
		fail(&c->failure, NOWHERE, "install sonde again",
		     "the library in %s lacks %s()", c->env->library, name);
	return function;
}

static bool is_visible(const char *name, const struct node *call)
{
	return in_library(call->at) || !library_is_private(name);
}

struct search {
	struct suggestion near;
	struct buffer arities; /* of the functions that have the right name */
};

static void consider(struct compiler *c, struct search *search,
		     const char *name, size_t arity)
{
	if (strcmp(name, search->near.wanted) != 0)
		suggest(&search->near, name);
	else
		buffer_printf(c->arena, &search->arities, "%s%zu",
			      search->arities.length ? " or " : "", arity);
}

static void consider_table(struct compiler *c, struct search *search,
			   const struct intrinsic *table,
			   const struct node *call)
{
	for (const struct intrinsic *row = table; row->name; row++)
		if (is_visible(row->name, call))
			consider(c, search, row->name, intrinsic_arity(row));
}

static _Noreturn void no_such_function(struct compiler *c,
				       const struct node *call)
{
	struct search search = { .near.wanted = call->text };
	struct position at = call->at;

	vec_for_each(decl, &c->user.script.functions)
		consider(c, &search, decl->result.name, decl->params.count);
	suggest_printers(&search.near);
	consider_table(c, &search, intrinsics, call);
	consider_table(c, &search, stap_intrinsics, call);
	library_load_matching(c, "*(");
	vec_for_each(file, &c->library.files)
		vec_for_each(decl, &(*file)->functions)
			if (is_visible(decl->result.name, call) ||
			    library_is_private(call->text))
				consider(c, &search, decl->result.name,
					 decl->params.count);
	if (search.arities.length)
		fail(&c->failure, at, NULL, "%s() takes %s argument%s, not %zu",
		     call->text, search.arities.data,
		     strcmp(search.arities.data, "1") ? "s" : "",
		     call->list.count);
	at.length = strlen(call->text);
	fail(&c->failure, at, did_you_mean(c->arena, &search.near),
	     "unknown function '%s'", call->text);
}

/* The library calls these, and has defaults for a script that lacks them. */
static bool is_filter(const char *name)
{
	return !fnmatch("*mib_filter_key", name, 0);
}

struct callee find_callee(struct compiler *c, const struct node *call)
{
	size_t count = call->list.count;
	const char *key = function_key(c->arena, call->text, count);
	struct callee callee = { .printer = find_printer(call->text) };

	if (!in_library(call->at) || is_filter(call->text))
		callee.function = map_get(&c->user.functions, key);
	if (callee.printer || callee.function)
		return callee;
	if (library_load(c, call->text, "(") || in_library(call->at))
		callee.function = map_get(&c->library.functions, key);
	if (callee.function)
		return callee;
	callee.builtin =
		intrinsic_find(intrinsics, call->text, count) ?:
			intrinsic_find(stap_intrinsics, call->text, count);
	if (!callee.builtin || !is_visible(call->text, call))
		no_such_function(c, call);
	return callee;
}
