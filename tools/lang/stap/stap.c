// SPDX-License-Identifier: GPL-2.0
/* The front end's passes, in their order. */
#include <stdlib.h>
#include <string.h>

#include "lang/stap/compiler.h"

static void parse_extras(struct compiler *c)
{
	for (size_t i = 0; i < c->options->extras.count; i++) {
		const char *text = c->options->extras.items[i];
		const char *name = arena_printf(c->arena, "<input%zu>", i + 1);

		parse_script(c->arena, &c->failure, c->options,
			     source_from_text(c->arena, name, text,
					      strlen(text)),
			     &c->user.script);
	}
}

static void parse(struct compiler *c)
{
	parse_script(c->arena, &c->failure, c->options, c->options->script,
		     &c->user.script);
	parse_extras(c);
}

static void match(struct compiler *c)
{
	const struct script *script = &c->user.script;

	if (!script->probes.count)
		fail(&c->failure, NOWHERE,
		     "a minimal one is: probe begin { exit() }",
		     "%s has no probes", c->options->script->name);
	vec_for_each(probe, &script->probes)
		match_probe(c, probe);
	if (!c->matches.count)
		fail(&c->failure, script->probes.items->points.items->at,
		     "without its '?' or '!', a point says why it is missing",
		     "none of the script's probe points exists");
	vec_for_each(match, &c->matches)
		group_sites(c, *match);
}

/* A file of the library comes with its own probes. False if there are none. */
static bool match_library(struct compiler *c, size_t *files)
{
	size_t first = c->matches.count;

	for (; *files < c->library.files.count; ++*files)
		vec_for_each(probe, &c->library.files.items[*files]->probes)
			match_probe(c, probe);
	for (size_t i = first; i < c->matches.count; i++)
		group_sites(c, c->matches.items[i]);
	return c->matches.count > first;
}

static void check(struct compiler *c)
{
	size_t checked = 0, files = 0;

	do {
		while (checked < c->handlers.count)
			check_handler(c, c->handlers.items[checked++]);
		check_functions(c);
	} while (match_library(c, &files));
	apply_settings(c);
	vec_for_each(handler, &c->handlers)
		check_unset(c, &(*handler)->scope, (*handler)->site);
	vec_for_each(function, &c->functions)
		check_unset(c, &(*function)->scope, NULL);
	add_displays(c);
}

static void add_probes(struct compiler *c, struct handler *handler)
{
	const struct match *match = handler->match;
	struct ir_function *code = lower_handler(c, handler);

	vec_for_each(cookie, &handler->cookies) {
		const struct site *site =
			&match->list.items[*cookie - match->first];
		struct ir_probe probe = {
			.about = { site->name, match->at, match },
			.desc = probe_desc(handler, site),
			.tracepoint = site->tracepoint,
			.handler = code,
		};

		probe.desc.cookie = *cookie;
		vec_push(c->arena, &c->unit->probes, probe);
	}
}

/* By sequence number, and then as in the script. */
static int compare_probes(const void *first, const void *second)
{
	const struct ir_probe *a = first, *b = second;
	const struct match *x = a->about.front_end_data,
			   *y = b->about.front_end_data;

	if (x->timing.sequence != y->timing.sequence)
		return x->timing.sequence < y->timing.sequence ? -1 : 1;
	return a->desc.cookie < b->desc.cookie ? -1 : 1;
}

static void lower(struct compiler *c)
{
	size_t first;

	store_globals(c);
	first = c->unit->probes.count;
	vec_for_each(handler, &c->handlers)
		if (!(*handler)->match->timing.never)
			add_probes(c, *handler);
	lower_functions(c);
	if (c->unit->probes.count > first)
		qsort(c->unit->probes.items + first,
		      c->unit->probes.count - first, sizeof(struct ir_probe),
		      compare_probes);
	report_lost_returns(c);
}

static struct compiler *new_compiler(struct arena *arena, struct diag *diag,
				     const struct stap_options *options)
{
	struct compiler *c = arena_new(arena, struct compiler);

	c->arena = arena;
	c->failure.diag = diag;
	c->options = options;
	c->env = &options->env;
	c->unit = arena_new(arena, struct ir_unit);
	c->unit->arena = arena;
	c->unit->failure = &c->failure;
	c->unit->limits = options->limits;
	c->unit->recording = options->env.recording;
	points_filter_process(options->env.points, options->env.target,
			      options->env.command);
	return c;
}

struct program *stap_compile(struct arena *arena, struct diag *diag,
			     const struct stap_options *options)
{
	struct compiler *c = new_compiler(arena, diag, options);

	if (setjmp(c->failure.escape))
		return NULL;
	parse(c);
	include_tapsets(c, NULL);
	declare(c, &c->user, &c->user.script);
	match(c);
	check(c);
	lower(c);
	return ir_compile(c->unit);
}

int stap_parse(struct arena *arena, struct diag *diag,
	       const struct stap_options *options)
{
	struct compiler *c = new_compiler(arena, diag, options);

	if (setjmp(c->failure.escape))
		return -1;
	parse(c);
	return 0;
}

int stap_list(struct arena *arena, struct diag *diag,
	      const struct stap_options *options, struct site_list *all)
{
	struct compiler *c = new_compiler(arena, diag, options);
	struct probe *probe = arena_new(arena, struct probe);

	if (setjmp(c->failure.escape))
		return -1;
	probe->points = parse_point_text(arena, &c->failure, options);
	parse_extras(c);
	include_tapsets(c, probe);
	declare(c, &c->user, &c->user.script);
	match_probe(c, probe);
	all->items = arena_array(arena, struct site, c->sites);
	all->count = c->sites;
	vec_for_each(match, &c->matches)
		memcpy(all->items + (*match)->first, (*match)->list.items,
		       (*match)->list.count * sizeof(struct site));
	return 0;
}
