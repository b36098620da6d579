// SPDX-License-Identifier: GPL-2.0
/* Prints one piece of a format. */
#include "output/text/pieces.h"

#include <sys/param.h>

#include "base/printable.h"
#include "output/text/stack.h"

enum piece_value_kind piece_holds(const struct piece *piece)
{
	switch (piece->kind) {
	case PIECE_INT:
	case PIECE_USER_SYMBOL:
	case PIECE_KERNEL_SYMBOL:
	case PIECE_DATE:
		return HOLDS_WORD;
	case PIECE_STRING:
	case PIECE_ESCAPED:
		return HOLDS_STRING;
	case PIECE_STACK:
		return HOLDS_STACK;
	default:
		return HOLDS_OTHER;
	}
}

void piece_skip(const struct piece *piece, struct row *values)
{
	if (piece_holds(piece) == HOLDS_STRING)
		row_string(values);
	else if (piece_holds(piece) == HOLDS_STACK)
		row_stack(values);
	else
		row_number(values);
}

/* A script can compute any width, but no string is longer than this. */
static unsigned int bounded(uint64_t count)
{
	return MIN(count, SONDE_MAX_STRING);
}

static struct conversion take_conversion(const struct piece *piece,
					 struct row *values)
{
	struct conversion how = { piece->conversion, piece->flags, piece->width,
				  piece->precision };
	int64_t star;

	if (piece->width == PIECE_STAR) {
		star = (int64_t)row_number(values);
		how.width =
			bounded(star < 0 ? -(uint64_t)star : (uint64_t)star);
		how.flags |= star < 0 ? SONDE_FORMAT_LEFT : 0;
	}
	if (piece->precision == PIECE_STAR) {
		star = (int64_t)row_number(values);
		how.precision = bounded(star);
		if (star < 0)
			how.flags &= ~SONDE_FORMAT_PRECISION;
	}
	return how;
}

static void print_text(struct text *text, struct resolver *resolver,
		       const struct piece *piece, struct row *values)
{
	struct frame frame;
	const char *string;
	size_t length;

	if (piece_holds(piece) == HOLDS_STRING) {
		string = row_counted_string(values, &length);
		if (piece->kind == PIECE_ESCAPED)
			text_escaped(text, string, length);
		else if (piece->flags & PIECE_SANITIZE)
			text_printable(text, string, length, "\n\t");
		else
			text_add(text, string, length);
	} else if (piece->kind == PIECE_STACK) {
		stack_print(text, resolver, row_stack(values), piece->style);
	} else if (piece->kind == PIECE_DATE) {
		date_print(text, row_number(values), piece->conversion);
	} else if (piece->kind == PIECE_USER_SYMBOL) {
		frame = resolve_user_frame(resolver, row_number(values), false);
		symbol_print(text, &frame, piece->style);
	} else {
		frame = resolve_kernel_address(resolver, row_number(values),
					       false);
		symbol_print(text, &frame, piece->style);
	}
}

static void convert(struct text *text, struct resolver *resolver,
		    const struct piece *piece, struct row *values)
{
	struct conversion how = take_conversion(piece, values);
	size_t start = text->length;

	if (piece->kind == PIECE_INT) {
		text_integer(text, &how, row_number(values));
	} else if (piece->kind == PIECE_STACK &&
		   piece->style == STACK_QUALIFIED) {
		stack_print_qualified(text, resolver, row_stack(values),
				      how.width);
	} else {
		print_text(text, resolver, piece, values);
		text_fit(text, start, &how);
	}
	/* The record was too short, so what was printed came from zeros. */
	if (values->overrun)
		text->length = start;
}

void piece_unformatted(struct text *text, struct resolver *resolver,
		       const struct piece *piece, struct row *values)
{
	struct piece bare = { .kind = piece->kind,
			      .conversion = piece->conversion,
			      .style = piece->style };

	if (piece->kind == PIECE_ESCAPED)
		bare.kind = PIECE_STRING;
	convert(text, resolver, &bare, values);
}

static bool print_histogram(struct text *text, const struct piece *piece,
			    struct row *values)
{
	const __u64 *counts = (const void *)values->next;

	for (uint32_t i = 0; i < piece->buckets; i++)
		row_number(values);
	if (!values->overrun)
		histogram_print(text, piece, counts);
	return !values->overrun;
}

bool piece_print(struct text *text, struct printer *p,
		 const struct piece *piece, struct row *values)
{
	switch (piece->kind) {
	case PIECE_TEXT:
		text_add(text, piece->text, piece->length);
		return true;
	case PIECE_LOG_HISTOGRAM:
	case PIECE_LINEAR_HISTOGRAM:
		return print_histogram(text, piece, values);
	case PIECE_HEADING:
		return heading_print(text, p, values);
	case PIECE_FLOW:
		return flow_print(text, p, values);
	case PIECE_BYTES:
		return dump_print(text, values);
	case PIECE_TOTAL:
		return false;
	default:
		convert(text, &p->resolver, piece, values);
		return !values->overrun;
	}
}
