// SPDX-License-Identifier: GPL-2.0
/* The string instructions: copy, append, compare, slice, search and parse. */
#include <linux/bitops.h>
#include <linux/nospec.h>

#include "runtime/helpers.h"

void sonde_count_cut(struct sonde_ctx *ctx, bool full)
{
	if (full && ctx->cuts)
		return;
	ctx->cuts++;
	ctx->caller.needs_cleanup = true;
	sonde_count(ctx, SONDE_COUNT_STRING_CUT, 1);
}

int sonde_string_copy(struct sonde_ctx *ctx, u64 *dst, const u64 *src)
{
	u32 words = sonde_str_copy(dst, ctx->caller.dst_size, src);

	return sonde_spend(&ctx->caller, SONDE_WORD_WORK * words);
}

static u32 measure(struct sonde_ctx *ctx, const u64 *str)
{
	u32 len = sonde_str_len(str);

	ctx->caller.work -= len / 2;
	return len;
}

int sonde_string_append(struct sonde_ctx *ctx, u64 *dst, const u64 *src)
{
	struct sonde_text text = sonde_text_open(ctx, dst);

	sonde_text_add(&text, src, measure(ctx, src));
	return sonde_text_close(ctx, &text);
}

int sonde_string_length(struct sonde_ctx *ctx, u64 *result, const u64 *str)
{
	*result = measure(ctx, str);
	return sonde_spend(&ctx->caller, 0);
}

int sonde_string_compare(struct sonde_ctx *ctx, s64 *result, const u64 *a,
			 const u64 *b)
{
	u32 seen;

	*result = sonde_str_compare(a, b, U32_MAX, &seen);
	return sonde_spend(&ctx->caller, 2 * SONDE_WORD_WORK * seen);
}

int sonde_string_slice(struct sonde_ctx *ctx, u64 *dst, const u64 *src,
		       s64 start, s64 len)
{
	struct sonde_text text = sonde_text_new(ctx, dst);
	s64 size = measure(ctx, src);

	if (start >= 0 && start < size && len > 0)
		sonde_text_add(&text,
			       (char *)src + array_index_nospec(start, size),
			       min(len, size - start));
	return sonde_text_close(ctx, &text);
}

int sonde_string_find(struct sonde_ctx *ctx, s64 *result, const u64 *str,
		      const u64 *part)
{
	const char *in = (const char *)str, *what = (const char *)part;
	u32 at, same;
	int err = 0;

	*result = -1;
	for (at = 0; !err; at++) {
		for (same = 0; what[same] && what[same] == in[at + same];)
			same++;
		err = sonde_spend(&ctx->caller, SONDE_BYTE_WORK * (same + 2));
		if (!what[same])
			*result = at;
		if (!what[same] || !in[at + same])
			break;
	}
	return err;
}

int sonde_string_at(struct sonde_ctx *ctx, u64 *result, const u64 *str,
		    u64 index)
{
	u64 len = measure(ctx, str);

	*result = index < len ? ((u8 *)str)[array_index_nospec(index, len)] : 0;
	return sonde_spend(&ctx->caller, 0);
}

static u32 digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'z' ? c - 'a' + 10 : 36;
}

u64 sonde_parse_int(const char **at, u32 base)
{
	const char *p = *at;
	bool negative;
	u64 value = 0;

	while (*p == ' ' || (*p >= '\t' && *p <= '\r'))
		p++;
	negative = *p == '-';
	if (*p == '-' || *p == '+')
		p++;
	if ((!base || base == 16) && p[0] == '0' && (p[1] | 0x20) == 'x' &&
	    digit_value(p[2]) < 16) {
		base = 16;
		p += 2;
	} else if (!base) {
		base = *p == '0' ? 8 : 10;
	}
	while (digit_value(*p) < base) {
		value = value * base + digit_value(*p);
		*at = ++p;
	}
	return negative ? -value : value;
}

int sonde_string_to_int(struct sonde_ctx *ctx, u64 *result, const u64 *str,
			u64 base)
{
	const char *at = (const char *)str;

	if (base == 1 || base > 36)
		return sonde_fault(&ctx->caller, SONDE_FAULT_RANGE, base);
	*result = sonde_parse_int(&at, base);
	return sonde_spend(&ctx->caller,
			   2 * SONDE_BYTE_WORK * sonde_str_len(str));
}

int sonde_string_token(struct sonde_ctx *ctx, u64 *dst, const u64 *str,
		       const u64 *delimiters)
{
	struct sonde_text text = sonde_text_new(ctx, dst);
	unsigned long set[BITS_TO_LONGS(256)] = {};
	const u8 *bytes = (u8 *)ctx->tokens, *p;
	u32 at, start;

	for (p = (const u8 *)delimiters; *p; p++)
		__set_bit(*p, set);
	if (*(const char *)str) {
		sonde_str_copy(ctx->tokens, ctx->run->limits.maxstringlen, str);
		ctx->token_at = 0;
		ctx->token_end = measure(ctx, ctx->tokens);
		ctx->caller.needs_cleanup = true;
	}
	at = ctx->token_at;
	while (at < ctx->token_end && test_bit(bytes[at], set))
		at++;
	start = at;
	while (at < ctx->token_end && !test_bit(bytes[at], set))
		at++;
	sonde_text_add(&text, bytes + start, at - start);
	ctx->caller.work -= SONDE_BYTE_WORK *
			    (at - ctx->token_at + (p - (const u8 *)delimiters));
	ctx->token_at = min(at + 1, ctx->token_end);
	return sonde_text_close(ctx, &text);
}

int sonde_string_cut(struct sonde_ctx *ctx, const u64 *str)
{
	sonde_count_cut(ctx,
			measure(ctx, str) + 1 == ctx->run->limits.maxstringlen);
	return sonde_spend(&ctx->caller, 0);
}

int sonde_text_at(struct sonde_ctx *ctx, u64 *dst, const u64 *const *texts,
		  u64 count, u64 index)
{
	u32 room = ctx->caller.dst_size, words;
	const u64 *text;

	if (index >= count) {
		sonde_value_clear(dst, SONDE_STRING);
		return 0;
	}
	text = texts[array_index_nospec(index, count)];
	words = sonde_str_copy(dst, room, text);
	if (unlikely(words * sizeof(u64) >= room && ((char *)text)[room - 1]))
		sonde_count_cut(ctx, false);
	return sonde_spend(&ctx->caller, SONDE_WORD_WORK * words);
}
