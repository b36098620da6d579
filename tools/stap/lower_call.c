// SPDX-License-Identifier: GPL-2.0
/* Calls, and the print family. */
#include "stap/lower.h"

static struct format *new_format(struct lowering *l, const struct piece *pieces,
				 size_t count)
{
	struct format *format = arena_new(l->c->arena, struct format);

	format->pieces =
		arena_copy(l->c->arena, pieces, count * sizeof(*pieces));
	format->count = count;
	return format;
}

static struct ir_value format_text(struct lowering *l,
				   const struct format *format,
				   struct ir_values args)
{
	struct ir_insn *insn = ir_add(&l->b, IR_FORMAT, args);

	insn->format = format;
	return ir_result(&l->b, insn, IR_TEXT);
}

struct ir_value concatenate(struct lowering *l, struct ir_values parts)
{
	struct piece *pieces =
		arena_array(l->c->arena, struct piece, parts.count);

	for (size_t i = 0; i < parts.count; i++)
		pieces[i].kind = PIECE_STRING;
	return format_text(l, new_format(l, pieces, parts.count), parts);
}

static void print_histogram(struct lowering *l, const struct node *node,
			    bool newline)
{
	struct place stat = lower_place(l, node->left, NULL);
	const struct ir_histogram *histogram = &stat.variable->histogram;
	struct piece table = {
		.kind = histogram->step ? PIECE_LINEAR_HISTOGRAM :
					  PIECE_LOG_HISTOGRAM,
		.buckets = histogram->buckets,
		.low = histogram->low,
		.step = histogram->step,
	};
	struct piece end = { .kind = PIECE_TEXT, .text = "\n", .length = 1 };

	access_place(l, SONDE_OP_STAT_EMIT, stat, NULL)->format =
		new_format(l, &table, 1);
	if (newline)
		ir_add(&l->b, SONDE_OP_EMIT, IR_NO_VALUES)->format =
			new_format(l, &end, 1);
}

/* Without a format, each value's own type picks its conversion. */
static struct format *fit_format(struct lowering *l, const struct format *plan,
				 const struct ir_value *arg)
{
	struct piece *pieces = arena_copy(l->c->arena, plan->pieces,
					  plan->count * sizeof(*pieces));

	for (size_t i = 0; i < plan->count; i++)
		if (pieces[i].kind != PIECE_TEXT && arg++->type.kind == IR_INT)
			pieces[i] = (struct piece){ .kind = PIECE_INT,
						    .conversion = 'd' };
	return new_format(l, pieces, plan->count);
}

static struct ir_value lower_print(struct lowering *l,
				   const struct printer *printer,
				   const struct node *call)
{
	struct printout out = plan_printout(l->c, printer, call);
	struct ir_value nothing = { 0 };
	struct ir_values args;

	if (out.count && out.args[0]->kind == NODE_HISTOGRAM) {
		print_histogram(l, out.args[0], printer->newline);
		return nothing;
	}
	args = lower_list(l, out.args, out.count, NULL);
	if (!printer->formatted)
		out.format = fit_format(l, out.format, args.items);
	if (printer->to_string)
		return format_text(l, out.format, args);
	ir_add(&l->b, SONDE_OP_EMIT, args)->format = out.format;
	return nothing;
}

struct ir_value lower_call(struct lowering *l, const struct node *call)
{
	struct callee callee = find_callee(l->c, call);
	const struct builtin *builtin = callee.builtin;
	struct ir_type type = IR_LONG;
	struct ir_values args;

	if (callee.printer)
		return lower_print(l, callee.printer, call);
	args = lower_list(l, call->list.items, call->list.count, NULL);
	if (callee.function)
		return call_function(l, callee.function, args);
	if (builtin->lower)
		return builtin->lower(l, builtin, args);
	type.kind = signature_kind(*builtin->signature);
	return ir_compute(&l->b, type, builtin->op, builtin->n, args);
}
