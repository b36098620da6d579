// SPDX-License-Identifier: GPL-2.0
/*
 * Groups a probe's sites into handlers. It finds what the probe reads from its
 * sites; those that provide all of it in the same way can share their code.
 */
#include "lang/stap/compiler.h"

/* The local that @statement does nothing but set, or NULL. */
static const char *local_set_by(struct compiler *c,
				const struct node *statement)
{
	const struct node *assignment = statement->left;

	if (statement->kind != NODE_EVALUATE ||
	    assignment->kind != NODE_ASSIGN || assignment->left->list.count ||
	    find_global(c, NULL, assignment->left))
		return NULL;
	return assignment->left->text;
}

bool is_dead_store(struct compiler *c, const struct match *match,
		   const struct node *statement, bool in_alias)
{
	const char *name = in_alias ? local_set_by(c, statement) : NULL;

	return name && !map_get(&match->needed, name) &&
	       !has_effects(c, statement->left->right);
}

/* An assignment in an alias, which is left out unless its local is read. */
struct skipped {
	const struct node *statement;
	struct skipped *next;
};

struct needs {
	struct compiler *c;
	struct match *match;
	bool in_alias;
	struct map known; /* locals that are surely set, or in match->unset */
	struct map skipped; /* by local */
	VEC(const char *) needed; /* in the order that they were found */
};

static void note_read(struct needs *n, const struct node *node)
{
	if (find_global(n->c, NULL, node))
		return;
	if (!map_get(&n->match->needed, node->text))
		vec_push(n->c->arena, &n->needed, node->text);
	map_put(n->c->arena, &n->match->needed, node->text, n->match);
	if (map_get(&n->known, node->text))
		return;
	map_put(n->c->arena, &n->known, node->text, n->match);
	vec_push(n->c->arena, &n->match->unset, node->text);
}

static bool note_needs(const struct node *node, void *context);

/* What an @inner block sets is sure to be set only until that block ends. */
static void note_block(struct needs *n, const struct node *block, bool inner)
{
	VEC(const char *) set = { 0 };

	if (!block)
		return;
	vec_for_each(statement, &block->list) {
		const char *name = local_set_by(n->c, *statement);

		node_walk(*statement, note_needs, n);
		if (!name || map_get(&n->known, name))
			continue;
		map_put(n->c->arena, &n->known, name, n->match);
		if (inner)
			vec_push(n->c->arena, &set, name);
	}
	vec_for_each(name, &set)
		map_put(n->c->arena, &n->known, *name, NULL);
}

static bool note_needs(const struct node *node, void *context)
{
	struct needs *n = context;

	if (is_dead_store(n->c, n->match, node, n->in_alias)) {
		const char *name = local_set_by(n->c, node);
		struct skipped skipped = { node, map_get(&n->skipped, name) };

		map_put(n->c->arena, &n->skipped, name,
			arena_dup(n->c->arena, &skipped));
		return false;
	}
	if (node->kind == NODE_VARIABLE)
		note_read(n, node);
	if (node->kind == NODE_ENTRY)
		n->match->has_entries = true;
	if (node->kind == NODE_TARGET ||
	    (node->kind == NODE_CAST && !node->text))
		vec_push(n->c->arena, &n->match->targets, node);
	if (node->kind == NODE_CAST && node->text && !node->module)
		n->match->casts = true;
	if (node->kind == NODE_ASSIGN && !node->left->list.count) {
		node_walk(node->right, note_needs, n);
		return false;
	}
	if (node->kind == NODE_BLOCK) {
		note_block(n, node, true);
		return false;
	}
	if (node->kind == NODE_FOREACH) {
		node_walk(node->cond, note_needs, n);
		node_walk(node->left, note_needs, n);
		node_walk(node->body, note_needs, n);
		return false;
	}
	return true;
}

static void note_links(struct needs *n, const struct link *link)
{
	if (!link)
		return;
	n->in_alias = link->outer;
	node_walk(link->point->condition, note_needs, n);
	note_block(n, link->probe->prologue, false);
	note_links(n, link->outer);
	n->in_alias = link->outer;
	note_block(n, link->probe->epilogue, false);
}

