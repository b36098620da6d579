// SPDX-License-Identifier: GPL-2.0
/*
 * Expressions. A local is used without a copy, unless a later operand could
 * assign to it before it is used.
 */
#include "lang/stap/lower/lower.h"

struct ir_values lower_list(struct lowering *l, struct node *const *nodes,
			    size_t count, const struct node *then)
{
	struct ir_value *values =
		arena_array(l->c->arena, struct ir_value, count);
	bool assigns = then && then->assigns;

	for (size_t i = 1; i < count; i++)
		assigns |= nodes[i]->assigns;
	for (size_t i = 0; i < count; i++) {
		values[i] = lower_value(l, nodes[i]);
		if (assigns)
			values[i] = ir_copy(&l->b, values[i]);
	}
	return (struct ir_values){ values, count };
}

static struct ir_value *lower_pair(struct lowering *l, const struct node *node)
{
	return lower_list(l, (struct node *[]){ node->left, node->right }, 2,
			  NULL)
		.items;
}

struct lvalue lower_lvalue(struct lowering *l, const struct node *node,
			   const struct node *then)
{
	return (struct lvalue){
		find_variable(l->c, l->frame->scope, node),
		lower_list(l, node->list.items, node->list.count, then),
	};
}

struct ir_insn *access_global(struct lowering *l, unsigned int op,
			      struct lvalue lvalue,
			      const struct ir_value *extra)
{
	struct ir_value args[SONDE_MAX_KEYS + 1];
	size_t count = 0;

	vec_for_each(key, &lvalue.keys)
		args[count++] = *key;
	if (extra)
		args[count++] = *extra;
	return ir_access(&l->b, op, lvalue.variable->storage,
			 (struct ir_values){ args, count });
}

struct ir_value load(struct lowering *l, struct lvalue lvalue)
{
	if (!lvalue.variable->decl)
		return l->frame->locals[lvalue.variable->index];
	return ir_result(&l->b,
			 access_global(l, SONDE_OP_ARRAY_GET, lvalue, NULL),
			 ir_type_of(&lvalue.variable->type));
}

void store(struct lowering *l, struct lvalue lvalue, struct ir_value value)
{
	if (!lvalue.variable->decl) {
		ir_move(&l->b, l->frame->locals[lvalue.variable->index], value);
		return;
	}
	lvalue.variable->storage->counter = false;
	access_global(l, SONDE_OP_ARRAY_SET, lvalue, &value);
}

static struct ir_value lower_assignment(struct lowering *l,
					const struct node *node, bool used)
{
	struct lvalue lvalue = lower_lvalue(l, node->left, node->right);
	struct ir_value value = lower_value(l, node->right), old;
	/* The module can do this in one step, but then gives no value. */
	bool adds = lvalue.variable->decl && node->kind == NODE_UPDATE &&
		    (node->op == IR_ADD || node->op == IR_SUB);

	if (node->kind == NODE_SAMPLE || (!used && adds)) {
		if (node->op == IR_SUB)
			value = ir_binary(&l->b, IR_SUB, ir_number(0), value);
		if (node->op == IR_SUB || (!value.var && value.number < 0))
			lvalue.variable->storage->counter = false;
		access_global(l, SONDE_OP_ARRAY_ADD, lvalue, &value);
		return value;
	}
	if (node->kind == NODE_ASSIGN) {
		store(l, lvalue, value);
		return value;
	}
	old = load(l, lvalue);
	if (node->postfix && used)
		old = ir_copy(&l->b, old);
	if (node->kind == NODE_APPEND)
		value = concatenate(l, IR_VALUES(old, value));
	else
		value = ir_binary(&l->b, node->op, old, value);
	store(l, lvalue, value);
	return node->postfix ? old : value;
}

static struct ir_value lower_concat(struct lowering *l, const struct node *node)
{
	size_t count = 1;
	struct node **parts;

	for (const struct node *n = node; n->kind == NODE_CONCAT; n = n->left)
		count++;
	parts = arena_array(l->c->arena, struct node *, count);
	for (size_t i = count - 1; i; i--, node = node->left) {
		parts[i] = node->right;
		parts[0] = node->left;
	}
	return concatenate(l, lower_list(l, parts, count, NULL));
}

static void lower_logic(struct lowering *l, const struct node *node, bool when,
			struct ir_label *target)
{
	bool decisive = node->kind == NODE_OR;
	struct ir_label *skip = ir_new_label(&l->b);

	lower_branch(l, node->left, decisive, when == decisive ? target : skip);
	lower_branch(l, node->right, when, target);
	ir_place(&l->b, skip);
}

void lower_branch(struct lowering *l, const struct node *node, bool when,
		  struct ir_label *target)
{
	struct position before = set_position(l, node->at);
	const struct ir_value *pair;

