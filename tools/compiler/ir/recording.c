// SPDX-License-Identifier: GPL-2.0
/*
 * Sends output into an ftrace recording. The module then formats what is
 * printed, so that it enters the trace at the time of the hit. A line with
 * anything that only the tool can format stays a record. Each piece is passed
 * on separately, so the limit on strings does not cut a line.
 */
#include "compiler/ir/passes.h"

/* Of "name+0x1/0x20 [module]": KSYM_NAME_LEN, and room for the rest. */
#define SYMBOL_LENGTH 640

static const struct piece any_string = { .kind = PIECE_STRING };
/* For a line that the recording does not take. */
static const struct format unrecorded = { .pieces = &any_string, .count = 1 };

static void trace(struct ir_builder *b, struct ir_value value,
		  struct ir_value spec)
{
	unsigned int op = value.type.kind == IR_INT ? SONDE_OP_TRACE_INT :
						      SONDE_OP_TRACE_STR;

	ir_add(b, op, IR_VALUES(value, spec))->format = &unrecorded;
}

static void trace_text(struct ir_builder *b, const char *text)
{
	if (*text)
		trace(b, ir_text(text), ir_number(0));
}

static struct ir_value symbol(struct ir_builder *b, struct ir_value address,
			      enum sonde_symbol_style style)
{
	struct ir_value text = ir_new_text(b, SYMBOL_LENGTH);

	ir_move(b, text, ir_text(""));
	ir_put(b, text, SONDE_OP_KERNEL_SYMBOL, style, IR_VALUES(address));
	return text;
}

/* Appends @text as far as @mark, or all of it if it has none. */
static void append_before(struct ir_builder *b, struct ir_value to,
			  struct ir_value text, const char *mark)
{
	struct ir_value at = ir_compute(b, IR_LONG, SONDE_OP_STR_FIND, 0,
					IR_VALUES(text, ir_text(mark)));
	struct ir_value precision = ir_binary(
		b, IR_SHL, ir_binary(b, IR_AND, at, ir_number(0xffff)),
		ir_number(32));

	ir_put(b, to, SONDE_OP_FORMAT_STR, 0,
	       IR_VALUES(text, ir_binary(b, IR_OR, precision,
					 ir_number(SONDE_FORMAT_PRECISION))));
}

/* An address in one of the SYMBOL_QUALIFIED styles: module`name+0x1. */
static struct ir_value qualified_symbol(struct ir_builder *b,
					struct ir_value address,
					enum symbol_style style)
{
	struct ir_value module = symbol(b, address, SONDE_SYMBOL_MODULE);
	struct ir_value text = ir_new_text(b, SYMBOL_LENGTH);
	struct ir_value location = ir_new_text(b, SYMBOL_LENGTH);
	struct ir_label *named = ir_new_label(b), *no_module = ir_new_label(b);
	struct ir_label *done = ir_new_label(b);

	ir_move(b, text, module);
	ir_branch(b, IR_EQ,
		  ir_compute(b, IR_LONG, SONDE_OP_STR_LENGTH, 0,
			     IR_VALUES(module)),
		  ir_number(0), no_module);
	ir_branch(b, IR_NE,
		  ir_compute(b, IR_LONG, SONDE_OP_STR_COMPARE, 0,
			     IR_VALUES(module, ir_text("kernel"))),
		  ir_number(0), named);
	ir_move(b, text, ir_text("vmlinux"));
	ir_place(b, named);
	if (style == SYMBOL_QUALIFIED_MODULE)
		ir_jump(b, done);
	ir_append(b, text, ir_text("`"));
	ir_place(b, no_module);
	ir_move(b, location, ir_text(""));
	append_before(b, location, symbol(b, address, SONDE_SYMBOL_FULL), "/");
	/* No other offset starts with a zero. */
	append_before(b, text, location,
		      style == SYMBOL_QUALIFIED ? "+" : "+0x0");
	ir_place(b, done);
	return text;
}

static void trace_frame(struct ir_builder *b, const struct piece *piece,
			struct ir_value frame)
{
	struct ir_value text = ir_new_text(b, SYMBOL_LENGTH);

	ir_move(b, text, ir_text(""));
	switch (piece->style) {
	case STACK_FULL:
		trace_text(b, " ");
		trace(b, frame,
		      ir_number(SONDE_FORMAT('x', SONDE_FORMAT_ALT, 0, 0)));
		trace_text(b, " : ");
		text = symbol(b, frame, SONDE_SYMBOL_FULL);
		break;
	case STACK_QUALIFIED:
		trace(b, ir_text(""),
		      ir_number(SONDE_FORMAT(0, 0, piece->width, 0)));
		text = qualified_symbol(b, frame, SYMBOL_QUALIFIED_OFFSET);
		break;
	case STACK_SYMBOLS:
		ir_append_symbol(b, text, frame);
		break;
	default:
		append_before(b, text, symbol(b, frame, SONDE_SYMBOL_FULL),
			      "/");
	}
	trace(b, text, ir_number(0));
}

static void trace_stack(struct ir_builder *b, const struct piece *piece,
			struct ir_value stack)
{
	struct ir_label *again = ir_new_label(b), *first = ir_new_label(b);
	struct ir_label *done = ir_new_label(b);
	struct ir_value i = ir_new_copy(b, ir_number(0)), frame;
	bool between = piece->style == STACK_SYMBOLS;

