// SPDX-License-Identifier: GPL-2.0
/*
 * Once shapes are known, converts stacks to text where text is needed, and
 * lowers the IR's own string operations to bytecode.
 */
#include <string.h>

#include "compiler/ir/passes.h"

#define MAX_WIDTH 0xffff

static struct ir_value new_string(struct ir_builder *b, struct ir_shape shape)
{
	struct ir_value value = ir_new_var(b, IR_TEXT);

	value.var->shape = shape;
	return value;
}

struct ir_value ir_new_text(struct ir_builder *b, uint32_t length)
{
	return new_string(b, (struct ir_shape){ .form = FORM_TEXT,
						.length = length });
}

static struct ir_value value_of(struct ir_var *var)
{
	return (struct ir_value){ .type = IR_TEXT, .var = var };
}

void ir_put(struct ir_builder *b, struct ir_value to, unsigned int op,
	    int64_t n, struct ir_values args)
{
	struct ir_insn *insn = ir_add(b, op, args);

	insn->dst = to.var;
	insn->n = n;
}

void ir_append(struct ir_builder *b, struct ir_value to, struct ir_value text)
{
	ir_put(b, to, SONDE_OP_STR_APPEND, 0, IR_VALUES(text));
}

static struct ir_value find(struct ir_builder *b, struct ir_value text,
			    const char *wanted)
{
	return ir_compute(b, IR_LONG, SONDE_OP_STR_FIND, 0,
			  IR_VALUES(text, ir_text(wanted)));
}

/* SONDE_SYMBOL_FULL without its "/size". */
void ir_append_symbol(struct ir_builder *b, struct ir_value to,
		      struct ir_value address)
{
	uint32_t length = to.var->shape.length;
	struct ir_value full = ir_new_text(b, length),
			part = ir_new_text(b, length);
	struct ir_label *whole = ir_new_label(b);
	struct ir_value slash;

	ir_move(b, full, ir_text(""));
	ir_put(b, full, SONDE_OP_KERNEL_SYMBOL, SONDE_SYMBOL_FULL,
	       IR_VALUES(address));
	slash = find(b, full, "/");
	ir_branch(b, IR_LT, slash, ir_number(0), whole);
	ir_put(b, part, SONDE_OP_STR_SLICE, 0,
	       IR_VALUES(full, ir_number(0), slash));
	ir_append(b, to, part);
	ir_put(b, part, SONDE_OP_STR_SLICE, 0,
	       IR_VALUES(full, find(b, full, " ["), ir_number(length)));
	ir_move(b, full, part);
	ir_place(b, whole);
	ir_append(b, to, full);
}

static void write_symbols(struct ir_builder *b, struct ir_value to,
			  struct ir_value stack)
{
	struct ir_label *again = ir_new_label(b), *first = ir_new_label(b);
	struct ir_label *done = ir_new_label(b);
	struct ir_value i = ir_new_var(b, IR_LONG), frame;

	ir_move(b, to, ir_text(""));
	ir_move(b, i, ir_number(0));
	ir_place(b, again);
	frame = ir_compute(b, IR_LONG, SONDE_OP_STACK_FRAME, 0,
			   IR_VALUES(stack, i));
	ir_branch(b, IR_EQ, frame, ir_number(0), done);
	ir_branch(b, IR_EQ, i, ir_number(0), first);
	ir_append(b, to, ir_text("\n"));
	ir_place(b, first);
	ir_append_symbol(b, to, frame);
	ir_update(b, IR_ADD, i, ir_number(1));
	ir_jump(b, again);
	ir_place(b, done);
}

static struct ir_value as_text(struct ir_builder *b, struct ir_value value)
{
	struct ir_shape shape = ir_shape_of(value);
	struct ir_value text;

	if (ir_is_text(shape))
		return value;
	text = ir_new_text(b, shape.length);
	if (shape.form == FORM_STACK && shape.style == STACK_HEX)
		ir_put(b, text, SONDE_OP_STACK_TEXT, 0, IR_VALUES(value));
	else if (!shape.user && shape.style == STACK_SYMBOLS)
		write_symbols(b, text, value);
	else
		fail(b->unit->failure, b->at,
		     "keep the address or the stack, and look up its names where you print it",
		     "the name of a user symbol can be printed, but not used as text");
	return text;
}

