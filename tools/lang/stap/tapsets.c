// SPDX-License-Identifier: GPL-2.0
/*
 * The user's own tapsets, from -I. A file becomes part of the script, probes and
 * all, if it defines a name that the script uses and has not defined itself.
 */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "arch/arch.h"
#include "lang/stap/compiler.h"

struct tapsets {
	struct compiler *c;
	VEC(struct script *) waiting;
	/* By a variable's name, or a function's "name/arity". */
	struct map used;
	struct map defined;
	VEC(const char *) patterns; /* the first parts of the probe points */
};

static const char *declared_key(struct tapsets *t,
				const struct function_decl *function)
{
	return function_key(t->c->arena, function->result.name,
			    function->params.count);
}

static bool record_use(const struct node *node, void *context)
{
	struct tapsets *t = context;

	if (node->kind == NODE_CALL)
		map_put(t->c->arena, &t->used,
			function_key(t->c->arena, node->text, node->list.count),
			t);
	if (node->kind == NODE_VARIABLE)
		map_put(t->c->arena, &t->used, node->text, t);
	return true;
}

static void record_probe(struct tapsets *t, const struct probe *probe)
{
	vec_for_each(point, &probe->points)
		vec_push(t->c->arena, &t->patterns, point->parts.items->name);
	probe_walk(probe, record_use, t);
}

static void record_script(struct tapsets *t, const struct script *script)
{
	vec_for_each(global, &script->globals)
		map_put(t->c->arena, &t->defined, global->name, t);
	vec_for_each(function, &script->functions) {
		map_put(t->c->arena, &t->defined, declared_key(t, function), t);
		node_walk(function->body, record_use, t);
	}
	vec_for_each(probe, &script->probes)
		record_probe(t, probe);
	vec_for_each(alias, &script->aliases)
		record_probe(t, alias);
}

static bool is_undefined(const struct tapsets *t, const char *key)
{
	return map_get(&t->used, key) && !map_get(&t->defined, key);
}

static bool is_wanted(struct tapsets *t, const struct script *file)
{
	vec_for_each(global, &file->globals)
		if (is_undefined(t, global->name))
			return true;
	vec_for_each(function, &file->functions)
		if (is_undefined(t, declared_key(t, function)))
			return true;
	vec_for_each(alias, &file->aliases)
		vec_for_each(name, &alias->names)
			vec_for_each(pattern, &t->patterns)
				if (!fnmatch(*pattern, name->parts.items->name,
					     0))
					return true;
	return false;
}

static void include(struct tapsets *t, const struct script *file)
{
	struct script *script = &t->c->user.script;
	struct arena *arena = t->c->arena;

	vec_for_each(global, &file->globals)
		vec_push(arena, &script->globals, *global);
	vec_for_each(function, &file->functions)
		if (!map_get(&t->defined, declared_key(t, function)))
			vec_push(arena, &script->functions, *function);
	vec_for_each(probe, &file->probes)
		vec_push(arena, &script->probes, *probe);
	vec_for_each(alias, &file->aliases)
		vec_push(arena, &script->aliases, *alias);
	record_script(t, file);
}

struct source_list read_tapsets(struct arena *arena, struct failure *failure,
				const struct stap_options *options,
				const char *suffix)
{
	struct source_list sources = {};
	string_vec paths = {};

	vec_for_each(folder, &options->folders) {
		library_glob(arena, &paths,
			     arena_printf(arena, "%s/*%s", *folder, suffix));
		library_glob(arena, &paths,
			     arena_printf(arena, "%s/%s/*%s", *folder,
					  arch_name, suffix));
	}
	vec_for_each(path, &paths) {
		const struct source *source = source_read(arena, *path);

		if (!source)
			fail(failure, NOWHERE, NULL, "cannot read %s: %s",
			     *path, strerror(errno));
		vec_push(arena, &sources, source);
	}
	return sources;
}

void include_tapsets(struct compiler *c, const struct probe *listed)
{
	struct tapsets t = { .c = c };
	struct source_list sources =
		read_tapsets(c->arena, &c->failure, c->options, ".stp");
	bool more = true;

	vec_for_each(source, &sources) {
		struct script *file = arena_new(c->arena, struct script);

		parse_script(c->arena, &c->failure, c->options, *source, file);
		hide_private(c->arena, file, t.waiting.count);
		vec_push(c->arena, &t.waiting, file);
	}
	if (!t.waiting.count)
		return;
	record_script(&t, &c->user.script);
	if (listed)
		record_probe(&t, listed);
	while (more) {
		more = false;
		vec_for_each(file, &t.waiting) {
			if (!*file || !is_wanted(&t, *file))
				continue;
			include(&t, *file);
			*file = NULL;
			more = true;
		}
	}
}
