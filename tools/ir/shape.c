// SPDX-License-Identifier: GPL-2.0
/*
 * How long each string can get, and which strings are really stacks.
 *
 * Shapes flow along every copy into a variable, parameter, key or value, until
 * none changes. Where two forms meet, the result is text.
 */
#include <string.h>
#include <sys/param.h>

#include "ir/passes.h"

#define EXECNAME_LENGTH 15
#define INTEGER_LENGTH 24 /* octal, with its prefix */
#define FRAME_LENGTH 19 /* "0x", 16 digits and a space */

/* What still grows after this many rounds feeds on itself, as in s = s . x. */
#define PATIENT_ROUNDS 24

struct inference {
	const struct program_limits *limits;
	unsigned int round;
	bool changed;
};

static struct ir_shape text_of(uint64_t length)
{
	return (struct ir_shape){ .form = FORM_TEXT,
				  .length = MIN(length, UINT32_MAX) };
}

struct ir_shape ir_shape_of(struct ir_value value)
{
	if (value.var)
		return value.var->shape;
	if (value.text && *value.text)
		return text_of(strlen(value.text));
	return (struct ir_shape){ .form = FORM_EMPTY };
}

bool ir_same_form(struct ir_shape a, struct ir_shape b)
{
	return a.form == b.form && a.user == b.user && a.style == b.style;
}

static void flow(struct inference *in, struct ir_shape *to,
		 struct ir_shape from)
{
	uint32_t longest = in->limits->maxstringlen - 1;
	struct ir_shape joined = *to;

	if (to->form == FORM_EMPTY)
		joined = from;
	else if (from.form != FORM_EMPTY && !ir_same_form(*to, from))
		joined = text_of(0);
	joined.length = MIN(MAX(to->length, from.length), longest);
	if (joined.length > to->length && to->length &&
	    in->round > PATIENT_ROUNDS)
		joined.length = longest;
	in->changed |= !ir_same_form(*to, joined) ||
		       to->length != joined.length;
	*to = joined;
}

static uint64_t piece_length(const struct piece *piece, struct ir_value value)
{
	uint64_t precision = (uint32_t)piece->precision, length;
	bool precise = piece->flags & SONDE_FORMAT_PRECISION;

	if (piece->kind == PIECE_STRING) {
		length = ir_shape_of(value).length;
		if (precise)
			length = MIN(length, precision);
	} else if (piece->conversion == 'c') {
		length = piece->flags & SONDE_FORMAT_ALT ? strlen("\\000") : 1;
	} else {
		length = MAX(INTEGER_LENGTH, precise ? precision + 2 : 0);
	}
	return MAX(length, (uint32_t)piece->width);
}

/* A star, taken as unsigned, is longer than any string. */
static uint64_t format_length(const struct ir_insn *insn)
{
	const struct ir_value *arg = insn->args.items;
	uint64_t length = 0;

	for (size_t i = 0; i < insn->format->count; i++) {
		const struct piece *piece = &insn->format->pieces[i];

		if (piece->kind == PIECE_TEXT) {
			length += piece->length;
			continue;
		}
		arg += piece->width == PIECE_STAR;
		arg += piece->precision == PIECE_STAR;
		length += piece_length(piece, *arg++);
	}
	return length;
}

static uint64_t table_length(const struct ir_table *table)
{
	uint64_t length = 0;

	vec_for_each(item, table)
		length = MAX(length, strlen(item->text));
	return length;
}

static uint64_t at_most(struct ir_value bound)
{
	return bound.var ? UINT32_MAX : (uint64_t)bound.number;
}

static struct ir_shape stack_of(const struct inference *in, bool user,
				unsigned int style)
{
	uint32_t hex_length = FRAME_LENGTH * in->limits->maxbacktrace;

	return (struct ir_shape){ FORM_STACK, user, style,
				  style == STACK_HEX ? hex_length :
						       UINT32_MAX };
}

