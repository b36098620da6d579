// SPDX-License-Identifier: GPL-2.0
/*
 * printa(), trunc(), clear() and normalize(). A handler only sends the rows and
 * empties the array. The tool sorts, truncates and prints, since it alone knows
 * which addresses are one symbol. compiler/ir/format.h has the protocol.
 */
#include <string.h>

#include "lang/d/lower/action.h"

static struct aggregation *subject_of(struct compiler *c, const struct expr *e)
{
	struct suggestion near = { .wanted = e->text };
	struct aggregation *a;

	if (e->kind != EXPR_AGGREGATION)
		d_fail(c, e->at, "an aggregation's name starts with '@'",
		       "this is not an aggregation");
	if (e->list.count)
		d_fail(c, e->at, "leave the keys out",
		       "this action takes a whole aggregation");
	a = d_find_aggregation(c, e->text);
	if (a)
		return a;
	vec_for_each(other, &c->aggregations)
		suggest(&near, (*other)->name);
	d_fail(c, e->at,
	       did_you_mean(c->arena, &near) ?:
		       "put this clause after one that assigns to it",
	       "%s has not been assigned to", e->text);
}

static bool needs_rows(const struct output *order)
{
	const struct ir_value *kept = order->values.items;

	if (order->destination == FORMAT_TRUNCATE)
		return kept->var || kept->number;
	return order->destination != FORMAT_NORMALIZE;
}

/* Whether an earlier order of the same queue left the tool up to date. */
static bool is_known(struct compiler *c, const struct output *order,
		     uint32_t subject)
{
	for (struct output **o = c->code.queue.items; *o != order; o++)
		vec_for_each(other, &(*o)->subjects)
			if (*other == subject &&
			    (*o)->destination != FORMAT_NORMALIZE)
				return true;
	return false;
}

static void take_snapshot(struct compiler *c, const struct aggregation *a)
{
	struct format *rows = arena_new(c->arena, struct format);
	struct output start = { .destination = FORMAT_SNAPSHOT };

	vec_push(c->arena, &start.subjects, a->number);
	d_emit_record(c, &start);
	*rows = (struct format){ .destination = FORMAT_ROW,
				 .subjects = &a->number,
				 .subject_count = 1 };
	ir_access(d_builder(c), SONDE_OP_ARRAY_EMIT, a->storage, IR_NO_VALUES)
		->format = rows;
}

static void lower_order(struct compiler *c, const struct output *order)
{
	vec_for_each(subject, &order->subjects) {
		const struct aggregation *a = c->aggregations.items[*subject];

		if (needs_rows(order) && !is_known(c, order, *subject))
			take_snapshot(c, a);
		if (order->destination == FORMAT_TRUNCATE ||
		    order->destination == FORMAT_ZERO)
			ir_access(d_builder(c), SONDE_OP_ARRAY_CLEAR,
				  a->storage, IR_NO_VALUES);
	}
	d_emit_record(c, order);
}

static struct output *order(struct compiler *c, enum format_destination what,
			    const struct aggregation *a)
{
	struct output *output = d_queue(c, lower_order);

	output->destination = what;
	vec_push(c->arena, &output->subjects, a->number);
	return output;
}

/* trunc(), normalize() or denormalize(). Each sends the tool one number. */
void d_trunc_or_normalize(struct compiler *c, const struct expr *call)
{
	const struct aggregation *a = subject_of(c, call->list.items[0]);
	bool divides = strcmp(call->text, "trunc") != 0;
	struct value n = d_number(&d_long, divides ? 1 : 0);
	struct output *output;

	if (call->list.count > 1)
		n = d_integer(c, call->list.items[1],
			      d_argument_name(c, call, 1));
	if (divides && d_is_null(n))
		d_fail(c, call->at, NULL, "this divides by zero");
	/* Divide, so that a factor of 0 faults as a division by zero. */
	if (divides)
		ir_binary(d_builder(c), IR_DIV, ir_number(1), n.ir);
	output = order(c, divides ? FORMAT_NORMALIZE : FORMAT_TRUNCATE, a);
	vec_push(c->arena, &output->values, n.ir);
}

void d_clear(struct compiler *c, const struct expr *call)
{
	order(c, FORMAT_ZERO, subject_of(c, call->list.items[0]));
}

