// SPDX-License-Identifier: GPL-2.0
/* Renames what a tapset declares private, so that no other file can name it. */
#include "lang/stap/compiler.h"

struct renaming {
	struct arena *arena;
	size_t number; /* of the file */
	struct map globals;
	struct map functions; /* by "name/arity" */
};

static const char *hidden(struct renaming *r, const char *name)
{
	return arena_printf(r->arena, "%s$%zu", name, r->number);
}

static void rename_variable(struct renaming *r, const char **name)
{
	if (map_get(&r->globals, *name))
		*name = hidden(r, *name);
}

static void rename_function(struct renaming *r, const char **name, size_t arity)
{
	if (map_get(&r->functions, function_key(r->arena, *name, arity)))
		*name = hidden(r, *name);
}

static bool rename_node(const struct node *visited, void *context)
{
	struct node *node = (struct node *)visited;

	if (node->kind == NODE_VARIABLE)
		rename_variable(context, &node->text);
	if (node->kind == NODE_CALL)
		rename_function(context, &node->text, node->list.count);
	return true;
}

void hide_private(struct arena *arena, struct script *file, size_t number)
{
	struct renaming r = { .arena = arena, .number = number };

	vec_for_each(global, &file->globals) {
		if (global->private)
			map_put(arena, &r.globals, global->name, global);
		rename_variable(&r, &global->name);
	}
	vec_for_each(function, &file->functions)
		if (function->private)
			map_put(arena, &r.functions,
				function_key(arena, function->result.name,
					     function->params.count),
				function);
	vec_for_each(function, &file->functions) {
		rename_function(&r, &function->result.name,
				function->params.count);
		vec_for_each(param, &function->params)
			rename_variable(&r, &param->name);
		node_walk(function->body, rename_node, &r);
	}
	vec_for_each(probe, &file->probes)
		probe_walk(probe, rename_node, &r);
	vec_for_each(alias, &file->aliases)
		probe_walk(alias, rename_node, &r);
}
