// SPDX-License-Identifier: GPL-2.0
/*
 * The fast path for printing records.
 *
 * A stream is mostly "%d" and "%s", each with a little text after it. A step
 * prints one such pair with whole-word copies, which may write past its end,
 * into room that is reserved once for the record. Any other piece is a step
 * that calls pieces.c.
 */
#include "output/text/pieces.h"

#define TAIL_BYTES 16
#define NUMBER_BYTES 24

enum step_kind {
	STEP_STRING,
	STEP_DECIMAL,
	STEP_TAIL_ONLY,
	STEP_PIECE,
};

struct step {
	enum step_kind kind;
	size_t tail_length;
	char tail[TAIL_BYTES];
	const struct piece *piece;
};

struct fast_format {
	size_t room; /* the most that a record's text can exceed the record's size */
	struct step *end;
	struct step all[];
};

static enum step_kind kind_for(const struct piece *piece)
{
	if (piece->kind == PIECE_TEXT && piece->length <= TAIL_BYTES)
		return STEP_TAIL_ONLY;
	if (piece->flags || piece->width || piece->precision)
		return STEP_PIECE;
	if (piece->kind == PIECE_INT && piece->conversion == 'd')
		return STEP_DECIMAL;
	return piece->kind == PIECE_STRING ? STEP_STRING : STEP_PIECE;
}

const struct fast_format *fast_format_compile(struct arena *arena,
					      const struct format *format)
{
	struct fast_format *fast_format =
		arena_alloc(arena, sizeof(*fast_format) +
					   format->count * sizeof(struct step));
	struct step *step = NULL;

	fast_format->end = fast_format->all;
	for (size_t i = 0; i < format->count; i++) {
		const struct piece *piece = &format->pieces[i];
		enum step_kind kind = kind_for(piece);

		if (kind != STEP_TAIL_ONLY || !step || step->tail_length) {
			step = fast_format->end++;
			*step = (struct step){ .kind = kind, .piece = piece };
			fast_format->room += NUMBER_BYTES + TAIL_BYTES;
		}
		if (kind == STEP_TAIL_ONLY && piece->length) {
			step->tail_length = piece->length;
			memcpy(step->tail, piece->text, piece->length);
		}
	}
	return fast_format;
}

static char *put_decimal(char *out, int64_t value)
{
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	char *end;

	if (value < 0)
		*out++ = '-';
	end = out + 1;
	/* The largest has 19 digits, so this stops before it overflows. */
	for (uint64_t next = 10; rest >= next; next *= 10)
		end++;
	for (char *digit = end; digit > out + 1; rest /= 10)
		*--digit = (char)('0' + rest % 10);
	*out = (char)('0' + rest);
	return end;
}

/* Copies 8 bytes. Returns 0, or bits whose lowest marks the first NUL. */
static uint64_t put_word(char *out, const char *from)
{
	const uint64_t ones = UINT64_MAX / UINT8_MAX;
	uint64_t word;

	memcpy(&word, from, sizeof(word));
	memcpy(out, &word, sizeof(word));
	return (word - ones) & ~word & ones << 7;
}

/* Moves @from past the string. NULL if it does not end before @end. */
static char *put_string(char *out, const char **from, const char *end)
{
	while (end - *from >= SONDE_STRING_UNIT) {
		uint64_t nuls = put_word(out, *from);

		*from += SONDE_STRING_UNIT;
		if (!nuls) {
			out += sizeof(nuls);
			nuls = put_word(out, *from - sizeof(nuls));
		}
		if (nuls)
			return out + (unsigned int)__builtin_ctzll(nuls) / 8;
		out += sizeof(nuls);
	}
	return NULL;
}

/* Returns the rest of the values, or NULL if they do not fit the piece. */
static __attribute__((noinline)) const char *
print_piece(struct printer *p, const struct piece *piece, const char *values,
	    const char *end)
{
	struct row row = { .next = values, .left = end - values };

	return piece_print(&p->pending, p, piece, &row) ? row.next : NULL;
}

bool fast_format_print(struct printer *p, const struct fast_format *fast_format,
		       const char *values, size_t size)
{
	const char *end = values + size;
	char *out = text_room(&p->pending, size + fast_format->room);

	for (const struct step *step = fast_format->all;
	     step < fast_format->end; step++) {
		int64_t number;

		if (step->kind == STEP_STRING) {
			out = put_string(out, &values, end);
			if (!out)
				return false;
		} else if (step->kind == STEP_DECIMAL) {
			if (end - values < (ptrdiff_t)sizeof(number))
				return false;
			memcpy(&number, values, sizeof(number));
			values += sizeof(number);
			out = put_decimal(out, number);
		} else if (step->kind == STEP_PIECE) {
			p->pending.length = out - p->pending.data;
			values = print_piece(p, step->piece, values, end);
			if (!values)
				return false;
			out = text_room(&p->pending,
					end - values + fast_format->room);
		}
		memcpy(out, step->tail, TAIL_BYTES);
		out += step->tail_length;
	}
	p->pending.length = out - p->pending.data;
	return true;
}
