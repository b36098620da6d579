// SPDX-License-Identifier: GPL-2.0
/*
 * The print family. Most calls become one record or one string. A histogram or a
 * dump of memory may be longer than any string, so it is printed by records of
 * its own, between those of the other values.
 */
#include "lang/stap/lower/lower.h"

/* The values of a call, of which those before @next have been taken. */
struct print {
	struct lowering *l;
	const struct printer *printer;
	struct node *const *nodes;
	struct ir_value *values;
	struct lvalue *histograms; /* by value; only they have a variable */
	size_t next;
	struct line line; /* the coming record, or the string */
};

static struct format *new_format(struct lowering *l, const struct piece *pieces,
				 size_t count)
{
	struct format *format = arena_new(l->c->arena, struct format);

	format->pieces =
		arena_copy(l->c->arena, pieces, count * sizeof(*pieces));
	format->count = count;
	return format;
}

struct ir_value format_line(struct lowering *l, const struct line *line)
{
	struct ir_values args = { line->args.items, line->args.count };
	struct ir_insn *insn = ir_add(&l->b, IR_FORMAT, args);

	insn->format = new_format(l, line->pieces.items, line->pieces.count);
	return ir_result(&l->b, insn, IR_TEXT);
}

/* Without a format, a value's own type picks its conversion. */
static void add_value(struct line *line, struct ir_value value)
{
	struct piece piece = { .kind = PIECE_STRING };

	if (value.type.kind == IR_INT)
		piece = (struct piece){ .kind = PIECE_INT, .conversion = 'd' };
	vec_push(line->arena, &line->pieces, piece);
	vec_push(line->arena, &line->args, value);
}

struct ir_value concatenate(struct lowering *l, struct ir_values parts)
{
	struct line line = { .arena = l->c->arena };

	vec_for_each(part, &parts)
		add_value(&line, *part);
	return format_line(l, &line);
}

static const struct variable *displayed(const struct print *p)
{
	return p->l->handler ? p->l->handler->displayed : NULL;
}

/* Names the last piece after the call's value @index. */
static void name_piece(struct print *p, size_t index)
{
	struct piece *piece = &p->line.pieces.items[p->line.pieces.count - 1];
	const struct variable *global = displayed(p);

	piece->name = value_name(p->nodes[index]);
	if (!global)
		return;
	piece->flags |= piece->kind == PIECE_STRING ? PIECE_SANITIZE : 0;
	if (index < global->columns)
		piece->name = global->storage->keys[index].name;
	else if (p->nodes[index]->kind != NODE_STAT)
		piece->name = "value";
}

static void flush(struct print *p)
{
	struct ir_values args = { p->line.args.items, p->line.args.count };
	struct format *format;

	if (!p->line.pieces.count)
		return;
	format = new_format(p->l, p->line.pieces.items, p->line.pieces.count);
	if (displayed(p)) {
		format->global = displayed(p)->name;
		format->key_count = displayed(p)->columns;
	}
	ir_add(&p->l->b, SONDE_OP_EMIT, args)->format = format;
	p->line.pieces.count = 0;
	p->line.args.count = 0;
}

/* A function cannot take a statistic, so it gets "BUCKET COUNT " pairs. */
static struct ir_value histogram_text(struct lowering *l, struct lvalue stat)
{
	const struct ir_histogram *histogram = &stat.variable->histogram;
	struct ir_builder *b = &l->b;
	struct ir_value list = ir_new_var(b, IR_TEXT),
			i = ir_new_var(b, IR_LONG);
	struct ir_value last = ir_new_var(b, IR_LONG),
			most = ir_new_var(b, IR_LONG);
	struct ir_label *top = ir_new_label(b), *skip = ir_new_label(b);
	struct ir_value count, buckets = ir_number(histogram->buckets);

	ir_move(b, list, ir_text(""));
	ir_move(b, most, ir_number(0));
	ir_move(b, i, ir_number(0));
	ir_enter_loop(b, NULL, histogram->buckets);
	ir_place(b, top);
	count = ir_result(b, access_global(l, SONDE_OP_STAT_BUCKET, stat, &i),
			  IR_LONG);
	ir_branch(b, IR_EQ, count, ir_number(0), skip);
	ir_move(b, list,
		concatenate(l, IR_VALUES(list, i, ir_text(" "), count,
					 ir_text(" "))));
	ir_move(b, last, i);
	ir_branch(b, IR_LE, count, most, skip);
	ir_move(b, most, count);
	ir_place(b, skip);
	ir_update(b, IR_ADD, i, ir_number(1));
	ir_branch(b, IR_LT, i, buckets, top);
	b->loop = b->loop->outer;
	return call_library(l, "__histogram_text",
			    IR_VALUES(list, last, most, buckets,
				      ir_number(histogram->low),
				      ir_number(histogram->step)));
}

