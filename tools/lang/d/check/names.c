// SPDX-License-Identifier: GPL-2.0
/* The names that the library and the program declare. */
#include <string.h>

#include "lang/d/compiler.h"

struct namespace *d_namespace(struct compiler *c, struct position at)
{
	return at.source && at.source->library ? &c->library : &c->user;
}

struct entity *d_find_entity(struct compiler *c, struct position at,
			     enum scope scope, const char *name)
{
	struct entity *own =
		map_get(&d_namespace(c, at)->entities[scope], name);

	if (own || library_is_private(name))
		return own;
	return map_get(&c->library.entities[scope], name);
}

/* Portable scripts declare their own typedefs and constants, so allow that. */
static bool may_shadow(const struct entity *entity, const char *name)
{
	return entity->kind == ENTITY_TYPE ||
	       !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
}

struct entity *d_add_entity(struct compiler *c, struct position at,
			    enum scope scope, const char *name,
			    enum entity_kind kind)
{
	struct namespace *space = d_namespace(c, at);
	struct entity *entity = d_find_entity(c, at, scope, name);

	if (map_get(&space->entities[scope], name))
		d_fail(c, at, "give this one another name",
		       "%s is declared already", d_spell_name(c, scope, name));
	if (entity && !may_shadow(entity, name))
		d_fail(c, at, "give this one another name", "%s is built in",
		       name);
	entity = arena_dup(c->arena, &(struct entity){ .kind = kind });
	map_put(c->arena, &space->entities[scope], name, entity);
	if (space == &c->user || !library_is_private(name))
		vec_push(c->arena, &space->names[scope], name);
	return entity;
}

void d_suggest_names(struct compiler *c, enum scope scope,
		     struct suggestion *near)
{
	vec_for_each(name, &c->user.names[scope])
		suggest(near, *name);
	vec_for_each(name, &c->library.names[scope])
		suggest(near, *name);
}

const char *d_spell_name(struct compiler *c, enum scope scope, const char *name)
{
	static const char *const prefixes[] = { "", "self->", "this->" };

	return arena_printf(c->arena, "%s%s", prefixes[scope], name);
}
