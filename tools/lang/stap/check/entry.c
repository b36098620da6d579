// SPDX-License-Identifier: GPL-2.0
/*
 * @entry(). A return handler that needs more than the call's arguments gets a
 * second handler at the entry, which saves each value in an array.
 */
#include <string.h>

#include "lang/stap/compiler.h"

struct sonde_probe_desc probe_desc(const struct handler *handler,
				   const struct site *site)
{
	struct sonde_probe_desc desc = site->desc;

	if (!handler->saves_entry)
		return desc;
	if (desc.kind == SONDE_PROBE_RETURN)
		desc.kind = SONDE_PROBE_FUNCTION;
	else if (desc.kind == SONDE_PROBE_USER_RETURN)
		desc.kind = SONDE_PROBE_USER;
	else
		desc.kind = SONDE_PROBE_SYSCALL;
	desc.extra = desc.event; /* the semaphore, if there is one */
	desc.event = 0;
	return desc;
}

bool loses_arguments(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_SYSCALL_RETURN &&
	       (!site->syscall || strstr(site->syscall, "execve") ||
		strstr(site->syscall, "sigreturn"));
}

bool may_not_return(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_SYSCALL_RETURN &&
	       (!site->syscall || !strncmp(site->syscall, "exit", 4) ||
		strstr(site->syscall, "sigreturn"));
}

/* Whether a return probe can evaluate @node from the saved arguments alone. */
static bool is_known_at_return(struct compiler *c,
			       const struct expr_context *ctx,
			       const struct node *node)
{
	struct planned_access access;

	if (loses_arguments(ctx->site))
		return false;
	if (node->kind == NODE_CALL) {
		const struct function *callee = find_callee(c, node).function;

		return callee && in_library(callee->decl->result.at) &&
		       !strcmp(strrchr(node->text, '_') ?: "", "_arg") &&
		       node->list.count == 1 &&
		       node->list.items[0]->kind == NODE_NUMBER;
	}
	if (node->kind != NODE_TARGET || is_text(node))
		return false;
	access = plan_access(c, ctx, node);
	for (uint32_t i = 0; i < access.plan.count; i++) {
		const struct plan_step *step = &access.plan.steps[i];

		if (step->op == PLAN_READ || step->op == PLAN_READ_USER ||
		    step->op == PLAN_INDEX ||
		    (step->op == PLAN_ARG && step->n == SONDE_ARG_RESULT))
			return false;
	}
	return !access.error;
}

struct search {
	struct compiler *c;
	struct match *match;
	struct handler *handler;
};

struct saved *find_saved(const struct saved_list *list, const struct node *node)
{
	vec_for_each(saved, list)
		if ((*saved)->node == node)
			return *saved;
	return NULL;
}

static bool record_entry(const struct node *node, void *context)
{
	struct search *s = context;
	struct expr_context ctx = { s->handler->site, s->match, NULL };
	struct saved *saved;

	if (node->kind != NODE_ENTRY)
		return node->kind != NODE_DEFINED;
	if (is_known_at_return(s->c, &ctx, node->left) ||
	    find_saved(&s->handler->saved, node))
		return false;
	saved = find_saved(&s->match->saved, node);
	if (!saved) {
		saved = arena_new(s->c->arena, struct saved);
		saved->node = node;
		vec_push(s->c->arena, &s->match->saved, saved);
	}
	vec_push(s->c->arena, &s->handler->saved, saved);
	return false;
}

struct handler *entry_handler(struct compiler *c, struct match *match,
			      struct handler *handler)
{
	struct search search = { c, match, handler };
	struct handler *entry;
	struct site *site;

	if (!match->has_entries || !site_returns(handler->site))
		return NULL;
	walk_live(c, &(struct expr_context){ handler->site, match, NULL },
		  record_entry, &search);
	if (!handler->saved.count)
		return NULL;
	site = arena_dup(c->arena, handler->site);
	entry = arena_dup(c->arena, handler);
	entry->site = site;
	entry->saves_entry = true;
	site->desc = probe_desc(entry, site);
	return entry;
}