/* @value, converted so that it can be stored with the shape @wanted. */
static struct ir_value as_shape(struct ir_builder *b, struct ir_value value,
				struct ir_shape wanted)
{
	if (ir_is_text(wanted))
		return as_text(b, value);
	/* A variable that nothing writes has no frames. */
	if (ir_shape_of(value).form == FORM_EMPTY)
		return new_string(b, wanted);
	return value;
}

static struct ir_value as_stack(struct ir_builder *b, struct ir_value value,
				bool user)
{
	struct ir_shape shape = ir_shape_of(value);
	struct ir_value stack;

	if (shape.form == FORM_STACK && shape.style == STACK_HEX)
		return value;
	stack = new_string(b, (struct ir_shape){ .form = FORM_STACK });
	ir_put(b, stack, SONDE_OP_STACK_PARSE, user,
	       IR_VALUES(as_text(b, value)));
	return stack;
}

static struct ir_value clamp(struct ir_builder *b, struct ir_value x)
{
	struct ir_label *fits = ir_new_label(b);

	x.type = IR_ULONG;
	ir_branch(b, IR_LE, x, ir_number(MAX_WIDTH), fits);
	ir_move(b, x, ir_number(MAX_WIDTH));
	ir_place(b, fits);
	return x;
}

static void add_bits(struct ir_builder *b, struct ir_value spec,
		     struct ir_value bits, int shift)
{
	ir_update(b, IR_OR, spec, ir_binary(b, IR_SHL, bits, ir_number(shift)));
}

static void add_width(struct ir_builder *b, struct ir_value spec,
		      struct ir_value star)
{
	struct ir_value width = ir_new_var(b, IR_LONG);
	struct ir_label *positive = ir_new_label(b);

	ir_move(b, width, star);
	ir_branch(b, IR_GE, width, ir_number(0), positive);
	add_bits(b, spec, ir_number(SONDE_FORMAT_LEFT), 0);
	ir_move(b, width, ir_binary(b, IR_SUB, ir_number(0), width));
	ir_place(b, positive);
	add_bits(b, spec, clamp(b, width), 16);
}

static void add_precision(struct ir_builder *b, struct ir_value spec,
			  struct ir_value star)
{
	struct ir_value precision = ir_new_var(b, IR_LONG);
	struct ir_label *none = ir_new_label(b);

	ir_move(b, precision, star);
	ir_branch(b, IR_LT, precision, ir_number(0), none);
	add_bits(b, spec, ir_number(SONDE_FORMAT_PRECISION), 0);
	add_bits(b, spec, clamp(b, precision), 32);
	ir_place(b, none);
}

struct ir_value ir_conversion(struct ir_builder *b, const struct piece *piece,
			      const struct ir_value **arg)
{
	bool width_star = piece->width == PIECE_STAR;
	bool precision_star = piece->precision == PIECE_STAR;
	uint32_t flags = piece->flags &
			 ~(precision_star ? SONDE_FORMAT_PRECISION : 0);
	struct ir_value fixed = ir_number((int64_t)SONDE_FORMAT(
		piece->conversion, flags, width_star ? 0 : piece->width,
		precision_star ? 0 : piece->precision));
	struct ir_value spec;

	if (!width_star && !precision_star)
		return fixed;
	spec = ir_new_copy(b, fixed);
	if (width_star)
		add_width(b, spec, *(*arg)++);
	if (precision_star)
		add_precision(b, spec, *(*arg)++);
	return spec;
}

static bool is_plain_string(const struct piece *piece)
{
	return piece->kind == PIECE_STRING && !piece->width &&
	       !(piece->flags & SONDE_FORMAT_PRECISION);
}

static const char *escape_of(struct arena *arena, int c)
{
	if (c >= ' ' && c <= '~')
		return arena_printf(arena, "%c", c);
	if (c >= '\a' && c <= '\r')
		return arena_printf(arena, "\\%c", "abtnvfr"[c - '\a']);
	return arena_printf(arena, "\\%03o", c);
}

/* The module has only C's "%c", so "%#c" looks its text up in a table. */
struct ir_value ir_escaped(struct ir_builder *b, struct ir_value code)
{
	struct ir_unit *unit = b->unit;
	struct ir_table *table = ir_named_table(unit, "C escapes");
	struct ir_value text;