static void add_histogram(struct print *p, struct lvalue stat)
{
	const struct ir_histogram *histogram = &stat.variable->histogram;
	struct piece table = {
		.kind = histogram->step ? PIECE_LINEAR_HISTOGRAM :
					  PIECE_LOG_HISTOGRAM,
		.buckets = histogram->buckets,
		.low = histogram->low,
		.step = histogram->step,
		.name = stat.variable->name,
	};

	if (p->printer->to_string) {
		add_value(&p->line, histogram_text(p->l, stat));
		return;
	}
	flush(p);
	access_global(p->l, SONDE_OP_STAT_EMIT, stat, NULL)->format =
		new_format(p->l, &table, 1);
}

static size_t values_taken(const struct piece *piece)
{
	return (piece->kind != PIECE_TEXT) + piece_stars(piece);
}

/* Any fault comes here, before the call has printed anything. */
static struct ir_values prepare_dump(struct lowering *l,
				     const struct piece *piece,
				     const struct ir_value *value)
{
	struct ir_value width = ir_number(piece->width), size = ir_number(-1);
	struct ir_value user = ir_number(!!(piece->flags & SONDE_FORMAT_ALT));
	struct ir_values args;

	if (piece->width == PIECE_STAR)
		width = *value++;
	if (piece->flags & SONDE_FORMAT_PRECISION)
		size = piece->precision == PIECE_STAR ?
			       *value++ :
			       ir_number(piece->precision);
	size = call_library(l, "__dump_size", IR_VALUES(*value, user, size));
	args = IR_VALUES(*value, user, size, width,
			 ir_number(!!(piece->flags & SONDE_FORMAT_LEFT)),
			 ir_number(piece->conversion == 'M'));
	args.items = arena_copy(l->c->arena, args.items,
				args.count * sizeof(*args.items));
	return args;
}

static void add_dump(struct print *p, struct ir_values args)
{
	if (p->printer->to_string) {
		add_value(&p->line, call_library(p->l, "__dump_text", args));
		return;
	}
	flush(p);
	call_library(p->l, "__dump_print", args);
}

static void add_piece(struct print *p, const struct piece *piece,
		      struct ir_values dump)
{
	size_t i = p->next;

	p->next += values_taken(piece);
	if (is_dump(piece)) {
		add_dump(p, dump);
	} else if (p->printer->formatted || piece->kind == PIECE_TEXT) {
		vec_push(p->l->c->arena, &p->line.pieces, *piece);
		while (i < p->next)
			vec_push(p->l->c->arena, &p->line.args, p->values[i++]);
		if (piece->kind != PIECE_TEXT)
			name_piece(p, i - 1);
	} else if (p->histograms[i].variable) {
		add_histogram(p, p->histograms[i]);
	} else {
		add_value(&p->line, p->values[i]);
		name_piece(p, i);
	}
}

static void evaluate(struct print *p, const struct printout *out,
		     const struct node *call)
{
	struct lowering *l = p->l;

	p->values = arena_array(l->c->arena, struct ir_value, out->count);
	p->histograms = arena_array(l->c->arena, struct lvalue, out->count);
	for (size_t i = 0; i < out->count; i++)
		if (out->args[i]->kind == NODE_HISTOGRAM)
			p->histograms[i] =
				lower_lvalue(l, out->args[i]->left, call);
		else
			p->values[i] =
				*lower_list(l, out->args + i, 1, call).items;
}

struct ir_value lower_print(struct lowering *l, const struct printer *printer,
			    const struct node *call)
{
	struct printout out = plan_printout(l->c, printer, call);
	const struct piece *pieces = out.format->pieces;
	struct print p = { .l = l, .printer = printer, .nodes = out.args };
	struct ir_values *dumps =
		arena_array(l->c->arena, struct ir_values, out.format->count);

	p.line.arena = l->c->arena;
	evaluate(&p, &out, call);
	for (size_t i = 0, value = 0; i < out.format->count; i++) {
		if (is_dump(&pieces[i]))
			dumps[i] =
				prepare_dump(l, &pieces[i], p.values + value);
		value += values_taken(&pieces[i]);
	}
	for (size_t i = 0; i < out.format->count; i++)
		add_piece(&p, &pieces[i], dumps[i]);
	if (printer->to_string)
		return format_line(l, &p.line);
	flush(&p);
	return (struct ir_value){ 0 };
}
