// SPDX-License-Identifier: GPL-2.0
/* Emits what a handler reads from its site: names, $variables and presets. */
#include <string.h>

#include "lang/stap/lower/lower.h"
#include "object/elf/usdt.h"

static struct ir_value fact_of(struct compiler *c, const struct match *match,
			       const struct site *site, enum site_fact fact,
			       const char *name)
{
	struct points *points = c->env->points;

	switch (fact) {
	case SITE_PP:
		return ir_string(c->unit, site->name);
	case SITE_PN:
		return ir_string(c->unit, match->link->name ?: site->name);
	case SITE_FUNCTION:
		return ir_string(c->unit, site->function);
	case SITE_MODULE:
		return ir_string(c->unit, site->module);
	case SITE_RETURNS:
		return ir_number(site_returns(site));
	case SITE_HAS_FUNCTION:
		return ir_number(*site->function != 0);
	case SITE_MARK:
		if (site->mark)
			return ir_string(c->unit, site->mark->name);
		return ir_string(c->unit, site->tracepoint ?: site->function);
	case SITE_PROVIDER:
		return ir_string(c->unit,
				 site->mark ? site->mark->provider : "");
	case SITE_SUBCALL:
		return ir_number(site->subcall);
	case SITE_PRESET_ARGUMENT:
		return ir_number(target_preset(points, site, name).argument);
	default:
		return ir_string(c->unit,
				 target_preset(points, site, name).text ?: "");
	}
}

/* A table of @fact for each site of @only, or with NULL of the whole script. */
static struct ir_table *fact_table(struct compiler *c, const struct match *only,
				   enum site_fact fact, const char *name)
{
	const char *key = arena_printf(c->arena, "%p %d %s", (const void *)only,
				       fact, name);
	struct ir_table *table = ir_named_table(c->unit, key);

	if (table->count)
		return table;
	for (size_t m = 0; m < (only ? 1 : c->matches.count); m++) {
		const struct match *match = only ?: c->matches.items[m];

		vec_for_each(site, &match->list)
			vec_push(c->arena, table,
				 fact_of(c, match, site, fact, name));
	}
	return table;
}

/* Whether all the sites of @handler have the same entry in @table. */
static bool is_uniform(const struct handler *handler,
		       const struct ir_table *table)
{
	uint32_t first = handler->match->first;
	struct ir_value one = table->items[handler->cookies.items[0] - first];

	vec_for_each(cookie, &handler->cookies)
		if (ir_holds(IR_NE, one, table->items[*cookie - first]))
			return false;
	return true;
}

struct ir_value lower_site_fact(struct lowering *l, enum site_fact fact,
				const char *name)
{
	const struct handler *handler = l->handler;
	const struct match *match = handler ? handler->match : NULL;
	struct ir_table *table = fact_table(l->c, match, fact, name);
	struct ir_value cookie;

	if (handler && is_uniform(handler, table))
		cookie = ir_number(handler->cookies.items[0]);
	else
		cookie = ir_fetch(&l->b, SONDE_OP_COOKIE, 0);
	return ir_lookup(&l->b, table,
			 ir_binary(&l->b, IR_SUB, cookie,
				   ir_number(match ? match->first : 0)));
}

struct ir_value *lower_indexes(struct lowering *l, const struct node *node)
{
	struct node *const *nodes = node->list.items;
	struct ir_value *indexes =
		arena_array(l->c->arena, struct ir_value, node->list.count);

	for (size_t i = 0; i < node->list.count; i++)
		if (nodes[i]->kind != NODE_MEMBER)
			indexes[i] = ir_copy(&l->b, lower_value(l, nodes[i]));
	return indexes;
}

static struct expr_context context_of(const struct lowering *l)
{
	return (struct expr_context){ l->handler ? l->handler->site : NULL,
				      l->handler ? l->handler->match : NULL,
				      l->frame->function };
}

/* Finds a node in live code, since what @defined() guards needs no warning. */
struct sought {
	const struct node *node;
	bool found;
};

static bool seek(const struct node *node, void *context)
{
	struct sought *sought = context;

	sought->found |= node == sought->node;
	return node->kind != NODE_DEFINED;
}

struct ir_value defer_string_error(struct lowering *l,
				   const struct ir_error *error)
{
	return ir_lookup(&l->b, fact_table(l->c, NULL, SITE_MARK, ""),
			 ir_defer_error(&l->b, error));
}

/* The error, or with --skip-badvars the zero, for an access without a plan. */
static struct ir_value lower_missing(struct lowering *l,
				     const struct node *node,
				     const struct ir_error *error, bool absent)
{
	struct compiler *c = l->c;
	void **warned =
		map_slot(c->arena, &c->warned, &node->at, sizeof(node->at));
	struct sought sought = { node, false };
	struct expr_context ctx = context_of(l);

	if (!absent || !c->options->skip_badvars)
		return is_text(node) ? defer_string_error(l, error) :
				       ir_defer_error(&l->b, error);
	if (!*warned)
		walk_live(c, &ctx, seek, &sought);
	if (sought.found) {
		*warned = c;
		warn_at(c, error->at,
			arena_printf(c->arena, "%s, so %s stands for it",
				     error->text,
				     is_text(node) ? "\"\"" : "0"));
	}
	return is_text(node) ? ir_text("") : ir_number(0);
}