	ir_enter_loop(
		b, NULL,
		ir_storage_type(b->unit, IR_STRING, ir_shape_of(stack)).size);
	ir_place(b, again);
	frame = ir_compute(b, IR_LONG, SONDE_OP_STACK_FRAME, 0,
			   IR_VALUES(stack, i));
	ir_branch(b, IR_EQ, frame, ir_number(0), done);
	ir_branch(b, IR_EQ, i, ir_number(0), first);
	trace_text(b, between ? "\n" : "");
	ir_place(b, first);
	trace_frame(b, piece, frame);
	trace_text(b, between ? "" : "\n");
	ir_update(b, IR_ADD, i, ir_number(1));
	ir_leave_loop(b, again, done);
}

/* The module's conversions have no narrow types, and prefix a zero too. */
static void trace_integer(struct ir_builder *b, const struct piece *piece,
			  struct ir_value value, struct ir_value given)
{
	unsigned int bits = piece->flags & PIECE_8_BITS	 ? 8 :
			    piece->flags & PIECE_16_BITS ? 16 :
			    piece->flags & PIECE_32_BITS ? 32 :
							   0;
	struct ir_value spec = given;
	struct ir_label *prefixed;

	value.type = IR_ULONG;
	if (bits && piece->conversion != 'd')
		value = ir_binary(b, IR_AND, value,
				  ir_number((int64_t)((1ULL << bits) - 1)));
	if (piece->flags & SONDE_FORMAT_ALT &&
	    (piece->flags & PIECE_BARE_ZERO || piece->conversion == 'o')) {
		prefixed = ir_new_label(b);
		spec = ir_new_copy(b, given);
		ir_branch(b, IR_NE, value, ir_number(0), prefixed);
		ir_update(b, IR_AND, spec, ir_number(~SONDE_FORMAT_ALT));
		ir_place(b, prefixed);
	}
	trace(b, value, spec);
}

static void trace_piece(struct ir_builder *b, const struct piece *piece,
			const struct ir_value **arg)
{
	struct piece plain = *piece;
	struct ir_value spec, value;

	if (piece->kind == PIECE_TEXT) {
		trace_text(b, arena_strndup(b->unit->arena, piece->text,
					    piece->length));
		return;
	}
	plain.flags &= ~PIECE_TOOL_FLAGS;
	spec = ir_conversion(b, &plain, arg);
	value = *(*arg)++;
	if (piece->kind == PIECE_STACK)
		trace_stack(b, piece, value);
	else if (piece->kind == PIECE_KERNEL_SYMBOL)
		trace(b, qualified_symbol(b, value, piece->style), spec);
	else if (piece->kind == PIECE_STRING)
		trace(b, value, spec);
	else if (piece->conversion == 'c' && piece->flags & SONDE_FORMAT_ALT)
		trace(b, ir_escaped(b, value), spec);
	else
		trace_integer(b, piece, value, spec);
}

static bool module_can_format(const struct piece *piece,
			      const struct ir_value *args)
{
	switch (piece->kind) {
	case PIECE_TEXT:
	case PIECE_STRING: /* a recording's readers escape control codes */
		return true;
	case PIECE_INT:
		return piece->conversion != 'b';
	case PIECE_KERNEL_SYMBOL:
		return symbol_is_qualified(piece->style);
	case PIECE_STACK:
		return piece->style != STACK_HEX &&
		       !(piece->flags & SONDE_FORMAT_PRECISION) &&
		       (piece->style == STACK_QUALIFIED ? piece->width >= 0 :
							  !piece->width) &&
		       !ir_shape_of(*args).user;
	default:
		return false;
	}
}

static bool ends_line(const struct piece *piece)
{
	if (piece->kind == PIECE_STACK)
		return piece->style != STACK_HEX &&
		       piece->style != STACK_SYMBOLS;
	return piece->kind == PIECE_TEXT && piece->length &&
	       piece->text[piece->length - 1] == '\n';
}

/* Takes the first line off @rest, whose values start at *@args. */
static void route_line(struct ir_builder *b, struct format *rest,
		       struct ir_value **args)
{
	struct ir_values values = { *args, 0 };
	const struct ir_value *arg = *args;
	struct format line = { .pieces = rest->pieces };
	const struct piece *piece;
	bool traced = true;

	do {
		piece = &line.pieces[line.count++];
		traced &= module_can_format(piece, *args + values.count);
		values.count += piece_stars(piece) + ir_values_taken(piece);
	} while (line.count < rest->count && !ends_line(piece));
	rest->pieces += line.count;
	rest->count -= line.count;
	*args += values.count;

	if (!traced)
		ir_add(b, SONDE_OP_EMIT, values)->format =
			arena_dup(b->unit->arena, &line);
	for (size_t i = 0; traced && i < line.count; i++)
		trace_piece(b, &line.pieces[i], &arg);
}

static void route(struct ir_builder *b, struct ir_insn *insn)
{
	struct ir_value *args = insn->args.items;

	if (insn->op == SONDE_OP_TRACE_OFF && !b->unit->recording)
		fail(b->unit->failure, insn->at,
		     "run the script with 'sonde trace record --script FILE', or 'sonde trace start --script FILE'",
		     "tracing_off() freezes a recording, and this script does not run with one");
	/* A failure to freeze must reach the user, so it has no rescue. */
	if (insn->op == SONDE_OP_TRACE_OFF)
		insn->rescue = NULL;
	if (!b->unit->recording || insn->op != SONDE_OP_EMIT ||
	    insn->format->destination != FORMAT_OUTPUT) {
		vec_push(b->unit->arena, &b->function->insns, insn);
		return;
	}
	for (struct format rest = *insn->format; rest.count;)
		route_line(b, &rest, &args);
}

void ir_route_output(struct ir_unit *unit, struct ir_function *function)
{
	bool needed = unit->recording;

	ir_for_each_insn(insn, function)
		needed |= insn->op == SONDE_OP_TRACE_OFF;
	if (needed)
		ir_rewrite(unit, function, route);
}
