// SPDX-License-Identifier: GPL-2.0
/* The formats of printf(), printa() and system(), and the layouts without one. */
#include <string.h>

#include "compiler/front/printf.h"
#include "lang/d/lower/action.h"

static const struct printf_syntax syntax = {
	.flags = "-0+ #'",
	.sizes = "hlLjzt",
	.letters = "aAcdikopsSTuxXY",
	.aggregation_letters = "diouxX",
	.alt_flags = PIECE_BARE_ZERO,
	.pointer_width = true,
};

struct piece_list d_parse_format(struct compiler *c, const struct expr *format)
{
	struct piece_list list = {};
	struct ir_error error;

	if (format->kind != EXPR_STRING)
		d_fail(c, format->at,
		       d_string_hint(c, format) ?: "print a string with \"%s\"",
		       "a format is a string in double quotes");
	error = printf_scan(c->arena, &syntax, format->text, &list);
	if (error.text)
		d_fail(c, format->at, error.hint, "%s", error.text);
	return list;
}

static struct piece fit_integer(struct piece piece, const struct ctype *type)
{
	if (piece.conversion == 'p')
		piece.conversion = 'x';
	if (piece.conversion == 'd' && !type->is_signed)
		piece.conversion = 'u';
	else if (strchr("ouxX", piece.conversion) && type->is_signed)
		piece.flags |= type->size == 4 ? PIECE_32_BITS :
			       type->size == 2 ? PIECE_16_BITS :
			       type->size == 1 ? PIECE_8_BITS :
						 0;
	if (piece.conversion == 'c')
		piece.flags &= ~SONDE_FORMAT_ALT;
	return piece;
}

static struct piece fit_symbol(struct piece piece, const struct ctype *type)
{
	bool named = type->kind == CTYPE_SYMBOL;

	piece.kind = (named ? type->user : piece.conversion == 'A') ?
			     PIECE_USER_SYMBOL :
			     PIECE_KERNEL_SYMBOL;
	piece.style = named ? type->style : SYMBOL_QUALIFIED_OFFSET;
	return piece;
}

static struct piece fit_stack(struct compiler *c, struct piece piece,
			      struct piece_list *before)
{
	vec_push(c->arena, before, piece_text("\n"));
	return (struct piece){
		.kind = PIECE_STACK,
		.style = STACK_QUALIFIED,
		.width = piece.width ?: (int)c->options[D_STACKINDENT]
	};
}

static const char *conversion_for(const struct ctype *type)
{
	if (type->kind == CTYPE_SYMBOL)
		return type->user ? "print it with %A" : "print it with %a";
	if (type->kind == CTYPE_STACK)
		return "print it with %k";
	if (d_is_text(type))
		return "print it with %s";
	if (type->kind == CTYPE_POINTER)
		return "print it with %p";
	return type->kind == CTYPE_INT ? "print it with %d" :
					 "print its members, or use print()";
}

struct piece d_fit_piece(struct compiler *c, struct piece piece,
			 const struct ctype *type, const struct expr *from,
			 struct piece_list *before)
{
	char letter = piece.conversion;

	if (strchr("sS", letter) && d_is_text(type)) {
		piece.kind = letter == 's' ? PIECE_STRING : PIECE_ESCAPED;
		return piece;
	}
	if (letter == 'k' && type->kind == CTYPE_STACK)
		return fit_stack(c, piece, before);
	if (strchr("aA", letter) &&
	    (d_is_scalar(type) || type->kind == CTYPE_SYMBOL))
		return fit_symbol(piece, type);
	if (strchr("YT", letter) && type->kind == CTYPE_INT) {
		piece.kind = PIECE_DATE;
		return piece;
	}
	if (letter == 'p' ? d_is_scalar(type) || type->target :
			    strchr("cdouxX", letter) && type->kind == CTYPE_INT)
		return fit_integer(piece, type);
	d_fail(c, from->at,
	       (letter == 's' ? d_string_hint(c, from) : NULL) ?:
		       conversion_for(type),
	       "%%%c cannot print a value of type %s", letter, type->name);
}

void d_default_pieces(struct compiler *c, const struct ctype *type, bool key,
		      struct piece_list *list)
{
	static const int widths[] = { [1] = 3, [2] = 5, [4] = 8, [8] = 16 };
	bool bare = !key && c->options[D_QUIET];
	struct piece piece = { .kind = PIECE_INT, .conversion = 'd' };