	for (int c = (int)table->count; c <= UINT8_MAX; c++)
		vec_push(unit->arena, table,
			 ir_text(escape_of(unit->arena, c)));
	text = ir_lookup(b, table,
			 ir_binary(b, IR_AND, code, ir_number(UINT8_MAX)));
	if (text.var)
		text.var->shape = ir_shape_of(table->items[0]);
	return text;
}

static void expand_piece(struct ir_builder *b, struct ir_value to,
			 const struct piece *piece, bool first,
			 const struct ir_value **arg)
{
	struct ir_value spec, value;

	if (piece->kind == PIECE_TEXT || is_plain_string(piece)) {
		value = piece->kind == PIECE_TEXT ? ir_text(piece->text) :
						    as_text(b, *(*arg)++);
		/* A copy would be cut without being counted. */
		if (first && ir_shape_of(value).length > to.var->shape.length) {
			ir_move(b, to, ir_text(""));
			first = false;
		}
		ir_put(b, to, first ? SONDE_OP_MOVE : SONDE_OP_STR_APPEND, 0,
		       IR_VALUES(value));
		return;
	}
	if (first)
		ir_move(b, to, ir_text(""));
	spec = ir_conversion(b, piece, arg);
	value = as_text(b, *(*arg)++);
	if (piece->conversion == 'c' && piece->flags & SONDE_FORMAT_ALT)
		value = ir_escaped(b, value);
	ir_put(b, to,
	       value.type.kind == IR_INT ? SONDE_OP_FORMAT_INT :
					   SONDE_OP_FORMAT_STR,
	       0, IR_VALUES(value, spec));
}

static void expand_format(struct ir_builder *b, const struct ir_insn *insn)
{
	const struct format *format = insn->format;
	const struct ir_value *arg = insn->args.items;
	struct ir_value to = value_of(insn->dst);

	/* s = s . x appends in place, but s = x . s cannot. */
	for (size_t i = format->count && is_plain_string(format->pieces);
	     i < insn->args.count; i++)
		if (arg[i].var == to.var)
			to = new_string(b, insn->dst->shape);
	if (!format->count)
		ir_move(b, to, ir_text(""));
	for (size_t i = 0; i < format->count; i++)
		expand_piece(b, to, &format->pieces[i], !i, &arg);
	ir_move(b, value_of(insn->dst), to);
}

/* Returns whether the record still has to carry @value. */
static bool adapt_piece(struct ir_builder *b, struct piece *piece,
			struct ir_value *value)
{
	struct ir_shape shape = ir_shape_of(*value);
	bool named = piece->kind == PIECE_STRING ||
		     piece->kind == PIECE_STACK ||
		     piece->kind == PIECE_USER_SYMBOL;

	if (is_plain_string(piece) && !value->var) {
		*piece = (struct piece){ .kind = PIECE_TEXT,
					 .text = value->text,
					 .length = strlen(value->text),
					 .name = piece->name };
		return false;
	}
	if (named && shape.form == FORM_SYMBOL) {
		piece->kind = PIECE_USER_SYMBOL;
		piece->style = shape.style;
	} else if (named && shape.form == FORM_STACK &&
		   shape.style != STACK_HEX) {
		piece->kind = PIECE_STACK;
		piece->style = shape.style;
	} else if (piece->kind == PIECE_STACK) {
		*value = as_stack(b, *value, false);
	} else {
		*value = as_text(b, *value);
	}
	return true;
}

unsigned int ir_values_taken(const struct piece *piece)
{
	switch (piece->kind) {
	case PIECE_TEXT:
		return 0;
	case PIECE_HEADING:
	case PIECE_FLOW:
		return 3;
	case PIECE_BYTES:
		return 4;
	default:
		return 1;
	}
}

