// SPDX-License-Identifier: GPL-2.0
/*
 * Infers the shape of each string: how long it can get, and whether it is
 * really a stack or a symbol.
 *
 * Shapes flow along every copy into a variable, parameter, key or value, until
 * none changes. Where two forms meet, the result is text.
 */
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "compiler/ir/passes.h"

#define INTEGER_LENGTH 24 /* octal, with its prefix */
#define FRAME_LENGTH 19 /* "0x", 16 digits and a space */

/*
 * A string that still grows after this many rounds is appended to in a loop, so
 * it gets the greatest length at once.
 */
#define WIDEN_AFTER_ROUNDS 24

/* An instruction that must be looked at again when some shape changes. */
struct watcher {
	const struct ir_insn *insn;
	struct watcher *next;
};

struct inference {
	struct ir_unit *unit;
	const struct program_limits *limits;
	unsigned int round;
	VEC(const struct ir_shape *) changed;
	struct map watchers; /* by the shape's address */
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

bool ir_is_text(struct ir_shape shape)
{
	return shape.form == FORM_EMPTY || shape.form == FORM_TEXT;
}

bool ir_same_form(struct ir_shape a, struct ir_shape b)
{
	return a.form == b.form && a.user == b.user && a.style == b.style;
}

/* A stack records whether it is a user stack, so one variable can hold both. */
static bool same_line_style(struct ir_shape a, struct ir_shape b)
{
	return a.form == FORM_STACK && b.form == FORM_STACK &&
	       a.style == b.style && a.style != STACK_HEX;
}

static uint32_t frames_of(const struct program_limits *limits,
			  struct ir_shape stack)
{
	if (stack.frames)
		return stack.frames;
	if (!stack.user && limits->kernel_frames)
		return limits->kernel_frames;
	return limits->maxbacktrace;
}

static void join_shape(struct inference *in, struct ir_shape *to,
		       struct ir_shape from)
{
	uint32_t longest = in->limits->maxstringlen - 1;
	struct ir_shape joined = *to;

	if (to->form == FORM_EMPTY)
		joined = from;
	else if (same_line_style(*to, from))
		joined.user |= from.user;
	else if (from.form != FORM_EMPTY && !ir_same_form(*to, from))
		joined = text_of(0);
	if (joined.form == FORM_STACK && from.form == FORM_STACK &&
	    joined.frames != from.frames)
		joined.frames = MAX(frames_of(in->limits, *to),
				    frames_of(in->limits, from));
	joined.length = MIN(MAX(to->length, from.length), longest);
	if (joined.length > to->length && to->length &&
	    in->round > WIDEN_AFTER_ROUNDS)
		joined.length = longest;
	if (!ir_same_form(*to, joined) || to->length != joined.length ||
	    to->frames != joined.frames)
		vec_push(in->unit->arena, &in->changed, to);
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

/* PIECE_STAR, taken as unsigned, is longer than any string. */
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
		arg += piece_stars(piece);
		length += piece_length(piece, *arg++);
	}
	return length;
}

static uint64_t table_length(struct ir_table *table)
{
	if (!table->longest)
		vec_for_each(item, table)
			table->longest =
				MAX(table->longest, strlen(item->text));
	return table->longest;
}

static uint64_t last_operand(const struct ir_insn *insn)
{
	struct ir_value bound = insn->args.items[insn->args.count - 1];

	return bound.var ? UINT32_MAX : (uint64_t)bound.number;
}

/* Of a SONDE_RESULT_FRAMES: a new stack, one in a style, or a symbol. */
static struct ir_shape frames_shape(const struct ir_insn *insn, uint32_t length)
{
	bool user = ir_uses(insn) & SONDE_USES_USER_FRAMES;

	if (!insn->args.count)
		return (struct ir_shape){ FORM_STACK, user, STACK_HEX, length,
					  insn->n };
	if (!ir_has_operand(insn, 'k'))
		return (struct ir_shape){ FORM_SYMBOL, user, insn->n, length,
					  0 };
	return (struct ir_shape){ FORM_STACK, user, insn->n, length,
				  ir_shape_of(insn->args.items[0]).frames };
}

struct ir_shape ir_natural_shape(const struct ir_insn *insn)
{
	switch (ir_result_bound(insn)) {
	case SONDE_RESULT_CALLEE:
		return insn->callee->result->shape;
	case SONDE_RESULT_STORED:
		return insn->global->value.shape;
	case SONDE_RESULT_KEY:
		return insn->global->keys[insn->n].shape;
	case SONDE_RESULT_FRAMES:
		return frames_shape(insn, insn->dst->shape.length);
	default:
		return insn->dst->shape;
	}
}

