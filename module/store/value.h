/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Strings and stacks, as they lie in frames, rows and records. Any context.
 *
 * A string is padded with NULs to a whole unit of two words, so it is copied,
 * hashed and compared a unit at a time, and its last unit is the one whose last
 * byte is NUL. The cost follows the string's length, not its slot's size.
 */
#ifndef SONDE_STORE_VALUE_H
#define SONDE_STORE_VALUE_H

#include <linux/kernel.h>
#include <linux/string.h>

#include "uapi/sonde.h"

#define SONDE_UNIT_WORDS 2

static inline u32 sonde_type_words(struct sonde_type type)
{
	switch (type.kind) {
	case SONDE_STRING:
		return round_up(type.size, SONDE_STRING_UNIT) / sizeof(u64);
	case SONDE_STACK:
		return 1 + type.size;
	default:
		return 1;
	}
}

static inline bool sonde_unit_is_last(const u64 *unit)
{
	return !((const u8 *)unit)[SONDE_STRING_UNIT - 1];
}

static inline u32 sonde_str_words(const u64 *str)
{
	u32 words = 0;

	while (!sonde_unit_is_last(str + words))
		words += SONDE_UNIT_WORDS;
	return words + SONDE_UNIT_WORDS;
}

static inline u32 sonde_str_len(const u64 *str)
{
	u32 len = (sonde_str_words(str) - SONDE_UNIT_WORDS) * sizeof(u64);

	while (((const char *)str)[len])
		len++;
	return len;
}

/* End a string after @len bytes. */
static inline void sonde_str_terminate(u64 *str, u32 len)
{
	u32 word = len / sizeof(u64);

	str[word] &= (1ull << len % sizeof(u64) * 8) - 1;
	if (!(word & 1))
		str[word + 1] = 0;
}

/*
 * These two cut the value to @size, read no further than that, and return the
 * words written. The result is valid even if the source changes meanwhile.
 */
static inline u32 sonde_str_copy(u64 *dst, u32 size, const u64 *src)
{
	u32 last = (size - 1) / SONDE_STRING_UNIT * SONDE_UNIT_WORDS;
	u32 i;

	for (i = 0;; i += SONDE_UNIT_WORDS) {
		dst[i] = READ_ONCE(src[i]);
		dst[i + 1] = READ_ONCE(src[i + 1]);
		if (i == last)
			sonde_str_terminate(dst, size - 1);
		if (sonde_unit_is_last(dst + i))
			return i + SONDE_UNIT_WORDS;
	}
}

static inline u32 sonde_stack_copy(u64 *dst, u32 size, const u64 *src)
{
	struct sonde_stack *stack = (struct sonde_stack *)dst;
	u32 i;

	dst[0] = READ_ONCE(src[0]);
	if (stack->depth > size) {
		stack->depth = size;
		stack->flags |= SONDE_STACK_CUT;
	}
	for (i = 1; i <= stack->depth; i++)
		dst[i] = READ_ONCE(src[i]);
	return i;
}

static inline u32 sonde_value_copy(u64 *dst, u32 kind, u32 size, const u64 *src)
{
	switch (kind) {
	case SONDE_STRING:
		return sonde_str_copy(dst, size, src);
	case SONDE_STACK:
		return sonde_stack_copy(dst, size, src);
	default:
		*dst = READ_ONCE(*src);
		return 1;
	}
}

static inline u32 sonde_stack_words(const u64 *stack)
{
	return 1 + ((const struct sonde_stack *)stack)->depth;
}

/* Make it 0, "" or a stack of no frames. */
static inline void sonde_value_clear(u64 *value, u32 kind)
{
	value[0] = 0;
	if (kind == SONDE_STRING)
		value[1] = 0;
}

static inline bool sonde_words_equal(const u64 *a, const u64 *b, u32 words)
{
	u32 i;

	for (i = 0; i < words; i++)
		if (a[i] != b[i])
			return false;
	return true;
}

/* As strcmp(), over at most @words. Says in @seen how many it read. */
static inline int sonde_str_compare(const u64 *a, const u64 *b, u32 words,
				    u32 *seen)
{
	u32 i;

	for (i = 0; i < words; i++) {
		u64 x = __builtin_bswap64(a[i]), y = __builtin_bswap64(b[i]);

		if (x != y || !(u8)x) {
			*seen = i + 1;
			return (x > y) - (x < y);
		}
	}
	*seen = words;
	return 0;
}

#endif