static void adapt_record(struct ir_builder *b, struct ir_insn *insn)
{
	struct arena *arena = b->unit->arena;
	struct format *format = arena_dup(arena, insn->format);
	struct piece *pieces = arena_copy(arena, format->pieces,
					  format->count * sizeof(*pieces));
	struct ir_value *from = insn->args.items, *to = from;

	for (struct piece *p = pieces; p < pieces + format->count; p++) {
		for (unsigned int left = piece_stars(p); left; left--)
			*to++ = *from++;
		for (unsigned int left = ir_values_taken(p); left; left--) {
			*to = *from++;
			to += adapt_piece(b, p, to);
		}
	}
	insn->args.count = to - insn->args.items;
	format->pieces = pieces;
	insn->format = format;
}

static void expand_differ(struct ir_builder *b, const struct ir_insn *insn)
{
	struct ir_value x = insn->args.items[0], y = insn->args.items[1];
	struct ir_shape left = ir_shape_of(x), right = ir_shape_of(y);
	struct ir_value to = value_of(insn->dst);

	if (left.form == FORM_STACK && ir_same_form(left, right)) {
		ir_put(b, to, SONDE_OP_XOR, 0,
		       IR_VALUES(ir_compute(b, IR_LONG, SONDE_OP_STACK_EQUAL, 0,
					    insn->args),
				 ir_number(1)));
	} else if (left.form == FORM_STACK && right.form == FORM_EMPTY) {
		ir_put(b, to, SONDE_OP_STACK_FRAME, 0,
		       IR_VALUES(x, ir_number(0)));
	} else {
		x = as_text(b, x);
		ir_put(b, to, SONDE_OP_STR_COMPARE, 0,
		       IR_VALUES(x, as_text(b, y)));
	}
}

/* The shape of the destination of argument @i of @insn. */
static struct ir_shape wanted_shape(const struct ir_insn *insn, size_t i)
{
	if (insn->op == SONDE_OP_MOVE)
		return insn->dst->shape;
	if (insn->op == SONDE_OP_CALL)
		return insn->callee->params.items[i]->shape;
	if (insn->global && i < insn->global->columns)
		return insn->global->keys[i].shape;
	if (insn->global)
		return insn->global->value.shape;
	return (struct ir_shape){ .form = FORM_TEXT };
}

static void adapt_arguments(struct ir_builder *b, struct ir_insn *insn)
{
	struct ir_value *args = insn->args.items;

	if (insn->op == SONDE_OP_EMIT) {
		if (!format_is_request(insn->format))
			adapt_record(b, insn);
		return;
	}
	for (size_t i = 0; i < insn->args.count; i++) {
		if (args[i].type.kind != IR_STRING)
			continue;
		if (ir_has_operand(insn, 'k'))
			args[i] = as_stack(b, args[i],
					   ir_uses(insn) &
						   SONDE_USES_USER_FRAMES);
		else
			args[i] = as_shape(b, args[i], wanted_shape(insn, i));
	}
}

static void adapt_insn(struct ir_builder *b, struct ir_insn *insn)
{
	struct ir_var *dst = insn->dst;
	struct ir_shape shape;

	adapt_arguments(b, insn);
	vec_push(b->unit->arena, &b->function->insns, insn);
	if (!dst || dst->kind != IR_STRING)
		return;
	shape = ir_natural_shape(insn);
	if (insn->op == IR_USER_SYMBOL)
		insn->op = SONDE_OP_USER_FRAME;
	if (insn->op == IR_KERNEL_LINES || insn->op == IR_USER_LINES)
		insn->op = SONDE_OP_MOVE;
	if (ir_same_form(shape, dst->shape) &&
	    shape.frames == dst->shape.frames)
		return;
	insn->dst = new_string(b, shape).var;
	ir_move(b, value_of(dst), as_shape(b, value_of(insn->dst), dst->shape));
}

void ir_expand_strings(struct ir_builder *b, struct ir_insn *insn)
{
	switch (insn->op) {
	case IR_INVALID:
		fail(b->unit->failure, insn->error->at, insn->error->hint, "%s",
		     insn->error->text);
	case IR_FORMAT:
		expand_format(b, insn);
		break;
	case IR_DIFFER:
		expand_differ(b, insn);
		break;
	case IR_KERNEL_SYMBOL:
		ir_move(b, value_of(insn->dst), ir_text(""));
		ir_put(b, value_of(insn->dst), SONDE_OP_KERNEL_SYMBOL, insn->n,
		       insn->args);
		break;
	default:
		adapt_insn(b, insn);
	}
}
