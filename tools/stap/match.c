// SPDX-License-Identifier: GPL-2.0
/* From a probe's points, through aliases, to sites. */
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "stap/compiler.h"

#define MAX_ALIAS_DEPTH 32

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
		vec_push(c->arena, &to->places, from->places.items[i]);
	}
}

static void spell(struct compiler *c, struct buffer *text,
		  const struct probe_point *point)
{
	vec_for_each(part, &point->parts) {
		buffer_printf(c->arena, text, "%s%s", text->length ? "." : "",
			      part->name);
		if (part->argument == POINT_STRING)
			buffer_printf(c->arena, text, "(\"%s\")", part->string);
		if (part->argument == POINT_NUMBER)
			buffer_printf(c->arena, text, "(%" PRId64 ")",
				      part->number);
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
struct search {
	const struct link *link;
	const struct probe_point *point;
	bool optional;
	bool with_suffix; /* for names shorter than the point, not as long */
	bool named;
	bool found;
};

static void expand_alias(struct compiler *c, struct search *s,
			 const struct probe *alias,
			 const struct probe_point *name)
{
	struct link *link = arena_copy(c->arena, s->link, sizeof(*link));
	struct probe_point suffix = { 0 };
	struct buffer text = { 0 };

	if (link->depth >= MAX_ALIAS_DEPTH)
		fail(&c->failure, s->point->at, NULL,
		     "aliases are nested more than %d deep", MAX_ALIAS_DEPTH);
	add_parts(c, &suffix, s->point, name->parts.count);
	if (!link->name) {
		spell(c, &text, name);
		spell(c, &text, &suffix);
		link->name = buffer_text(&text);
	}
	s->named = true;
	s->found |= match_points(c, alias, link, &suffix, s->optional);
}

/* An alias can stand for the point of its own name, so it is used only once. */
static void search_script(struct compiler *c, struct search *s,
			  const struct script *script)
{
	vec_for_each(alias, &script->aliases) {
		vec_for_each(name, &alias->names) {
			bool shorter = name->parts.count <
				       s->point->parts.count;

			if (shorter == s->with_suffix &&
			    starts_with(s->point, name) &&
			    !is_expanding(s->link, alias))
				expand_alias(c, s, alias, name);
		}
	}
}

static void search_aliases(struct compiler *c, struct search *s)
{
	search_script(c, s, &c->user.script);
	search_script(c, s, &c->library.script);
}

static void add_match(struct compiler *c, const struct link *link,
		      struct site_list list)
{
	struct match *match = arena_new(c->arena, struct match);

	match->link = link;
	while (link->outer)
		link = link->outer;
	match->at = link->point->at;
	match->list = list;
	for (size_t i = 0; i < list.warning_count; i++)
		diag_warning(c->failure.diag, match->at, "%s",
			     list.warnings[i]);
	match->first = c->sites;
	c->sites += list.count;
	if (c->sites > SONDE_MAX_PROBES)
		fail(&c->failure, match->at, "narrow the wildcards",
		     "the script has more than %d probes", SONDE_MAX_PROBES);
	vec_push(c->arena, &c->matches, match);
}

static _Noreturn void no_match(struct compiler *c,
			       const struct probe_point *point,
			       const struct point_error *error)
{
	struct suggestion near = { 0 };
	struct buffer wanted = { 0 };
	struct position at = point->at;

	spell(c, &wanted, point);
	near.wanted = buffer_text(&wanted);
	vec_for_each(alias, &c->user.script.aliases) {
		vec_for_each(name, &alias->names) {
			struct buffer text = { 0 };

			spell(c, &text, name);
			suggest(&near, buffer_text(&text));
		}
	}
	if (error->index >= 0 && (size_t)error->index < point->places.count)
		at = point->places.items[error->index];
	fail(&c->failure, at, did_you_mean(c, &near) ?: error->hint, "%s",
	     error->text);
}

static bool match_point(struct compiler *c, const struct link *link,
			const struct probe_point *point, bool optional)
{
	bool wild = has_wildcard(point);
	struct search s = { link, point, optional || wild, false, false, false };
	struct point_error error = { 0 };
	struct site_list list;

	search_aliases(c, &s);
	if (s.named && !wild)
		return s.found;
	if (!point_resolve(c->options->points, point->parts.items,
			   point->parts.count, &list, &error)) {
		add_match(c, link, list);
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