static struct ir_shape result_shape(const struct inference *in,
				    const struct ir_insn *insn)
{
	const struct ir_value *args = insn->args.items;

	switch (insn->op) {
	case SONDE_OP_CALL:
		return insn->callee->result->shape;
	case SONDE_OP_ARRAY_GET:
		return insn->global->value.shape;
	case SONDE_OP_WALK_KEY:
		return insn->global->keys[insn->n].shape;
	case SONDE_OP_EXECNAME:
		return text_of(EXECNAME_LENGTH);
	case SONDE_OP_TEXT_AT:
		return text_of(table_length(insn->table));
	case SONDE_OP_STR_SLICE:
		return text_of(
			MIN(ir_shape_of(args[0]).length, at_most(args[2])));
	case SONDE_OP_READ_KERNEL_STR:
	case SONDE_OP_READ_USER_STR:
		return text_of(at_most(args[1]));
	case IR_FORMAT:
		return text_of(format_length(insn));
	case SONDE_OP_KERNEL_STACK:
	case SONDE_OP_USER_STACK:
		return stack_of(in, insn->op == SONDE_OP_USER_STACK, STACK_HEX);
	case IR_KERNEL_LINES:
	case IR_USER_LINES:
		return stack_of(in, insn->op == IR_USER_LINES, insn->n);
	case IR_USER_SYMBOL:
		return (struct ir_shape){ FORM_SYMBOL, true, insn->n,
					  UINT32_MAX };
	default:
		return text_of(UINT32_MAX);
	}
}

/* A frame cannot stand for "", so that needs real text. */
static void store(struct inference *in, struct ir_shape *to,
		  struct ir_value value)
{
	if (value.type.kind != IR_STRING)
		return;
	flow(in, to,
	     !value.var && to->form == FORM_SYMBOL ?
		     text_of(ir_shape_of(value).length) :
		     ir_shape_of(value));
}

static void flow_into_global(struct inference *in, const struct ir_insn *insn)
{
	struct ir_global *global = insn->global;

	for (unsigned int i = 0; i < global->columns; i++) {
		struct ir_shape *key = &global->keys[i].shape;

		store(in, key, insn->args.items[i]);
		/* Many frames share a name, and must share its row. */
		if (key->form == FORM_SYMBOL && key->style != SYMBOL_FULL)
			flow(in, key, text_of(0));
	}
	if (insn->op == SONDE_OP_ARRAY_SET)
		store(in, &global->value.shape,
		      insn->args.items[global->columns]);
}

static void infer(struct inference *in, const struct ir_insn *insn)
{
	if (strchr(ir_operands(insn->op), 'x'))
		flow_into_global(in, insn);
	if (insn->op == SONDE_OP_CALL)
		for (size_t i = 0; i < insn->args.count; i++)
			store(in, &insn->callee->params.items[i]->shape,
			      insn->args.items[i]);
	if (!insn->dst || insn->dst->kind != IR_STRING)
		return;
	if (insn->op == SONDE_OP_MOVE)
		store(in, &insn->dst->shape, insn->args.items[0]);
	else
		flow(in, &insn->dst->shape, result_shape(in, insn));
}

void ir_infer_shapes(struct ir_unit *unit)
{
	struct inference in = { .limits = &unit->limits };

	do {
		in.changed = false;
		in.round++;
		vec_for_each(function, &unit->functions)
			ir_for_each_insn(insn, *function)
				infer(&in, insn);
	} while (in.changed);
}

struct sonde_type ir_storage_type(const struct ir_unit *unit, enum ir_kind kind,
				  struct ir_shape shape)
{
	if (kind == IR_STAT)
		return (struct sonde_type){ SONDE_STAT, 0 };
	if (kind == IR_INT || shape.form == FORM_SYMBOL)
		return (struct sonde_type){ SONDE_INT, 0 };
	if (shape.form == FORM_STACK && !shape.user &&
	    unit->limits.kernel_frames)
		return (struct sonde_type){ SONDE_STACK,
					    unit->limits.kernel_frames };
	if (shape.form == FORM_STACK)
		return (struct sonde_type){ SONDE_STACK,
					    unit->limits.maxbacktrace };
	return (struct sonde_type){ SONDE_STRING, shape.length + 1 };
}
