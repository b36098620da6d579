// SPDX-License-Identifier: GPL-2.0
/* Statements. */
#include <string.h>

#include "lang/stap/lower/lower.h"

/* As in SystemTap, MAXACTION does not count the library or the display at exit. */
static void charge(struct lowering *l, const struct node *node)
{
	if (!in_library(node->at) && !(l->handler && l->handler->displayed))
		ir_add(&l->b, SONDE_OP_CHARGE, IR_NO_VALUES)->n = 1;
}

static void lower_if(struct lowering *l, const struct node *node)
{
	struct ir_label *other = ir_new_label(&l->b),
			*end = ir_new_label(&l->b);

	lower_branch(l, node->cond, false, other);
	lower_statement(l, node->body);
	ir_jump(&l->b, end);
	ir_place(&l->b, other);
	lower_statement(l, node->other);
	ir_place(&l->b, end);
}

/* The body of the loop @node, up to where 'continue' leads. */
static void lower_iteration(struct lowering *l, const struct node *node,
			    struct ir_label *end)
{
	struct frame *frame = l->frame, outer = *frame;

	frame->on_break = end;
	frame->on_continue = ir_new_label(&l->b);
	charge(l, node);
	lower_statement(l, node->body);
	ir_place(&l->b, frame->on_continue);
	*frame = outer;
}

struct counter {
	const char *name;
	bool changes;
};

static bool is_counter(const struct node *node, const struct counter *counter)
{
	return node && node->kind == NODE_VARIABLE &&
	       !strcmp(node->text, counter->name);
}

static bool watch_counter(const struct node *node, void *context)
{
	struct counter *counter = context;

	if (is_assignment(node) || node->kind == NODE_DELETE ||
	    node->kind == NODE_TRY)
		counter->changes |= is_counter(node->left, counter);
	if (node->kind == NODE_FOREACH) {
		counter->changes |= is_counter(node->right, counter);
		vec_for_each(key, &node->list)
			counter->changes |= is_counter(*key, counter);
	}
	return true;
}

/* Whether @node is "counter OP number", and of the given kind. */
static bool has_constant_operand(const struct node *node, enum node_kind kind,
				 const struct counter *counter)
{
	return node && node->kind == kind && is_counter(node->left, counter) &&
	       node->right->kind == NODE_NUMBER;
}

/* The iterations of "for (i = 1; i < 9; i++)", which size the report ring. */
static uint64_t count_iterations(struct lowering *l, const struct node *node)
{
	const struct node *init = node->left, *step = node->right;
	struct counter counter = { 0 };
	int64_t span;

	if (!init || init->kind != NODE_ASSIGN ||
	    find_global(l->c, l->frame->scope, init->left))
		return UINT64_MAX;
	counter.name = init->left->text;
	node_walk(node->body, watch_counter, &counter);
	if (counter.changes ||
	    !has_constant_operand(init, NODE_ASSIGN, &counter) ||
	    !has_constant_operand(node->cond, NODE_COMPARE, &counter) ||
	    !has_constant_operand(step, NODE_UPDATE, &counter) ||
	    step->op != IR_ADD || step->right->number != 1 ||
	    (node->cond->op != IR_LT && node->cond->op != IR_LE) ||
	    node->cond->right->number == INT64_MAX ||
	    __builtin_sub_overflow(node->cond->right->number,
				   init->right->number, &span))
		return UINT64_MAX;
	return span < 0 ? 0 : (uint64_t)span + (node->cond->op == IR_LE);
}

static void lower_loop(struct lowering *l, const struct node *node)
{
	struct ir_label *top = ir_new_label(&l->b), *end = ir_new_label(&l->b);

	lower_effect(l, node->left);
	ir_enter_loop(&l->b, NULL, count_iterations(l, node));
	ir_place(&l->b, top);
	if (node->cond)
		lower_branch(l, node->cond, false, end);
	lower_iteration(l, node, end);
	lower_effect(l, node->right);
	ir_leave_loop(&l->b, top, end);
}

static struct ir_value lower_limit(struct lowering *l, const struct node *node)
{
	if (!node->cond)
		return ir_number(INT64_MAX);
	return ir_copy(&l->b, lower_value(l, node->cond));
}

static void bind(struct lowering *l, const struct node *variable,
		 struct ir_value value)
{
	store(l, lower_lvalue(l, variable, NULL), value);
}

