// SPDX-License-Identifier: GPL-2.0
/* Expands the aliases in a probe's points, and resolves the result to sites. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "lang/stap/compiler.h"

struct alias {
	const struct probe *probe;
	const struct probe_point *name;
};

NAMED_VEC(alias_list, struct alias); /* in the order of the script */

static bool match_points(struct compiler *c, const struct probe *probe,
			 const struct link *outer,
			 const struct probe_point *suffix, bool optional);

static bool part_matches(const struct point_part *wanted,
			 const struct point_part *name)
{
	if (wanted->argument != name->argument ||
	    fnmatch(wanted->name, name->name, 0) != 0)
		return false;
	if (wanted->argument == POINT_STRING)
		return !strcmp(wanted->string, name->string);
	return wanted->number == name->number;
}

static bool starts_with(const struct probe_point *point,
			const struct probe_point *name)
{
	if (name->parts.count > point->parts.count)
		return false;
	for (size_t i = 0; i < name->parts.count; i++)
		if (!part_matches(&point->parts.items[i],
				  &name->parts.items[i]))
			return false;
	return true;
}

static bool has_wildcard(const struct probe_point *point)
{
	vec_for_each(part, &point->parts)
		if (strchr(part->name, '*'))
			return true;
	return false;
}

static void add_parts(struct compiler *c, struct probe_point *to,
		      const struct probe_point *from, size_t first)
{
	for (size_t i = first; i < from->parts.count; i++) {
		vec_push(c->arena, &to->parts, from->parts.items[i]);
		vec_push(c->arena, &to->positions, from->positions.items[i]);
	}
}

static const char *spell(struct compiler *c, const struct probe_point *point)
{
	struct buffer text = { 0 };

	vec_for_each(part, &point->parts)
		point_spell_part(c->arena, &text, part);
	return buffer_text(&text);
}

void index_aliases(struct compiler *c, struct namespace *space,
		   const struct script *script)
{
	vec_for_each(alias, &script->aliases) {
		vec_for_each(name, &alias->names) {
			const char *key = spell(c, name);
			struct alias_list *list = map_get(&space->aliases, key);

			list = list ?: arena_new(c->arena, struct alias_list);
			vec_push(c->arena, list, (struct alias){ alias, name });
			map_put(c->arena, &space->aliases, key, list);
		}
	}
}

static bool is_expanding(const struct link *link, const struct probe *alias)
{
	for (; link; link = link->outer)
		if (link->probe == alias)
			return true;
	return false;
}

/* A search among the aliases for @point, which @link asks for. */
struct alias_search {
	const struct link *link;
	const struct probe_point *point;
	bool optional;
	bool with_suffix; /* try the aliases that are only a prefix of the point */
	bool named; /* some alias has that name */
	bool found; /* and led to a site */
};

/* An alias may expand to the point of its own name, so it never recurses. */
static void try_alias(struct compiler *c, struct alias_search *s,
		      const struct probe *alias, const struct probe_point *name)
{
	bool shorter = name->parts.count < s->point->parts.count;
	struct probe_point suffix = { 0 };
	struct link *link;

	if (shorter != s->with_suffix || !starts_with(s->point, name) ||
	    is_expanding(s->link, alias))
		return;
	link = arena_dup(c->arena, s->link);
	if (link->depth >= MAX_ALIAS_DEPTH)
		fail(&c->failure, s->point->at, NULL,
		     "aliases are nested more than %d deep", MAX_ALIAS_DEPTH);
	add_parts(c, &suffix, s->point, name->parts.count);
	if (!link->name)
		link->name = arena_printf(c->arena, "%s%s%s", spell(c, name),
					  shorter ? "." : "",
					  spell(c, &suffix));
	s->named = true;
	s->found |= match_points(c, alias, link, &suffix, s->optional);
}

static int in_script_order(const void *left, const void *right)
{
	const struct alias *a = left, *b = right;

	if (a->probe != b->probe)
		return a->probe < b->probe ? -1 : 1;
	return (a->name > b->name) - (a->name < b->name);
}

/* The aliases whose names are a prefix of @point. */
static struct alias_list look_up(struct compiler *c, const struct map *index,
				 const struct probe_point *point)
{
	struct alias_list found = { 0 };
	struct buffer text = { 0 };

	vec_for_each(part, &point->parts) {
		const struct alias_list *list;

		point_spell_part(c->arena, &text, part);
		list = map_get(index, text.data);
		for (size_t i = 0; list && i < list->count; i++)
			vec_push(c->arena, &found, list->items[i]);
	}
	if (found.count)
		qsort(found.items, found.count, sizeof(struct alias),
		      in_script_order);
	return found;
}

static void search_space(struct compiler *c, struct alias_search *s,
			 const struct namespace *space)
{
	if (has_wildcard(s->point)) {
		/* Expanding an alias can load more files, so count them anew. */
		for (size_t i = 0; i < space->files.count; i++)
			vec_for_each(alias, &space->files.items[i]->aliases)
				vec_for_each(name, &alias->names)
					try_alias(c, s, alias, name);
	} else if (space->aliases.count) {
		struct alias_list found = look_up(c, &space->aliases, s->point);

		vec_for_each(alias, &found)
			try_alias(c, s, alias->probe, alias->name);
	}
}