/* Warns if @plan reads memory through a parameter, in a return probe. */
static void warn_late_read(struct lowering *l, const struct node *node,
			   const struct access_plan *plan)
{
	const struct handler *handler = l->handler;
	bool reads = false;

	if (!handler || !site_returns(handler->site) || in_library(node->at) ||
	    node->kind != NODE_TARGET || plan->steps->op != PLAN_ARG ||
	    plan->steps->n == SONDE_ARG_RESULT)
		return;
	for (uint32_t i = 0; i < plan->count; i++)
		reads |= plan->steps[i].op == PLAN_READ ||
			 plan->steps[i].op == PLAN_READ_USER;
	if (reads && is_first_warning(l->c, node->at) &&
	    warn_at(l->c, node->at,
		    "this memory is read at the return; SystemTap reads it on entry"))
		diag_hint(
			l->c->failure.diag,
			"write @entry(...) around it for that, or @entry($pointer)->member for this");
}

struct ir_value lower_access(struct lowering *l, const struct node *node)
{
	struct expr_context ctx = context_of(l);
	struct planned_access access = plan_access(l->c, &ctx, node);
	struct ir_value pointer = ir_number(0);

	if (access.error)
		return lower_missing(l, node, access.error, access.absent);
	if (node->kind == NODE_CAST)
		pointer = ir_copy(&l->b, lower_value(l, node->left));
	if (is_shown(node))
		return lower_shown(l, node, &access, pointer);
	if (is_text(node))
		return lower_site_fact(
			l,
			strcmp(node->text, "$name") ? SITE_PROVIDER : SITE_MARK,
			"");
	warn_late_read(l, node, &access.plan);
	return plan_lower(&l->b, pointer, &access.plan, lower_indexes(l, node));
}

void lower_site_filter(struct lowering *l, struct ir_label *skip)
{
	const struct site *site = l->handler->site;

	if (site->socketcall) {
		struct ir_value wanted = lower_site_fact(l, SITE_SUBCALL, "");
		struct ir_value call = ir_fetch(&l->b, SONDE_OP_ARG, 0), block;

		if (site->subcall)
			ir_branch(&l->b, IR_NE, call, wanted, skip);
		block = ir_fetch(&l->b, SONDE_OP_ARG, 1);
		call = call_library(l, "__socketcall", IR_VALUES(call, block));
		ir_branch(&l->b, IR_NE, call, wanted, skip);
	}
	site_test_program(&l->b, site, skip);
}

static bool is_set(struct lowering *l, const struct node *node)
{
	const struct variable *local =
		map_get(&l->frame->scope->names, node->text);

	return find_global(l->c, l->frame->scope, node) ||
	       (local && (local->written || local->parameter));
}

struct ir_value lower_defined(struct lowering *l, const struct node *node)
{
	struct expr_context ctx = context_of(l);
	struct planned_access access;

	if (node->kind == NODE_VARIABLE)
		return ir_number(is_set(l, node));
	node = without_entry(node);
	if (node->kind != NODE_TARGET && node->kind != NODE_CAST)
		return ir_number(1);
	access = plan_access(l->c, &ctx, node);
	if (access.error && !access.absent)
		return ir_defer_error(&l->b, access.error);
	if (!access.error && node->kind == NODE_CAST &&
	    node->left->kind != NODE_VARIABLE)
		return lower_defined(l, node->left);
	return ir_number(!access.error);
}

static void lower_preset(struct lowering *l, const struct variable *local)
{
	struct preset preset =
		target_preset(l->c->env->points, l->handler->site, local->name);
	struct ir_value value;

	if (preset.kind == PRESET_TEXT)
		value = lower_site_fact(l, SITE_PRESET, local->name);
	else
		value = plan_lower(&l->b, ir_number(0), &preset.plan, NULL);
	if (preset.function) {
		struct ir_value args[2];
		size_t count = 0;

		if (preset.has_argument)
			args[count++] = lower_site_fact(l, SITE_PRESET_ARGUMENT,
							local->name);
		if (preset.plan.count)
			args[count++] = value;
		value = call_library(l, preset.function,
				     (struct ir_values){ args, count });
	}
	ir_move(&l->b, l->frame->locals[local->index], value);
}

static bool set_if_pending(const struct node *node, void *context)
{
	struct lowering *l = context;
	struct variable *local;

	if (node->kind != NODE_VARIABLE)
		return !is_dead_store(l->c, l->handler->match, node,
				      l->frame->in_alias);
	local = map_get(&l->frame->scope->names, node->text);
	if (local && local->pending) {
		local->pending = false;
		lower_preset(l, local);
	}
	return true;
}

void lower_presets(struct lowering *l, const struct node *node)
{
	node_walk(node, set_if_pending, l);
}
