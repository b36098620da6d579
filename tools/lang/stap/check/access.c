// SPDX-License-Identifier: GPL-2.0
/*
 * Plans the $variables, @cast()s and '->' of the syntax tree, and infers the C
 * types that pointers keep through locals, results, '?:' and @entry().
 */
#include <string.h>

#include "lang/stap/compiler.h"
#include "object/btf.h"

#define MAX_INFERENCE_DEPTH 24

/* Infers the type of the local @name, or with NULL of a function's result. */
struct inference {
	struct compiler *c;
	const struct expr_context *ctx;
	const struct inference *outer;
	unsigned int depth;
	const char *name;
	const struct ctype *type;
	bool conflict;
};

static const struct ctype *type_of(const struct inference *in,
				   const struct node *node);

/* @t starts zeroed, but for its @pretty. */
static int resolve(const struct inference *in, const struct node *node,
		   struct target *t)
{
	const char **members =
		arena_array(in->c->arena, const char *, node->list.count);

	for (size_t i = 0; i < node->list.count; i++)
		if (node->list.items[i]->kind == NODE_MEMBER)
			members[i] = node->list.items[i]->text;
	t->points = in->c->env->points;
	t->site = in->ctx->site;
	t->members = members;
	t->count = node->list.count;
	t->address = node->address;
	if (node->kind == NODE_CAST && !node->text)
		return target_follow(t, type_of(in, node->left));
	if (node->kind == NODE_CAST)
		return target_cast(t, node->text, node->module);
	if (node->op != TARGET_BY_VAR)
		return target_variable(t, node->text);
	if (in->ctx->function)
		t->site = NULL;
	return target_var(t, node->text, node->module);
}

struct planned_access plan_object(struct compiler *c,
				  const struct expr_context *ctx,
				  const struct node *node,
				  struct pretty_text *pretty)
{
	struct target t = { .pretty = pretty };
	struct ir_error *error;

	if (!resolve(&(struct inference){ .c = c, .ctx = ctx }, node, &t))
		return (struct planned_access){ .plan = t.object.plan };
	error = arena_new(c->arena, struct ir_error);
	error->at = node->at;
	if (t.error.index >= 0 && (size_t)t.error.index < node->list.count)
		error->at = node->list.items[t.error.index]->at;
	else if (node->kind == NODE_TARGET && !node->op)
		error->at.length = strlen(node->text) + 1;
	error->text = arena_strdup(c->arena, t.error.text);
	error->hint = arena_strdup(c->arena, t.error.hint);
	return (struct planned_access){ .error = error,
					.absent = t.error.absent };
}

struct planned_access plan_access(struct compiler *c,
				  const struct expr_context *ctx,
				  const struct node *node)
{
	return is_shown(node) ? plan_shown(c, ctx, node) :
				plan_object(c, ctx, node, NULL);
}

const struct node *without_entry(const struct node *node)
{
	while (node->kind == NODE_ENTRY)
		node = node->left;
	return node;
}

static bool exists(const struct inference *in, const struct node *node)
{
	node = without_entry(node);
	if (is_shown(node))
		return !plan_shown(in->c, in->ctx, node).error;
	if (node->kind != NODE_TARGET && node->kind != NODE_CAST)
		return true;
	return !resolve(in, node, &(struct target){ 0 }) &&
	       (!node->left || exists(in, node->left));
}

/* The truth of @node where @defined() settles it, or else -1. */
static int decide(const struct inference *in, const struct node *node)
{
	int left, right, decisive = node->kind == NODE_OR;

	switch (node->kind) {
	case NODE_DEFINED:
		if (node->left->kind == NODE_VARIABLE)
			return -1;
		return exists(in, node->left);
	case NODE_NOT:
		left = decide(in, node->left);
		return left < 0 ? -1 : !left;
	case NODE_AND:
	case NODE_OR:
		left = decide(in, node->left);
		right = decide(in, node->right);
		if (left == decisive || right == decisive)
			return decisive;
		return left < 0 ? -1 : right;
	default:
		return -1;
	}
}

struct live_walk {
	const struct inference *in;
	node_visitor *visit;
	void *context;
	bool in_alias;
	bool inferring; /* a type, which needs even the unused assignments */
};