static void search_aliases(struct compiler *c, struct alias_search *s)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it has a part */
	const char *first = s->point->parts.items->name;

	search_space(c, s, &c->user);
	/* The script's own alias takes the place of the library's. */
	if (s->named && !has_wildcard(s->point))
		return;
	if (strchr(first, '*'))
		library_load_matching(c, arena_printf(c->arena, "%s.", first));
	else
		library_load(c, first, ".");
	search_space(c, s, &c->library);
}

void count_nodes(struct compiler *c, struct position at, size_t nodes)
{
	c->nodes += nodes;
	if (c->nodes > MAX_NODES)
		fail(&c->failure, at,
		     "each probe point has a copy of its handler; move the code into a function",
		     "the script's handlers come to more than %d nodes",
		     MAX_NODES);
}

static void add_match(struct compiler *c, const struct link *link,
		      const struct resolved_point *resolved)
{
	struct match *match = arena_new(c->arena, struct match);

	match->link = link;
	while (link->outer)
		link = link->outer;
	match->at = link->point->at;
	match->list = resolved->list;
	match->timing = resolved->timing;
	vec_for_each(warning, &match->list.warnings)
		warn_at(c, match->at, *warning);
	match->first = c->sites;
	c->sites += match->list.count;
	if (c->sites > SONDE_MAX_PROBES)
		fail(&c->failure, match->at, "narrow the wildcards",
		     "the script has more than %d probes", SONDE_MAX_PROBES);
	vec_push(c->arena, &c->matches, match);
}

/* Returns whether any alias has the same first component as @point. */
static bool suggest_aliases(struct compiler *c, const struct namespace *space,
			    const struct probe_point *point,
			    struct suggestion *near)
{
	bool same_family = false;

	vec_for_each(file, &space->files) {
		vec_for_each(alias, &(*file)->aliases) {
			vec_for_each(name, &alias->names) {
				suggest(near, spell(c, name));
				same_family |= part_matches(point->parts.items,
							    name->parts.items);
			}
		}
	}
	return same_family;
}

static _Noreturn void no_match(struct compiler *c,
			       const struct probe_point *point,
			       const struct point_error *error)
{
	struct suggestion near = { .wanted = spell(c, point) };
	const char *hint = arena_printf(
		c->arena, "'sonde list %s.*' names those that this host has",
		point->parts.items->name);
	struct position at = point->at;

	suggest_aliases(c, &c->user, point, &near);
	if (suggest_aliases(c, &c->library, point, &near) && !error->index)
		fail(&c->failure, at, did_you_mean(c->arena, &near) ?: hint,
		     "no probe point matches '%s'", near.wanted);
	if (error->index >= 0 && (size_t)error->index < point->positions.count)
		at = point->positions.items[error->index];
	fail(&c->failure, at, did_you_mean(c->arena, &near) ?: error->hint,
	     "%s", error->text);
}

static bool match_point(struct compiler *c, const struct link *link,
			const struct probe_point *point, bool optional)
{
	bool wild = has_wildcard(point);
	struct alias_search s = { link, point, .optional = optional || wild };
	struct point_error error = { 0 };
	struct resolved_point resolved;

	search_aliases(c, &s);
	if (s.named && !wild)
		return s.found;
	if (!point_resolve(c->env->points, point->parts.items,
			   point->parts.count, &resolved, &error)) {
		add_match(c, link, &resolved);
		return true;
	}
	s.with_suffix = true;
	if (!s.found)
		search_aliases(c, &s);
	if (!s.found && !(optional && (error.absent || s.named)) &&
	    !(s.named && !wild))
		no_match(c, point, &error);
	return s.found;
}

static void count_point(struct compiler *c, const struct probe_point *point)
{
	if (++c->points > MAX_POINTS)
		fail(&c->failure, point->at, "use wildcards",
		     "the script and its aliases name more than %d probe points",
		     MAX_POINTS);
	if (point->parts.count > MAX_PARTS)
		fail(&c->failure, point->at, NULL,
		     "with what its alias passes on, this probe point has more than %d parts",
		     MAX_PARTS);
	vec_for_each(part, &point->parts)
		count_nodes(c, point->at,
			    (strlen(part->name) + strlen(part->string ?: "")) /
				    NODE_CHARACTERS);
}

static bool match_points(struct compiler *c, const struct probe *probe,
			 const struct link *outer,
			 const struct probe_point *suffix, bool optional)
{
	bool found = false;

	vec_for_each(point, &probe->points) {
		struct link *link = arena_new(c->arena, struct link);
		struct probe_point whole = { .at = point->at };

		*link = (struct link){ probe, point, outer,
				       outer ? outer->depth + 1 : 0,
				       outer ? outer->name : NULL };
		add_parts(c, &whole, point, 0);
		add_parts(c, &whole, suffix, 0);
		count_point(c, &whole);
		if (!match_point(c, link, &whole, optional || point->optional))
			continue;
		found = true;
		if (point->sufficient)
			break;
	}
	return found;
}

void match_probe(struct compiler *c, const struct probe *probe)
{
	match_points(c, probe, NULL, &(struct probe_point){ 0 }, false);
}
