// SPDX-License-Identifier: GPL-2.0
/* Adds samples to statistics, merges them, and computes their results. */
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "store/stat.h"

typedef unsigned __int128 wide;

static u8 reserve(struct sonde_stat *stat, bool wanted, u32 words)
{
	if (!wanted)
		return 0;
	stat->words += words;
	return stat->words - words;
}

void sonde_stat_init(struct sonde_stat *stat,
		     const struct sonde_array_desc *desc)
{
	stat->words = 1;
	stat->sum = reserve(stat, desc->stats & SONDE_STAT_SUM, 1);
	stat->min = reserve(stat, desc->stats & SONDE_STAT_MIN, 1);
	stat->max = reserve(stat, desc->stats & SONDE_STAT_MAX, 1);
	stat->squares = reserve(stat, desc->stats & SONDE_STAT_SQUARES, 2);
	stat->histogram = reserve(stat, desc->buckets, desc->buckets);
	stat->buckets = desc->buckets;
	stat->low = desc->low;
	stat->step = desc->step;
}

static wide load_wide(const u64 *words)
{
	return (wide)words[1] << 64 | words[0];
}

static void add_wide(u64 *words, wide value)
{
	value += load_wide(words);
	words[0] = value;
	words[1] = value >> 64;
}

static u64 magnitude(s64 value)
{
	return value < 0 ? -(u64)value : value;
}

static __always_inline u32 bucket(const struct sonde_stat *stat, s64 value)
{
	u64 steps;

	if (!stat->step)
		return SONDE_LOG_BUCKETS / 2 + sonde_signed_bits(value);
	if (value < stat->low)
		return 0;
	steps = ((u64)value - (u64)stat->low) / stat->step;
	return 1 + min_t(u64, steps, stat->buckets - 2);
}

static __always_inline void widen(const struct sonde_stat *stat, u64 *words,
				  s64 min, s64 max)
{
	if (stat->min && (!words[0] || min < (s64)words[stat->min]))
		words[stat->min] = min;
	if (stat->max && (!words[0] || max > (s64)words[stat->max]))
		words[stat->max] = max;
}

/*
 * Not inline, since its 128-bit arithmetic would give every sample a stack
 * frame.
 */
static noinline void add_square(u64 *words, s64 value)
{
	add_wide(words, (wide)magnitude(value) * magnitude(value));
}

void sonde_stat_sample(const struct sonde_stat *stat, u64 *words, s64 value)
{
	if (stat->min || stat->max)
		widen(stat, words, value, value);
	words[0]++;
	if (stat->sum)
		words[stat->sum] += value;
	if (stat->histogram)
		words[stat->histogram + bucket(stat, value)]++;
	if (stat->squares)
		add_square(words + stat->squares, value);
}

void sonde_stat_move(const struct sonde_stat *stat, u64 *to, u64 *from)
{
	u32 words = stat->words, first = words - stat->buckets, i;

	widen(stat, to, from[stat->min], from[stat->max]);
	to[0] += from[0];
	if (stat->sum)
		to[stat->sum] += from[stat->sum];
	if (stat->squares)
		add_wide(to + stat->squares, load_wide(from + stat->squares));
	/* One pass over the buckets, which are nearly all of the work. */
	for (i = first; i < words; i++) {
		to[i] += from[i];
		from[i] = 0;
	}
	for (i = 0; i < first; i++)
		from[i] = 0;
}

bool sonde_stat_has(u32 stats, u32 field)
{
	static const u32 needs[] = {
		[SONDE_FIELD_SUM] = SONDE_STAT_SUM,
		[SONDE_FIELD_MIN] = SONDE_STAT_MIN,
		[SONDE_FIELD_MAX] = SONDE_STAT_MAX,
		[SONDE_FIELD_AVG] = SONDE_STAT_SUM,
		[SONDE_FIELD_VARIANCE] = SONDE_STAT_SUM | SONDE_STAT_SQUARES,
	};

	return field < ARRAY_SIZE(needs) && !(needs[field] & ~stats);
}

/* The kernel has no 128-bit division. */
static wide divide(wide value, u64 divisor, bool round_up)
{
	wide rest = 0;
	int i;

	for (i = 0; i < 128; i++) {
		rest = rest << 1 | value >> 127;
		value <<= 1;
		if (rest >= divisor) {
			rest -= divisor;
			value |= 1;
		}
	}
	return value + (round_up && rest);
}

static s64 variance(const struct sonde_stat *stat, const u64 *words, u64 count)
{
	u64 sum = magnitude(words[stat->sum]);
	wide spread = load_wide(words + stat->squares);

	if (count < 2)
		return 0;
	spread -= divide((wide)sum * sum, count, true);
	return divide(spread, count - 1, false);
}

s64 sonde_stat_field(const struct sonde_stat *stat, const u64 *words,
		     enum sonde_stat_field field)
{
	/* Read once: a shared array's row can be emptied under a walk. */
	s64 count = READ_ONCE(words[0]);

	if (count <= 0)
		return 0;
	switch (field) {
	case SONDE_FIELD_SUM:
		return words[stat->sum];
	case SONDE_FIELD_MIN:
		return words[stat->min];
	case SONDE_FIELD_MAX:
		return words[stat->max];
	case SONDE_FIELD_AVG:
		return (s64)words[stat->sum] / count;
	case SONDE_FIELD_VARIANCE:
		return variance(stat, words, count);
	default:
		return count;
	}
}
