// SPDX-License-Identifier: GPL-2.0
/* One printf conversion at a time. The tool has parsed the format. */
#include "runtime/helpers.h"

#define CONVERSION(spec) ((u8)(spec))
#define WIDTH(spec) ((u16)((spec) >> 16))
#define PRECISION(spec) ((u16)((spec) >> 32))

static void pad(struct sonde_field *field, s32 padding, u64 spec)
{
	field->before = spec & SONDE_FORMAT_LEFT ? 0 : padding;
	field->after = spec & SONDE_FORMAT_LEFT ? padding : 0;
}

static void lay_out_bytes(struct sonde_field *field, const void *bytes, s32 len,
			  u64 spec)
{
	field->prefix = "";
	field->zeros = 0;
	field->bytes = bytes;
	field->len = len;
	pad(field, WIDTH(spec) - len, spec);
}

static const char *prefix_for(u64 value, u64 spec)
{
	switch (CONVERSION(spec)) {
	case 'd':
		if ((s64)value < 0)
			return "-";
		if (spec & SONDE_FORMAT_PLUS)
			return "+";
		return spec & SONDE_FORMAT_SPACE ? " " : "";
	case 'o':
		return spec & SONDE_FORMAT_ALT ? "0" : "";
	case 'x':
		return spec & SONDE_FORMAT_ALT ? "0x" : "";
	case 'X':
		return spec & SONDE_FORMAT_ALT ? "0X" : "";
	default:
		return "";
	}
}

static void lay_out_number(struct sonde_field *field, u64 value, u64 spec)
{
	u8 conversion = CONVERSION(spec);
	u32 base = conversion == 'o' ? 8 : (conversion | 0x20) == 'x' ? 16 : 10;
	char *end = field->digits + sizeof(field->digits), *at = end;
	s32 zeros, padding;

	field->prefix = prefix_for(value, spec);
	if (*field->prefix == '-')
		value = -value;
	for (; value; value /= base) {
		u32 digit = value % base;

		*--at = digit + (digit < 10	   ? '0' :
				 conversion == 'x' ? 'a' - 10 :
						     'A' - 10);
	}
	field->bytes = at;
	field->len = end - at;
	zeros = spec & SONDE_FORMAT_PRECISION ? PRECISION(spec) : 1;
	field->zeros = max(zeros - field->len, 0);
	padding = WIDTH(spec) - (s32)strlen(field->prefix) - field->zeros -
		  field->len;

	if ((spec & (SONDE_FORMAT_ZERO | SONDE_FORMAT_LEFT |
		     SONDE_FORMAT_PRECISION)) == SONDE_FORMAT_ZERO) {
		field->zeros += max(padding, 0);
		padding = 0;
	}
	pad(field, padding, spec);
}

bool sonde_field_of_int(struct sonde_field *field, u64 value, u64 spec)
{
	switch (CONVERSION(spec)) {
	case 'c':
		field->digits[0] = value;
		/* A string cannot hold a NUL. */
		lay_out_bytes(field, field->digits, !!field->digits[0], spec);
		return true;
	case 'd':
	case 'u':
	case 'o':
	case 'x':
	case 'X':
		lay_out_number(field, value, spec);
		return true;
	default:
		return false;
	}
}

void sonde_field_of_str(struct sonde_ctx *ctx, struct sonde_field *field,
			const u64 *str, u64 spec)
{
	u32 len = sonde_str_len(str);

	ctx->caller.work -= len / 2;
	if (spec & SONDE_FORMAT_PRECISION)
		len = min_t(u32, len, PRECISION(spec));
	lay_out_bytes(field, str, len, spec);
}

static void fill(struct sonde_text *text, char with, s32 count)
{
	if (count <= 0)
		return;
	count = sonde_text_fit(text, count);
	memset(text->bytes + text->len, with, count);
	text->len += count;
}

static void add_field(struct sonde_text *text, const struct sonde_field *field)
{
	fill(text, ' ', field->before);
	if (*field->prefix)
		sonde_text_add(text, field->prefix, strlen(field->prefix));
	fill(text, '0', field->zeros);
	sonde_text_add(text, field->bytes, field->len);
	fill(text, ' ', field->after);
}

void sonde_text_add_int(struct sonde_text *text, u64 value, u64 spec)
{
	struct sonde_field field;

	lay_out_number(&field, value, spec);
	add_field(text, &field);
}

int sonde_format_int(struct sonde_ctx *ctx, u64 *dst, u64 value, u64 spec)
{
	struct sonde_text text = sonde_text_open(ctx, dst);
	struct sonde_field field;

	/* Finding the string's end was work too. */
	if (!sonde_field_of_int(&field, value, spec))
		return sonde_text_close(ctx, &text) ?:
			       sonde_fault(&ctx->caller, SONDE_FAULT_RANGE,
					   spec);
	add_field(&text, &field);
	return sonde_text_close(ctx, &text);
}

int sonde_format_str(struct sonde_ctx *ctx, u64 *dst, const u64 *src, u64 spec)
{
	struct sonde_text text = sonde_text_open(ctx, dst);
	struct sonde_field field;

	sonde_field_of_str(ctx, &field, src, spec);
	add_field(&text, &field);
	return sonde_text_close(ctx, &text);
}
