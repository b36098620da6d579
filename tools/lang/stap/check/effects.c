// SPDX-License-Identifier: GPL-2.0
/* How large a function is, and whether it does more than give a value. */
#include <string.h>
#include <sys/param.h>

#include "lang/stap/compiler.h"

/* A call costs about as much as running this many nodes. */
#define SMALL_WEIGHT 64
/* Inlining copies a function's text too, so long text weighs something. */
#define WEIGHT_CHARACTERS 128

struct scan {
	struct compiler *c;
	const struct scope *scope; /* of a function, whose locals do not count */
	bool has_effects;
	bool shares_match;
	size_t weight;
	unsigned int depth; /* of the deepest callee */
	VEC(struct function *) callees;
};

static void record_write(struct scan *s, const struct node *variable)
{
	if (variable && (!s->scope || find_global(s->c, s->scope, variable)))
		s->has_effects = true;
}

static void record_call(struct scan *s, const struct node *call)
{
	struct callee callee = find_callee(s->c, call);
	const struct intrinsic *builtin = callee.builtin;

	if (callee.function)
		vec_push(s->c->arena, &s->callees, callee.function);
	else if (callee.printer)
		s->has_effects |= !callee.printer->to_string;
	else if (builtin->lower == lower_last_match)
		s->shares_match = true;
	else if (builtin->op == SONDE_OP_FAIL)
		/* The library fails only where it has no value to return. */
		s->has_effects |= !in_library(call->at);
	/* Truncating an unused string loses nothing. */
	else if (builtin->op != SONDE_OP_STR_CUT)
		s->has_effects |= *builtin->signature == 'v' ||
				  ir_opcodes[builtin->op].effects &
					  SONDE_EFFECT_STATE;
}

static bool scan_node(const struct node *node, void *context)
{
	struct scan *s = context;

	s->weight +=
		1 + (node->text ? strlen(node->text) / WEIGHT_CHARACTERS : 0);
	if (node->kind == NODE_CALL)
		record_call(s, node);
	if (node->kind == NODE_MATCH && !in_library(node->at))
		s->has_effects = s->shares_match = true;
	if (is_assignment(node) || node->kind == NODE_DELETE ||
	    node->kind == NODE_TRY)
		record_write(s, node->left);
	if (node->kind == NODE_FOREACH) {
		record_write(s, node->right);
		vec_for_each(key, &node->list)
			record_write(s, *key);
	}
	return true;
}

bool is_small(const struct function *function)
{
	return !function->recursive && function->weight <= SMALL_WEIGHT;
}

static void scan(struct scan *s, const struct node *node)
{
	node_walk(node, scan_node, s);
	vec_for_each(callee, &s->callees) {
		summarize(s->c, *callee);
		s->has_effects |= (*callee)->has_effects ||
				  (*callee)->recursive;
		s->shares_match |= (*callee)->shares_match;
		s->depth = MAX(s->depth, (*callee)->depth);
		if (is_small(*callee))
			s->weight += (*callee)->weight;
	}
}

static void check_depth(struct compiler *c, const struct function *function,
			unsigned int depth)
{
	if (depth > MAX_CALL_DEPTH)
		fail(&c->failure, function->decl->result.at, NULL,
		     "calls are nested more than %d deep", MAX_CALL_DEPTH);
}

void summarize(struct compiler *c, struct function *function)
{
	struct scan s = { .c = c, .scope = &function->scope };

	if (function->effects_state == EFFECTS_OPEN)
		function->recursive = true;
	if (function->effects_state != EFFECTS_UNKNOWN)
		return;
	function->effects_state = EFFECTS_OPEN;
	check_depth(c, function, ++c->summaries);
	if (function->next && function->decl->calls_next)
		vec_push(c->arena, &s.callees, function->next);
	scan(&s, function->decl->body);
	c->summaries--;
	function->depth = s.depth + 1;
	check_depth(c, function, function->depth);
	function->has_effects = s.has_effects;
	function->shares_match = s.shares_match;
	function->weight = s.weight;
	function->effects_state = EFFECTS_DONE;
}

bool has_effects(struct compiler *c, const struct node *node)
{
	struct scan s = { .c = c };

	scan(&s, node);
	return s.has_effects;
}