/* Reading a local brings back its assignments, which may read other locals. */
static void find_needs(struct compiler *c, struct match *match)
{
	struct needs needs = { .c = c, .match = match };

	note_links(&needs, match->link);
	if (!needs.skipped.count)
		return;
	for (size_t i = 0; i < needs.needed.count; i++)
		for (struct skipped *d =
			     map_get(&needs.skipped, needs.needed.items[i]);
		     d; d = d->next)
			node_walk(d->statement, note_needs, &needs);
	/* What is read before it is set depends on the statements' order. */
	match->unset.count = 0;
	match->targets.count = 0;
	note_links(&(struct needs){ .c = c, .match = match }, match->link);
}

static void describe_plan(struct arena *arena, struct buffer *key, int outcome,
			  const struct access_plan *plan)
{
	buffer_putc(arena, key, (char)outcome);
	buffer_putc(arena, key, (char)plan->count);
	buffer_add(arena, key, plan->steps, plan->count * sizeof(*plan->steps));
}

static void describe_access(struct arena *arena, struct buffer *key,
			    struct planned_access access)
{
	describe_plan(arena, key, access.absent, &access.plan);
	vec_for_each(field, &access.fields) {
		buffer_puts(arena, key, field->label);
		vec_for_each(piece, &field->show) {
			buffer_printf(arena, key, "%s %u", piece->text ?: "",
				      piece->most);
			if (piece->plan)
				describe_plan(arena, key, piece->conversion,
					      piece->plan);
		}
	}
}

/* Builds a key from everything about @site that the handler's code depends on. */
static void describe(struct compiler *c, const struct match *match,
		     const struct site *site, struct buffer *key)
{
	struct expr_context ctx = { site, match, NULL };

	key->length = 0;
	buffer_putc(c->arena, key, (char)site->desc.kind);
	buffer_putc(c->arena, key, site->foreign);
	buffer_putc(c->arena, key, (char)(site->socketcall + !!site->subcall));
	if (match->has_entries)
		buffer_putc(c->arena, key,
			    (char)(loses_arguments(site) +
				   2 * may_not_return(site)));
	if (site->program)
		buffer_add(c->arena, key, site->program,
			   sizeof(*site->program));
	/* A @cast() may mean this file's types. */
	if (match->casts)
		buffer_add(c->arena, key, &site->desc.file,
			   sizeof(site->desc.file));
	vec_for_each(target, &match->targets)
		describe_access(c->arena, key, plan_access(c, &ctx, *target));
	vec_for_each(name, &match->unset) {
		struct preset preset =
			target_preset(c->env->points, site, *name);

		describe_plan(c->arena, key, preset.kind, &preset.plan);
		buffer_puts(c->arena, key, preset.function ?: "");
		buffer_putc(c->arena, key, '\0');
	}
}

static size_t size_of(const struct node *node)
{
	return node ? node->size : 0;
}

static size_t handler_size(const struct match *match)
{
	size_t size = 0;

	for (const struct link *link = match->link; link; link = link->outer)
		size += size_of(link->point->condition) +
			size_of(link->probe->prologue) +
			size_of(link->probe->epilogue);
	return size;
}

static struct handler *add_handler(struct compiler *c,
				   const struct match *match,
				   const struct site *site)
{
	struct handler *handler = arena_new(c->arena, struct handler);

	if (c->handlers.count == SONDE_MAX_FUNCTIONS)
		fail(&c->failure, match->at,
		     "the sites of one wildcard can share a handler",
		     "the script needs more than %d handlers",
		     SONDE_MAX_FUNCTIONS);
	count_nodes(c, match->at, handler_size(match));
	handler->match = match;
	handler->site = site;
	vec_push(c->arena, &c->handlers, handler);
	return handler;
}

void group_sites(struct compiler *c, struct match *match)
{
	struct buffer key = { 0 };
	struct map groups = { 0 };
	size_t first = c->handlers.count;

	find_needs(c, match);
	count_nodes(c, match->at,
		    match->list.count *
			    (match->targets.count + match->unset.count));
	for (size_t i = 0; i < match->list.count; i++) {
		const struct site *site = &match->list.items[i];
		struct handler *handler;
		void **group;

		describe(c, match, site, &key);
		group = map_slot(c->arena, &groups, key.data, key.length);
		handler = *group = *group ?: add_handler(c, match, site);
		vec_push(c->arena, &handler->cookies, match->first + i);
	}
	for (size_t end = c->handlers.count; first < end; first++) {
		struct handler *entry =
			entry_handler(c, match, c->handlers.items[first]);

		if (entry)
			*add_handler(c, match, entry->site) = *entry;
	}
}
