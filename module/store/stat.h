/* SPDX-License-Identifier: GPL-2.0 */
/* Statistics and histograms. Any context; the caller excludes other writers. */
#ifndef SONDE_STORE_STAT_H
#define SONDE_STORE_STAT_H

#include <linux/bitops.h>
#include <linux/types.h>

#include "uapi/sonde.h"

/*
 * The shape of an array's statistics. Word 0 is the count; the other parts are
 * at these words, or absent if 0. All zeros is an empty statistic.
 */
struct sonde_stat {
	u8 sum, min, max, squares, histogram;
	u32 words;
	u32 buckets;
	s64 low;
	u64 step; /* 0 for a logarithmic histogram */
};

/* How many bits the magnitude takes, with the value's sign. */
static inline int sonde_signed_bits(s64 value)
{
	return unlikely(value < 0) ? -fls64(-(u64)value) : fls64(value);
}

void sonde_stat_init(struct sonde_stat *stat,
		     const struct sonde_array_desc *desc);
void sonde_stat_sample(const struct sonde_stat *stat, u64 *words, s64 value);
/* Add @from to @to, and empty @from. With one word, this suits a counter too. */
void sonde_stat_move(const struct sonde_stat *stat, u64 *to, u64 *from);
/* Whether statistics that keep SONDE_STAT_* @stats can give @field. */
bool sonde_stat_has(u32 stats, u32 field);
/* 0 if the statistic is empty. */
s64 sonde_stat_field(const struct sonde_stat *stat, const u64 *words,
		     enum sonde_stat_field field);

/* What sonde_stat_field() costs. */
static inline long sonde_field_work(enum sonde_stat_field field)
{
	return field == SONDE_FIELD_VARIANCE ? 3000 : 30;
}

#endif