static void lower_bucket_loop(struct lowering *l, const struct node *node)
{
	struct ir_label *top = ir_new_label(&l->b), *end = ir_new_label(&l->b);
	struct ir_value limit = lower_limit(l, node);
	struct lvalue stat = lower_lvalue(l, node->left->left, node->body);
	uint32_t buckets = stat.variable->histogram.buckets;
	struct ir_value i = ir_new_copy(&l->b, ir_number(0));

	ir_enter_loop(&l->b, NULL, buckets);
	ir_place(&l->b, top);
	ir_branch(&l->b, IR_GE, i, ir_number(buckets), end);
	if (node->cond)
		ir_branch(&l->b, IR_GE, i, limit, end);
	bind(l, node->list.items[0], i);
	if (node->right)
		bind(l, node->right,
		     ir_result(&l->b,
			       access_global(l, SONDE_OP_STAT_BUCKET, stat, &i),
			       IR_LONG));
	lower_iteration(l, node, end);
	ir_update(&l->b, IR_ADD, i, ir_number(1));
	ir_leave_loop(&l->b, top, end);
}

static void lower_array_loop(struct lowering *l, const struct node *node)
{
	struct rows rows =
		open_rows(l, node->left, node->op, lower_limit(l, node));
	struct ir_value keys[SONDE_MAX_KEYS];
	struct lvalue row = { rows.array, { keys, rows.array->columns } };

	for (size_t i = 0; i < row.keys.count; i++) {
		keys[i] = ir_walk_key(&l->b, i);
		bind(l, node->list.items[i], keys[i]);
	}
	if (node->right)
		bind(l, node->right, load(l, row));
	lower_iteration(l, node, rows.end);
	close_rows(l, &rows);
}

static void lower_try(struct lowering *l, const struct node *node)
{
	struct ir_label *outer = l->b.rescue, *end = ir_new_label(&l->b);
	struct ir_label *rescue = ir_new_label(&l->b);

	l->b.rescue = rescue;
	lower_statement(l, node->body);
	l->b.rescue = outer;
	ir_jump(&l->b, end);
	ir_place(&l->b, rescue);
	if (node->left)
		bind(l, node->left, call_library(l, "__caught", IR_NO_VALUES));
	lower_statement(l, node->other);
	ir_place(&l->b, end);
}

static void lower_delete(struct lowering *l, const struct node *node)
{
	struct lvalue lvalue = lower_lvalue(l, node, NULL);
	struct variable *variable = lvalue.variable;

	if (variable->columns && !lvalue.keys.count)
		access_global(l, SONDE_OP_ARRAY_CLEAR, lvalue, NULL);
	else if (variable->columns || variable->sampled_at.source)
		access_global(l, SONDE_OP_ARRAY_DELETE, lvalue, NULL);
	else
		store(l, lvalue, ir_zero(ir_type_of(&variable->type)));
}

static void lower_simple(struct lowering *l, const struct node *node)
{
	const struct frame *frame = l->frame;

	switch (node->kind) {
	case NODE_IF:
		lower_if(l, node);
		break;
	case NODE_LOOP:
		lower_loop(l, node);
		break;
	case NODE_FOREACH:
		if (node->left->kind == NODE_HISTOGRAM)
			lower_bucket_loop(l, node);
		else
			lower_array_loop(l, node);
		break;
	case NODE_TRY:
		lower_try(l, node);
		break;
	case NODE_DELETE:
		if (node->left->sliced)
			lower_slice_delete(l, node->left);
		else
			lower_delete(l, node->left);
		break;
	case NODE_RETURN:
		if (node->left)
			ir_move(&l->b, frame->result,
				lower_value(l, node->left));
		ir_jump(&l->b, frame->done);
		break;
	case NODE_NEXT:
		ir_jump(&l->b, frame->function ? frame->on_next : frame->done);
		break;
	case NODE_BREAK:
		ir_jump(&l->b, frame->on_break);
		break;
	case NODE_CONTINUE:
		ir_jump(&l->b, frame->on_continue);
		break;
	default:
		lower_effect(l, node->left);
	}
}

void lower_statement(struct lowering *l, const struct node *node)
{
	struct position before;

	if (!node)
		return;
	if (node->kind == NODE_BLOCK) {
		vec_for_each(statement, &node->list)
			lower_statement(l, *statement);
		return;
	}
	if (l->handler &&
	    is_dead_store(l->c, l->handler->match, node, l->frame->in_alias))
		return;
	before = set_position(l, node->at);
	/* A jump is not counted, so that it can merge with the test before it. */
	if (node->kind != NODE_NEXT && node->kind != NODE_BREAK &&
	    node->kind != NODE_CONTINUE)
		charge(l, node);
	lower_simple(l, node);
	l->b.at = before;
}