static bool visit_live(const struct node *node, void *context)
{
	struct live_walk *w = context;
	const struct node *yes = node->body, *no = node->other;
	int truth = -1;

	if ((!w->inferring &&
	     is_dead_store(w->in->c, w->in->ctx->match, node, w->in_alias)) ||
	    !w->visit(node, w->context))
		return false;
	if (node->kind == NODE_AND || node->kind == NODE_OR) {
		if (decide(w->in, node->left) != (node->kind == NODE_OR))
			return true;
		node_walk(node->left, visit_live, w);
		return false;
	}
	if (node->kind == NODE_IF || node->kind == NODE_CHOICE)
		truth = decide(w->in, node->cond);
	if (truth < 0)
		return true;
	if (node->kind == NODE_CHOICE) {
		yes = node->left;
		no = node->right;
	}
	node_walk(node->cond, visit_live, w);
	node_walk(truth ? yes : no, visit_live, w);
	return false;
}

static void walk_context(struct live_walk *w)
{
	const struct expr_context *ctx = w->in->ctx;

	if (ctx->function) {
		node_walk(ctx->function->decl->body, visit_live, w);
		return;
	}
	for (const struct link *link = ctx->match->link; link;
	     link = link->outer) {
		w->in_alias = link->outer;
		node_walk(link->point->condition, visit_live, w);
		node_walk(link->probe->prologue, visit_live, w);
		node_walk(link->probe->epilogue, visit_live, w);
	}
}

void walk_live(struct compiler *c, const struct expr_context *ctx,
	       node_visitor *visit, void *context)
{
	struct inference in = { .c = c, .ctx = ctx };

	walk_context(&(struct live_walk){ &in, visit, context, false, false });
}

/* A value without a type, such as 0, goes with any. */
static void merge(struct inference *in, const struct ctype *type)
{
	if (!in->type)
		in->type = type;
	else if (type &&
		 (!ctype_same(in->type, type) || in->type->user != type->user ||
		  in->type->is_signed != type->is_signed))
		in->conflict = true;
}

static bool note_source(const struct node *node, void *context)
{
	struct inference *in = context;

	count_nodes(in->c, node->at, 1);
	if (!in->name && node->kind == NODE_RETURN && node->left)
		merge(in, type_of(in, node->left));
	if (in->name && node->kind == NODE_ASSIGN &&
	    node->left->kind == NODE_VARIABLE &&
	    !strcmp(node->left->text, in->name))
		merge(in, type_of(in, node->right));
	return true;
}

static const struct ctype *infer(const struct inference *outer,
				 const struct expr_context *ctx,
				 const char *name)
{
	struct inference in = { .c = outer->c,
				.ctx = ctx,
				.outer = outer,
				.depth = outer->depth + 1,
				.name = name };
	struct live_walk walk = { &in, note_source, &in, false, true };

	/* In "p = p->next", p has the type that was found so far. */
	for (; outer->outer; outer = outer->outer)
		if (outer->ctx->function == ctx->function &&
		    !strcmp(outer->name ?: "", name ?: ""))
			return outer->type;
	if (in.depth <= MAX_INFERENCE_DEPTH)
		walk_context(&walk);
	return in.conflict ? NULL : in.type;
}

static const struct ctype *type_of_call(const struct inference *in,
					const struct node *call)
{
	struct callee callee = find_callee(in->c, call);
	struct expr_context ctx = { in->ctx->site, NULL, callee.function };
	struct ctypes *types = &in->c->env->points->types;
	struct ctype_origin task;

	if (callee.function)
		return infer(in, &ctx, NULL);
	if (!callee.builtin || callee.builtin->op != SONDE_OP_TASK)
		return NULL;
	task = ctype_find_in(types, "kernel", "task_struct",
			     TYPES_KIND(STRUCT));
	return task.types ? ctype_import(types, task) : NULL;
}

static const struct ctype *type_of(const struct inference *in,
				   const struct node *node)
{
	const struct function *function = in->ctx->function;
	struct inference arms = { 0 };
	struct target target = { 0 };
	int truth;

	switch (node->kind) {
	case NODE_TARGET:
	case NODE_CAST:
		if (node->kind == NODE_CAST || node->op || !function)
			resolve(in, node, &target);
		return target.pointee;
	case NODE_ENTRY:
		return type_of(in, node->left);
	case NODE_ASSIGN:
		return type_of(in, node->right);
	case NODE_CHOICE:
		truth = decide(in, node->cond);
		if (truth != 0)
			merge(&arms, type_of(in, node->left));
		if (truth != 1)
			merge(&arms, type_of(in, node->right));
		return arms.conflict ? NULL : arms.type;
	case NODE_CALL:
		return type_of_call(in, node);
	case NODE_VARIABLE:
		if (find_global(in->c, function ? &function->scope : NULL,
				node))
			return NULL;
		return infer(in, in->ctx, node->text);
	default:
		return NULL;
	}
}
