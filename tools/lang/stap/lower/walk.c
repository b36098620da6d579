// SPDX-License-Identifier: GPL-2.0
/* Going through the rows of an array, or of a slice such as a[*, 1]. */
#include "lang/stap/lower/lower.h"

static bool is_fixed(const struct node *slice, size_t column)
{
	return slice->list.items[column]->kind != NODE_ANY;
}

struct rows open_rows(struct lowering *l, const struct node *slice,
		      unsigned int sort, struct ir_value limit)
{
	struct rows rows = { find_global(l->c, l->frame->scope, slice),
			     ir_new_label(&l->b), ir_new_label(&l->b),
			     ir_new_label(&l->b) };
	/* The module's own limit would count the rows outside the slice too. */
	bool counted = slice->list.count &&
		       (limit.var || limit.number != INT64_MAX);
	struct ir_value wanted[SONDE_MAX_KEYS], left = { 0 };

	for (size_t i = 0; i < slice->list.count; i++)
		if (is_fixed(slice, i))
			wanted[i] = ir_copy(
				&l->b, lower_value(l, slice->list.items[i]));
	if (counted)
		left = ir_new_copy(&l->b, limit);
	ir_enter_loop(&l->b, rows.array->storage,
		      limit.var ? UINT64_MAX : (uint64_t)limit.number);
	ir_walk(&l->b, sort, counted ? ir_number(INT64_MAX) : limit, rows.top,
		rows.end);
	if (counted)
		ir_branch(&l->b, IR_LE, left, ir_number(0), rows.end);
	for (size_t i = 0; i < slice->list.count; i++)
		if (is_fixed(slice, i))
			ir_branch(&l->b, IR_NE, ir_walk_key(&l->b, i),
				  wanted[i], rows.next);
	if (counted)
		ir_update(&l->b, IR_SUB, left, ir_number(1));
	return rows;
}

void close_rows(struct lowering *l, const struct rows *rows)
{
	ir_place(&l->b, rows->next);
	ir_leave_loop(&l->b, rows->top, rows->end);
}

struct ir_value lower_slice_test(struct lowering *l, const struct node *slice)
{
	struct ir_value found = ir_new_copy(&l->b, ir_number(0));
	struct rows rows;

	rows = open_rows(l, slice, 0, ir_number(INT64_MAX));
	ir_move(&l->b, found, ir_number(1));
	ir_jump(&l->b, rows.end);
	close_rows(l, &rows);
	return found;
}

void lower_slice_delete(struct lowering *l, const struct node *slice)
{
	struct rows rows = open_rows(l, slice, 0, ir_number(INT64_MAX));
	struct ir_value keys[SONDE_MAX_KEYS];

	for (size_t i = 0; i < slice->list.count; i++)
		keys[i] = ir_walk_key(&l->b, i);
	access_global(l, SONDE_OP_ARRAY_DELETE,
		      (struct lvalue){ rows.array,
				       { keys, slice->list.count } },
		      NULL);
	close_rows(l, &rows);
}