	if (type->kind == CTYPE_STACK) {
		piece = fit_stack(c, piece, list);
	} else if (d_is_scalar(type)) {
		vec_push(c->arena, list, piece_text(bare ? "" : " "));
		piece.width = bare ? 0 : widths[type->size];
		if (type->kind == CTYPE_INT)
			piece = fit_integer(piece, type);
	} else {
		bare &= type->kind == CTYPE_STRING;
		vec_push(c->arena, list, piece_text(bare ? "" : "  "));
		piece = (struct piece){ .kind = PIECE_STRING,
					.conversion = 's',
					.flags = SONDE_FORMAT_LEFT |
						 PIECE_SANITIZE };
		if (!bare)
			piece.width = key || type->kind == CTYPE_SYMBOL ? 50 :
									  33;
		if (type->kind == CTYPE_SYMBOL)
			piece = fit_symbol(piece, type);
	}
	vec_push(c->arena, list, piece);
}

const char *d_value_name(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_NAME:
	case EXPR_SYMBOL:
	case EXPR_CALL:
	case EXPR_MEMBER:
		return e->text;
	case EXPR_INDEX:
	case EXPR_CAST:
		return d_value_name(e->left);
	case EXPR_UNARY:
		return strcmp(e->op, "stringof") ? NULL : d_value_name(e->left);
	default:
		return NULL;
	}
}

struct ir_value d_record_value(struct compiler *c, struct value value)
{
	if (value.type->kind != CTYPE_STACK)
		return value.ir;
	return ir_compute(d_builder(c), IR_TEXT,
			  value.type->user ? IR_USER_LINES : IR_KERNEL_LINES,
			  STACK_QUALIFIED, IR_VALUES(value.ir));
}

struct printing {
	const struct expr *call;
	size_t next; /* argument */
	struct output *command; /* NULL if it is printed */
};

static const struct expr *next_argument(struct compiler *c, struct printing *p,
					const struct piece *piece)
{
	if (p->next == p->call->list.count)
		d_fail(c, p->call->at, "add it, or write %% for a percent sign",
		       "there is no value for %%%c", piece->conversion);
	return p->call->list.items[p->next++];
}

static void put(struct compiler *c, struct printing *p, struct piece piece,
		struct ir_values values)
{
	if (!p->command)
		d_print(c, piece, values);
	else if (p->command->values.count + values.count <= SONDE_MAX_VALUES)
		d_append(c, p->command, piece, values);
	else
		d_fail(c, p->call->at, NULL, "system() takes %d values at most",
		       SONDE_MAX_VALUES);
}

static struct ir_value operand(struct compiler *c, const struct piece *piece,
			       struct value value)
{
	if (piece->kind == PIECE_STRING || piece->kind == PIECE_ESCAPED)
		return d_to_string(c, value).ir;
	if (piece->kind == PIECE_USER_SYMBOL && d_is_scalar(value.type))
		return ir_compute(d_builder(c), IR_ULONG, SONDE_OP_USER_FRAME,
				  0, IR_VALUES(value.ir));
	return d_record_value(c, d_decay(c, value));
}

static void convert(struct compiler *c, struct printing *p, struct piece piece)
{
	struct ir_value values[3];
	struct piece_list before = {};
	const struct expr *from;
	struct value value;
	size_t count = 0;

	if (piece.kind == PIECE_TOTAL)
		d_fail(c, p->call->list.items[0]->at, "use printa()",
		       "%%@ is for the value of an aggregation");
	if (piece.conversion == 'k' && piece_stars(&piece))
		d_fail(c, p->call->list.items[0]->at,
		       "write the indent as in %8k", "%%k cannot take a '*'");
	while (count < piece_stars(&piece))
		values[count++] = d_integer(c, next_argument(c, p, &piece),
					    "the value for a '*'")
					  .ir;
	from = next_argument(c, p, &piece);
	value = d_value(c, from);
	piece = d_fit_piece(c, piece, value.type, from, &before);
	piece.name = d_value_name(from);
	values[count++] = operand(c, &piece, value);
	vec_for_each(text, &before)
		put(c, p, *text, IR_NO_VALUES);
	put(c, p, piece, (struct ir_values){ values, count });
}

void d_printf(struct compiler *c, const struct expr *call,
	      enum format_destination destination)
{
	struct piece_list pieces = d_parse_format(c, call->list.items[0]);
	struct printing p = { .call = call, .next = 1 };

	d_add_heading(c);
	if (destination != FORMAT_OUTPUT)
		p.command = d_queue_record(c, destination);
	vec_for_each(piece, &pieces) {
		if (piece->kind == PIECE_TEXT)
			put(c, &p, *piece, IR_NO_VALUES);
		else
			convert(c, &p, *piece);
	}
	if (p.next < call->list.count)
		d_fail(c, call->list.items[p.next]->at,
		       "add a conversion for it, or leave it out",
		       "the format does not use this value");
}
