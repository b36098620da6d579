// SPDX-License-Identifier: GPL-2.0
/* The formats of printf(), printa() and system(), and the layouts without one. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lang/d/lower/action.h"

#define ADDRESS_DIGITS 16

struct scanner {
	struct compiler *c;
	const struct expr *format;
	const char *start; /* of the conversion */
	const char *next;
};

static _Noreturn void refuse(struct scanner *s, const char *hint,
			     const char *why)
{
	d_fail(s->c, s->format->at, hint, "'%.*s' %s",
	       (int)(s->next - s->start) + !!*s->next, s->start, why);
}

static int scan_count(struct scanner *s)
{
	unsigned long count;
	char *end;

	if (*s->next == '*' || *s->next == '?')
		return *s->next++ == '*' ? PIECE_STAR : ADDRESS_DIGITS;
	if (!isdigit((unsigned char)*s->next))
		return 0;
	count = strtoul(s->next, &end, 10);
	s->next = end;
	if (*end == '$')
		refuse(s, "give the values in the order of their conversions",
		       "picks a value by its number, which D cannot do");
	if (count >= SONDE_MAX_STRING)
		refuse(s, "the most is 65535", "is too wide");
	return (int)count;
}

static void scan_flags(struct scanner *s, struct piece *piece)
{
	/* The C locale has no grouping for the last one to ask for. */
	static const char signs[] = "-0+ #'";
	static const uint32_t flags[] = { SONDE_FORMAT_LEFT,
					  SONDE_FORMAT_ZERO,
					  SONDE_FORMAT_PLUS,
					  SONDE_FORMAT_SPACE,
					  SONDE_FORMAT_ALT | PIECE_BARE_ZERO,
					  0 };

	for (; *s->next && strchr("-0+ #'@", *s->next); s->next++) {
		if (*s->next == '@')
			piece->kind = PIECE_TOTAL;
		else
			piece->flags |= flags[strchr(signs, *s->next) - signs];
	}
}

/* "%" FLAGS [ WIDTH ] [ "." PRECISION ] [ "@" ] [ SIZE ] LETTER */
static struct piece scan_conversion(struct scanner *s)
{
	struct piece piece = { .kind = PIECE_INT };

	s->start = s->next++;
	scan_flags(s, &piece);
	piece.width = scan_count(s);
	if (*s->next == '.') {
		s->next++;
		piece.flags |= SONDE_FORMAT_PRECISION;
		piece.precision = scan_count(s);
	}
	if (*s->next == '@') {
		piece.kind = PIECE_TOTAL;
		s->next++;
	}
	/* A value's own type says how large it is. */
	s->next += strspn(s->next, "hlLjzt");
	if (!*s->next)
		refuse(s, "write %% for a percent sign", "has no end");
	if (strchr("eEfgG", *s->next))
		refuse(s, "scale the value, and print it with %d",
		       "needs a floating-point number, and D has none");
	if (!strchr(piece.kind == PIECE_TOTAL ? "diouxX" : "aAcdikopsSTuxXY",
		    *s->next))
		refuse(s,
		       piece.kind == PIECE_TOTAL ?
			       "an aggregation's value takes %@d, %@u, %@o or %@x" :
			       "the conversions are %a %A %c %d %i %k %o %p %s %S %T %u %x %X %Y",
		       "is not a conversion");
	piece.conversion = *s->next++;
	if (piece.conversion == 'i')
		piece.conversion = 'd';
	return piece;
}

struct piece_list d_parse_format(struct compiler *c, const struct expr *format)
{
	struct scanner s = { .c = c, .format = format, .next = format->text };
	struct piece_list list = {};

	if (format->kind != EXPR_STRING)
		d_fail(c, format->at,
		       d_string_hint(c, format) ?: "print a string with \"%s\"",
		       "a format is a string in double quotes");
	while (*s.next) {
		size_t length = strcspn(s.next, "%");
		bool percent = !length && s.next[1] == '%';

		if (!length && !percent) {
			vec_push(c->arena, &list, scan_conversion(&s));
			continue;
		}
		vec_push(c->arena, &list,
			 d_text_piece(arena_strndup(c->arena, s.next,
						    length + percent)));
		s.next += percent ? 2 : length;
	}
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
	vec_push(c->arena, before, d_text_piece("\n"));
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

void d_usual_pieces(struct compiler *c, const struct ctype *type, bool key,
		    struct piece_list *list)
{
	static const int widths[] = { [1] = 3, [2] = 5, [4] = 8, [8] = 16 };
	bool bare = !key && c->options[D_QUIET];
	struct piece piece = { .kind = PIECE_INT, .conversion = 'd' };

	if (type->kind == CTYPE_STACK) {
		piece = fit_stack(c, piece, list);
	} else if (d_is_scalar(type)) {
		vec_push(c->arena, list, d_text_piece(bare ? "" : " "));
		piece.width = bare ? 0 : widths[type->size];
		if (type->kind == CTYPE_INT)
			piece = fit_integer(piece, type);
	} else {
		bare &= type->kind == CTYPE_STRING;
		vec_push(c->arena, list, d_text_piece(bare ? "" : "  "));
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

struct ir_value d_recorded(struct compiler *c, struct value value)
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
	return d_recorded(c, d_decay(c, value));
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
	if (piece.conversion == 'k' &&
	    (piece.width == PIECE_STAR || piece.precision == PIECE_STAR))
		d_fail(c, p->call->list.items[0]->at,
		       "write the indent as in %8k", "%%k cannot take a '*'");
	while (count < (size_t)(piece.width == PIECE_STAR) +
			       (piece.precision == PIECE_STAR))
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

	d_head(c);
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