	switch (node->kind) {
	case NODE_NOT:
		lower_branch(l, node->left, !when, target);
		break;
	case NODE_AND:
	case NODE_OR:
		lower_logic(l, node, when, target);
		break;
	case NODE_COMPARE:
		pair = lower_pair(l, node);
		ir_branch(&l->b, when ? node->op : ir_negate(node->op), pair[0],
			  pair[1], target);
		break;
	default:
		ir_branch(&l->b, when ? IR_NE : IR_EQ, lower_value(l, node),
			  ir_number(0), target);
	}
	l->b.at = before;
}

static struct ir_value lower_truth(struct lowering *l, const struct node *node)
{
	struct ir_value truth = ir_new_copy(&l->b, ir_number(0));
	struct ir_label *end = ir_new_label(&l->b);

	lower_branch(l, node, false, end);
	ir_move(&l->b, truth, ir_number(1));
	ir_place(&l->b, end);
	return truth;
}

static struct ir_value lower_choice(struct lowering *l, const struct node *node,
				    bool used)
{
	struct ir_label *other = ir_new_label(&l->b),
			*end = ir_new_label(&l->b);
	const struct node *arms[] = { node->left, node->right };
	struct ir_value result = { 0 };

	lower_branch(l, node->cond, false, other);
	for (size_t i = 0; i < ARRAY_SIZE(arms); i++) {
		if (used) {
			struct ir_value value = lower_value(l, arms[i]);

			if (!result.var)
				result = ir_new_var(&l->b, value.type);
			ir_move(&l->b, result, value);
		} else {
			lower_effect(l, arms[i]);
		}
		ir_jump(&l->b, end);
		ir_place(&l->b, i ? end : other);
	}
	return result;
}

static struct ir_value lower_query(struct lowering *l, const struct node *node)
{
	struct ir_insn *insn;

	if (node->left->sliced)
		return lower_slice_test(l, node->left);
	if (node->kind == NODE_BUCKET) {
		struct lvalue stat =
			lower_lvalue(l, node->left->left, node->right);
		struct ir_value bucket = lower_value(l, node->right);

		insn = access_global(l, SONDE_OP_STAT_BUCKET, stat, &bucket);
	} else {
		insn = access_global(l,
				     node->kind == NODE_IN ?
					     SONDE_OP_ARRAY_HAS :
					     SONDE_OP_STAT_GET,
				     lower_lvalue(l, node->left, NULL), NULL);
		insn->n = node->op;
	}
	return ir_result(&l->b, insn, IR_LONG);
}

struct ir_value call_intrinsic(struct lowering *l,
			       const struct intrinsic *intrinsic,
			       struct ir_values args)
{
	return intrinsic_lower(
		&(struct intrinsic_call){ intrinsic, args, &l->b, l->c->env });
}

static struct ir_value lower_call(struct lowering *l, const struct node *call)
{
	struct callee callee = find_callee(l->c, call);
	struct ir_values args;

	if (callee.printer)
		return lower_print(l, callee.printer, call);
	args = lower_list(l, call->list.items, call->list.count, NULL);
	if (callee.function)
		return call_function(l, callee.function, args);
	return call_intrinsic(l, callee.builtin, args);
}

static struct ir_value lower_expression(struct lowering *l,
					const struct node *node, bool used)
{
	const struct ir_value *pair;

	switch (node->kind) {
	case NODE_NUMBER:
		return ir_number(node->number);
	case NODE_STRING:
		return ir_string(l->c->unit, node->text);
	case NODE_VARIABLE:
		return load(l, lower_lvalue(l, node, NULL));
	case NODE_TARGET:
	case NODE_CAST:
		return lower_access(l, node);
	case NODE_ENTRY:
		return lower_entry(l, node);
	case NODE_DEFINED:
		return lower_defined(l, node->left);
	case NODE_BINARY:
		pair = lower_pair(l, node);
		return ir_binary(&l->b, node->op, pair[0], pair[1]);
	case NODE_CONCAT:
		return lower_concat(l, node);
	case NODE_MATCH:
		return lower_match(l, node);
	case NODE_CHOICE:
		return lower_choice(l, node, used);
	case NODE_ASSIGN ... NODE_SAMPLE:
		return lower_assignment(l, node, used);
	case NODE_CALL:
		return lower_call(l, node);
	case NODE_IN:
	case NODE_STAT:
	case NODE_BUCKET:
		return lower_query(l, node);
	default:
		return lower_truth(l, node);
	}
}

struct ir_value lower_value(struct lowering *l, const struct node *node)
{
	struct position before = set_position(l, node->at);
	struct ir_value value = lower_expression(l, node, true);

	l->b.at = before;
	return value;
}

void lower_effect(struct lowering *l, const struct node *node)
{
	struct position before;

	if (!node)
		return;
	before = set_position(l, node->at);
	if (node->kind == NODE_AND || node->kind == NODE_OR) {
		/* In "done && exit()", the right side need not have a value. */
		struct ir_label *skip = ir_new_label(&l->b);

		lower_branch(l, node->left, node->kind == NODE_OR, skip);
		lower_effect(l, node->right);
		ir_place(&l->b, skip);
	} else {
		lower_expression(l, node, false);
	}
	l->b.at = before;
}
