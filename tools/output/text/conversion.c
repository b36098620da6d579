// SPDX-License-Identifier: GPL-2.0
/* printf's conversions of integers, and its padding of strings. */
#include "output/text/conversion.h"

#include "compiler/ir/format.h"
#include "uapi/program.h"

static void pad(struct text *text, size_t start, const struct conversion *how)
{
	size_t length = text->length - start, missing = how->width - length;

	if (length >= how->width)
		return;
	text_fill(text, ' ', missing);
	if (how->flags & SONDE_FORMAT_LEFT)
		return;
	memmove(text->data + start + missing, text->data + start, length);
	memset(text->data + start, ' ', missing);
}

void text_fit(struct text *text, size_t start, const struct conversion *how)
{
	if ((how->flags & SONDE_FORMAT_PRECISION) &&
	    text->length - start > how->precision)
		text->length = start + how->precision;
	pad(text, start, how);
}

static void add_character(struct text *text, unsigned char c, bool escape)
{
	char octal[] = { '\\', (char)('0' + (c >> 6)),
			 (char)('0' + (c >> 3 & 7)), (char)('0' + (c & 7)) };

	if (!escape || (c >= ' ' && c <= '~'))
		text_add(text, &c, 1);
	else if (c >= '\a' && c <= '\r')
		text_add(text, (char[]){ '\\', "abtnvfr"[c - '\a'] }, 2);
	else
		text_add(text, octal, sizeof(octal));
}

void text_escaped(struct text *text, const char *string, size_t length)
{
	for (const char *c = string; c < string + length; c++) {
		text_fill(text, '\\', *c == '"' || *c == '\\');
		add_character(text, *c, true);
	}
}

static void add_binary(struct text *text, uint64_t value, unsigned int size)
{
	if (size != 1 && size != 2 && size != 4)
		size = 8;
	for (char *byte = text_extend(text, size); size--; value >>= 8)
		*byte++ = (char)value;
}

/* Writes backwards from @end. Zero has no digits. */
static char *write_digits(char *end, char letter, uint64_t value)
{
	const char *digits = letter == 'X' ? "0123456789ABCDEF" :
					     "0123456789abcdef";
	unsigned int shift = letter == 'o' ? 3 : 4;

	if (letter == 'd' || letter == 'u')
		for (; value; value /= 10)
			*--end = digits[value % 10];
	for (; value; value >>= shift)
		*--end = digits[value & ((1u << shift) - 1)];
	return end;
}

static const char *prefix_of(const struct conversion *how, uint64_t value)
{
	if (how->letter == 'd' && (int64_t)value < 0)
		return "-";
	if (how->letter == 'd' && (how->flags & SONDE_FORMAT_PLUS))
		return "+";
	if (how->letter == 'd' && (how->flags & SONDE_FORMAT_SPACE))
		return " ";
	if (!value && (how->flags & PIECE_BARE_ZERO))
		return "";
	if (how->letter == 'x' && (how->flags & SONDE_FORMAT_ALT))
		return "0x";
	if (how->letter == 'X' && (how->flags & SONDE_FORMAT_ALT))
		return "0X";
	return "";
}

static void add_number(struct text *text, const struct conversion *how,
		       uint64_t value)
{
	const uint32_t padding = SONDE_FORMAT_ZERO | SONDE_FORMAT_LEFT |
				 SONDE_FORMAT_PRECISION;
	bool negative = how->letter == 'd' && (int64_t)value < 0;
	const char *prefix = prefix_of(how, value);
	char room[24], *end = room + sizeof(room);
	char *digits =
		write_digits(end, how->letter, negative ? -value : value);
	size_t count = end - digits, least = 1, signs = strlen(prefix);

	if (how->flags & SONDE_FORMAT_PRECISION)
		least = how->precision;
	else if ((how->flags & padding) == SONDE_FORMAT_ZERO &&
		 how->width > signs)
		least = how->width - signs;
	if (how->letter == 'o' && (how->flags & SONDE_FORMAT_ALT) &&
	    least <= count)
		least = count + 1;
	if (signs)
		text_add(text, prefix, signs);
	if (least > count)
		text_fill(text, '0', least - count);
	text_add(text, digits, count);
}

static uint64_t narrowed(const struct conversion *how, uint64_t value)
{
	if (how->letter == 'd')
		return value;
	if (how->flags & PIECE_8_BITS)
		return (uint8_t)value;
	if (how->flags & PIECE_16_BITS)
		return (uint16_t)value;
	return how->flags & PIECE_32_BITS ? (uint32_t)value : value;
}

void text_integer(struct text *text, const struct conversion *how,
		  uint64_t value)
{
	size_t start = text->length;

	if (how->letter == 'b') {
		add_binary(text, value, how->width);
		return;
	}
	if (how->letter == 'c')
		add_character(text, value, how->flags & SONDE_FORMAT_ALT);
	else
		add_number(text, how, narrowed(how, value));
	pad(text, start, how);
}

void text_hex(struct text *text, uint64_t value)
{
	add_number(text, &(struct conversion){ 'x', SONDE_FORMAT_ALT, 0, 0 },
		   value);
}
