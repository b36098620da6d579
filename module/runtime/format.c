// SPDX-License-Identifier: GPL-2.0
/* One printf conversion at a time. The tool has parsed the format. */
#include "runtime/helpers.h"

#define CONVERSION(spec) ((u8)(spec))
#define WIDTH(spec) ((u16)((spec) >> 16))
#define PRECISION(spec) ((u16)((spec) >> 32))

static void fill(struct sonde_text *text, char with, s32 count)
{
	count = clamp_t(s32, count, 0, text->limit - text->len);
	memset(text->bytes + text->len, with, count);
	text->len += count;
}

static void add_padded(struct sonde_text *text, const void *bytes, u32 len,
		       u64 spec)
{
	s32 padding = WIDTH(spec) - (s32)len;

	if (!(spec & SONDE_FORMAT_LEFT))
		fill(text, ' ', padding);
	sonde_text_add(text, bytes, len);
	if (spec & SONDE_FORMAT_LEFT)
		fill(text, ' ', padding);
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

void sonde_text_add_int(struct sonde_text *text, u64 value, u64 spec)
{
	u8 conversion = CONVERSION(spec);
	u32 base = conversion == 'o' ? 8 : (conversion | 0x20) == 'x' ? 16 : 10;
	const char *prefix = prefix_for(value, spec);
	s32 len = 0, zeros, padding, prefix_len = strlen(prefix);
	char digits[22];

	if (*prefix == '-')
		value = -value;
	for (; value; value /= base) {
		u32 digit = value % base;

		digits[sizeof(digits) - ++len] =
			digit + (digit < 10	   ? '0' :
				 conversion == 'x' ? 'a' - 10 :
						     'A' - 10);
	}
	zeros = spec & SONDE_FORMAT_PRECISION ? PRECISION(spec) : 1;
	zeros = max(zeros - len, 0);
	padding = WIDTH(spec) - prefix_len - zeros - len;

	if ((spec & (SONDE_FORMAT_ZERO | SONDE_FORMAT_LEFT |
		     SONDE_FORMAT_PRECISION)) == SONDE_FORMAT_ZERO)
		zeros += max(padding, 0);
	else if (!(spec & SONDE_FORMAT_LEFT))
		fill(text, ' ', padding);
	sonde_text_add(text, prefix, prefix_len);
	fill(text, '0', zeros);
	sonde_text_add(text, digits + sizeof(digits) - len, len);
	if (spec & SONDE_FORMAT_LEFT)
		fill(text, ' ', padding);
}

int sonde_format_int(struct sonde_ctx *ctx, u64 *dst, u64 value, u64 spec)
{
	struct sonde_text text = sonde_text_open(ctx, dst);
	char c = value;

	switch (CONVERSION(spec)) {
	case 'c':
		/* A string cannot hold a NUL. */
		add_padded(&text, &c, c != '\0', spec);
		break;
	case 'd':
	case 'u':
	case 'o':
	case 'x':
	case 'X':
		sonde_text_add_int(&text, value, spec);
		break;
	default:
		/* Finding the string's end was work too. */
		return sonde_text_close(ctx, &text) ?:
			       sonde_fault(&ctx->caller, SONDE_FAULT_RANGE,
					   spec);
	}
	return sonde_text_close(ctx, &text);
}

int sonde_format_str(struct sonde_ctx *ctx, u64 *dst, const u64 *src, u64 spec)
{
	struct sonde_text text = sonde_text_open(ctx, dst);
	u32 len = sonde_str_len(src);

	ctx->caller.work -= len / 2;
	if (spec & SONDE_FORMAT_PRECISION)
		len = min_t(u32, len, PRECISION(spec));
	add_padded(&text, src, len, spec);
	return sonde_text_close(ctx, &text);
}