static void add_total(struct compiler *c, struct piece_list *list,
		      const struct aggregation *a, unsigned int position)
{
	struct piece total = { .kind = PIECE_TOTAL,
			       .conversion = 'd',
			       .style = position };

	if (a->function != AGGREGATING_HISTOGRAM) {
		vec_push(c->arena, list, piece_text(" "));
		total.width = 16;
	}
	vec_push(c->arena, list, total);
}

struct piece_list d_default_layout(struct compiler *c, const uint32_t *subjects,
				   size_t count)
{
	struct aggregation **all = c->aggregations.items;
	const struct aggregation *first = all[*subjects];
	struct piece_list list = {};

	for (size_t i = 0; i < first->keys.count; i++) {
		d_default_pieces(c, first->keys.items[i], true, &list);
		list.items[list.count - 1].name = first->storage->keys[i].name;
	}
	for (size_t i = 0; i < count; i++)
		add_total(c, &list, all[subjects[i]], i);
	vec_push(c->arena, &list, piece_text("\n"));
	return list;
}

static struct piece fit_key(struct compiler *c, struct piece piece,
			    const struct aggregation *a, size_t key,
			    const struct expr *format, struct piece_list *list)
{
	const struct ctype *type;

	if (key == a->keys.count)
		d_fail(c, format->at, "the value takes an '@', as in %@d",
		       "%s has no key for %%%c", a->name, piece.conversion);
	type = a->keys.items[key];
	piece = d_fit_piece(c, piece, type, format, list);
	if (d_is_scalar(type) && piece.kind == PIECE_USER_SYMBOL)
		d_fail(c, format->at, "make the key uaddr(address)",
		       "a bare address has lost its process by now");
	if (d_is_scalar(type) && strchr("sS", piece.conversion))
		d_fail(c, format->at, "make the key stringof(pointer)",
		       "key %zu of %s is a pointer, not a string", key + 1,
		       a->name);
	return piece;
}

static struct piece_list own_layout(struct compiler *c,
				    const struct expr *format,
				    const struct output *table)
{
	struct piece_list given = d_parse_format(c, format), list = {};
	size_t keys = 0, totals = 0, subjects = table->subjects.count;
	const struct aggregation *a =
		c->aggregations.items[table->subjects.items[0]];

	vec_for_each(item, &given) {
		struct piece piece = *item;

		if (piece_stars(&piece))
			d_fail(c, format->at, "write the number in its place",
			       "printa() has no value for a '*'");
		if (piece.kind == PIECE_TOTAL && subjects > 1 &&
		    totals == subjects)
			d_fail(c, format->at, NULL,
			       "the format has more than %zu values", subjects);
		if (piece.kind == PIECE_TOTAL)
			piece.style = subjects > 1 ? totals++ : 0;
		else if (piece.kind != PIECE_TEXT)
			piece = fit_key(c, piece, a, keys++, format, &list);
		vec_push(c->arena, &list, piece);
	}
	return list;
}

static void check_alike(struct compiler *c, const struct expr *e,
			const struct aggregation *a,
			const struct aggregation *b)
{
	bool alike = a->keys.count == b->keys.count;

	for (size_t i = 0; alike && i < a->keys.count; i++)
		alike = d_same_type(a->keys.items[i], b->keys.items[i]) ||
			(a->keys.items[i]->kind == CTYPE_INT &&
			 b->keys.items[i]->kind == CTYPE_INT);
	if (!alike)
		d_fail(c, e->at, "print each with a printa() of its own",
		       "%s and %s do not have keys of the same types", a->name,
		       b->name);
}

void d_printa(struct compiler *c, const struct expr *call)
{
	struct expr *const *args = call->list.items;
	size_t first = args[0]->kind == EXPR_STRING || args[0]->quoted;
	const struct aggregation *a;
	struct output *table;

	d_check_arity(c, call, first + 1, first + FORMAT_MAX_SUBJECTS);
	a = subject_of(c, args[first]);
	if (!first)
		d_print(c, piece_text("\n"), IR_NO_VALUES);
	table = order(c, FORMAT_TABLE, a);
	for (size_t i = first + 1; i < call->list.count; i++) {
		const struct aggregation *other = subject_of(c, args[i]);

		check_alike(c, args[i], a, other);
		vec_push(c->arena, &table->subjects, other->number);
	}
	table->pieces = first ? own_layout(c, args[0], table) :
				d_default_layout(c, table->subjects.items,
						 table->subjects.count);
}
