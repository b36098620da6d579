// SPDX-License-Identifier: GPL-2.0
/* Splits a printf format into pieces, for both languages. */
#include "compiler/front/printf.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define POINTER_DIGITS 16

struct scanner {
	struct arena *arena;
	const struct printf_syntax *syntax;
	const char *start; /* of the conversion */
	const char *next;
	struct ir_error error; /* the first */
};

/* Quotes the conversion up to and including the character that is wrong. */
static void reject(struct scanner *s, const char *problem, const char *hint)
{
	int length = (int)(s->next - s->start) + !!isprint((uint8_t)*s->next);

	if (s->error.text)
		return;
	s->error.hint = hint;
	s->error.text =
		arena_printf(s->arena, "'%.*s' %s", length, s->start, problem);
}

static bool next_is(const struct scanner *s, const char *characters)
{
	return *s->next && strchr(characters, *s->next);
}

static void scan_aggregation_mark(struct scanner *s, struct piece *piece)
{
	for (; *s->next == '@' && s->syntax->aggregation_letters; s->next++)
		piece->kind = PIECE_TOTAL;
}

static void scan_flags(struct scanner *s, struct piece *piece)
{
	const uint32_t flags[UINT8_MAX + 1] = {
		['-'] = SONDE_FORMAT_LEFT,
		['0'] = SONDE_FORMAT_ZERO,
		['+'] = SONDE_FORMAT_PLUS,
		[' '] = SONDE_FORMAT_SPACE,
		['#'] = SONDE_FORMAT_ALT | s->syntax->alt_flags,
	};

	scan_aggregation_mark(s, piece);
	while (next_is(s, s->syntax->flags)) {
		piece->flags |= flags[(uint8_t)*s->next++];
		scan_aggregation_mark(s, piece);
	}
}

/* A width or a precision. */
static int scan_count(struct scanner *s)
{
	unsigned long count;

	if (next_is(s, s->syntax->pointer_width ? "*?" : "*"))
		return *s->next++ == '*' ? PIECE_STAR : POINTER_DIGITS;
	if (!isdigit((uint8_t)*s->next))
		return 0;
	count = strtoul(s->next, (char **)&s->next, 10);
	if (*s->next == '$')
		reject(s, "picks a value by its number, which is not supported",
		       "give the values in the order of their conversions");
	if (count > UINT16_MAX)
		reject(s, "is too wide", "the most is 65535");
	return (int)count;
}

static const char *list_conversions(struct scanner *s, const char *prefix,
				    const char *letters)
{
	struct buffer text = {};

	buffer_puts(s->arena, &text, "the conversions are");
	for (; *letters; letters++)
		buffer_printf(s->arena, &text, " %s%c", prefix, *letters);
	buffer_puts(s->arena, &text, ", and %% for a percent sign");
	return buffer_text(&text);
}

static void scan_letter(struct scanner *s, struct piece *piece)
{
	bool total = piece->kind == PIECE_TOTAL;
	const char *letters = total ? s->syntax->aggregation_letters :
				      s->syntax->letters;

	if (!*s->next)
		reject(s, "is an unfinished conversion",
		       "write %% for a percent sign");
	else if (next_is(s, "eEfgG"))
		reject(s,
		       "needs a floating-point number, and scripts have none",
		       "scale the value, and print it with %d");
	else if (!next_is(s, letters))
		reject(s, "is not a conversion",
		       list_conversions(s, total ? "%@" : "%", letters));
	else
		piece->conversion = *s->next++;
	if (piece->conversion == 'i')
		piece->conversion = 'd';
}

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
	scan_aggregation_mark(s, &piece);
	s->next += strspn(s->next, s->syntax->sizes);
	scan_letter(s, &piece);
	return piece;
}

static bool at_conversion(const struct scanner *s)
{
	return s->next[0] == '%' && s->next[1] != '%';
}

static struct piece scan_text(struct scanner *s)
{
	struct buffer text = {};

	while (*s->next && !at_conversion(s)) {
		buffer_putc(s->arena, &text, *s->next);
		s->next += *s->next == '%' ? 2 : 1;
	}
	return piece_text(buffer_text(&text));
}

struct ir_error printf_scan(struct arena *arena,
			    const struct printf_syntax *syntax,
			    const char *format, struct piece_list *pieces)
{
	struct scanner s = { .arena = arena, .syntax = syntax, .next = format };

	while (*s.next && !s.error.text)
		vec_push(arena, pieces,
			 at_conversion(&s) ? scan_conversion(&s) :
					     scan_text(&s));
	return s.error;
}