static struct ir_shape result_shape(const struct inference *in,
				    const struct ir_insn *insn)
{
	struct ir_shape shape;

	switch (ir_result_bound(insn)) {
	case SONDE_RESULT_CALLEE:
	case SONDE_RESULT_STORED:
	case SONDE_RESULT_KEY:
		return ir_natural_shape(insn);
	case SONDE_RESULT_COMM:
		return text_of(SONDE_COMM_LENGTH);
	case SONDE_RESULT_TABLE:
		return text_of(table_length(insn->table));
	case SONDE_RESULT_SLICE:
		return text_of(MIN(ir_shape_of(insn->args.items[0]).length,
				   last_operand(insn)));
	case SONDE_RESULT_PREFIX:
		return text_of(last_operand(insn));
	case SONDE_RESULT_FRAMES:
		shape = frames_shape(insn, UINT32_MAX);
		if (shape.form == FORM_STACK && shape.style == STACK_HEX)
			shape.length =
				FRAME_LENGTH *
				(shape.frames ?: in->limits->maxbacktrace);
		return shape;
	default:
		return text_of(insn->op == IR_FORMAT ? format_length(insn) :
						       UINT32_MAX);
	}
}

/* A symbol is stored as a frame, which cannot represent a constant. */
static void store(struct inference *in, struct ir_shape *to,
		  struct ir_value value)
{
	if (value.type.kind != IR_STRING)
		return;
	join_shape(in, to,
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
			join_shape(in, key, text_of(0));
	}
	if (ir_has_operand(insn, 'v'))
		store(in, &global->value.shape,
		      insn->args.items[global->columns]);
}

static void infer(struct inference *in, const struct ir_insn *insn)
{
	if (ir_has_operand(insn, 'x'))
		flow_into_global(in, insn);
	if (insn->op == SONDE_OP_CALL)
		for (size_t i = 0; i < insn->args.count; i++)
			store(in, &insn->callee->params.items[i]->shape,
			      insn->args.items[i]);
	if (!insn->dst || insn->dst->kind != IR_STRING)
		return;
	if (ir_result_bound(insn) == SONDE_RESULT_COPY)
		store(in, &insn->dst->shape, insn->args.items[0]);
	else
		join_shape(in, &insn->dst->shape, result_shape(in, insn));
}

static void **watchers_of(struct inference *in, const struct ir_shape *shape)
{
	return map_slot(in->unit->arena, &in->watchers, &shape, sizeof(shape));
}

static void watch(struct inference *in, const struct ir_insn *insn,
		  enum ir_kind kind, const struct ir_shape *shape)
{
	void **first;

	if (kind != IR_STRING)
		return;
	first = watchers_of(in, shape);
	*first = arena_copy(in->unit->arena, &(struct watcher){ insn, *first },
			    sizeof(struct watcher));
}

static void watch_var(struct inference *in, const struct ir_insn *insn,
		      const struct ir_var *var)
{
	if (var)
		watch(in, insn, var->kind, &var->shape);
}

static void watch_operands(struct inference *in, const struct ir_insn *insn)
{
	const struct ir_global *global = insn->global;

	watch_var(in, insn, insn->dst);
	vec_for_each(arg, &insn->args)
		watch_var(in, insn, arg->var);
	if (insn->op == SONDE_OP_CALL) {
		watch_var(in, insn, insn->callee->result);
		vec_for_each(param, &insn->callee->params)
			watch_var(in, insn, *param);
	}
	if (!global)
		return;
	watch(in, insn, global->value.kind, &global->value.shape);
	for (unsigned int i = 0; i < global->columns; i++)
		watch(in, insn, global->keys[i].kind, &global->keys[i].shape);
}

static void visit_all(struct inference *in,
		      void (*visit)(struct inference *in,
				    const struct ir_insn *insn))
{
	vec_for_each(function, &in->unit->functions)
		ir_for_each_insn(insn, *function)
			visit(in, insn);
}

/* A worklist, since copies against the code's order would take a round each. */
static void follow_changes(struct inference *in)
{
	visit_all(in, watch_operands);
	while (in->changed.count) {
		const struct watcher *watcher = *watchers_of(
			in, in->changed.items[--in->changed.count]);

		for (; watcher; watcher = watcher->next)
			infer(in, watcher->insn);
	}
}

void ir_infer_shapes(struct ir_unit *unit)
{
	struct inference in = { .unit = unit, .limits = &unit->limits };

	do {
		in.changed.count = 0;
		in.round++;
		visit_all(&in, infer);
	} while (in.changed.count && in.round <= WIDEN_AFTER_ROUNDS);
	if (in.changed.count)
		follow_changes(&in);
}

struct sonde_type ir_storage_type(const struct ir_unit *unit, enum ir_kind kind,
				  struct ir_shape shape)
{
	if (kind == IR_STAT)
		return (struct sonde_type){ SONDE_STAT, 0 };
	if (kind == IR_INT || shape.form == FORM_SYMBOL)
		return (struct sonde_type){ SONDE_INT, 0 };
	if (shape.form == FORM_STACK)
		return (struct sonde_type){ SONDE_STACK,
					    frames_of(&unit->limits, shape) };
	return (struct sonde_type){ SONDE_STRING, shape.length + 1 };
}

uint64_t ir_value_bytes(const struct ir_unit *unit, enum ir_kind kind,
			struct ir_shape shape)
{
	struct sonde_type type = ir_storage_type(unit, kind, shape);

	if (type.kind == SONDE_STRING)
		return roundup((uint64_t)type.size, SONDE_STRING_UNIT);
	if (type.kind == SONDE_STACK)
		return sizeof(struct sonde_stack) + type.size * sizeof(__u64);
	return sizeof(__u64);
}
