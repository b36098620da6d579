// SPDX-License-Identifier: GPL-2.0
/* Reads, adds and evaluates statistics. */
#include "output/aggregate/statistic.h"

#include <string.h>

typedef unsigned __int128 u128;

int64_t *statistic_bucket(struct arena *arena, struct statistic *stat,
			  uint32_t number)
{
	size_t count = stat->buckets.count, low = 0, high = count;
	struct bucket *bucket;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (stat->buckets.items[middle].number < number)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < count && stat->buckets.items[low].number == number)
		return &stat->buckets.items[low].count;
	vec_add(arena, &stat->buckets);
	bucket = &stat->buckets.items[low];
	memmove(bucket + 1, bucket, (count - low) * sizeof(*bucket));
	*bucket = (struct bucket){ .number = number };
	return &bucket->count;
}

const __u64 *statistic_read(struct statistic *stat,
			    const struct sonde_array_desc *desc,
			    struct row *row)
{
	const __u64 *counts;

	stat->count = row_number(row);
	if (desc->stats & SONDE_STAT_SUM)
		stat->sum = row_number(row);
	if (desc->stats & SONDE_STAT_MIN)
		stat->min = (int64_t)row_number(row);
	if (desc->stats & SONDE_STAT_MAX)
		stat->max = (int64_t)row_number(row);
	if (desc->stats & SONDE_STAT_SQUARES) {
		stat->squares = row_number(row);
		stat->squares |= (u128)row_number(row) << 64;
	}
	counts = (const void *)row->next;
	for (uint32_t i = 0; i < desc->buckets; i++)
		row_number(row);
	return counts;
}

void statistic_add(struct arena *arena, struct statistic *stat,
		   const struct statistic *more)
{
	if (more->count && (!stat->count || more->min < stat->min))
		stat->min = more->min;
	if (more->count && (!stat->count || more->max > stat->max))
		stat->max = more->max;
	stat->count += more->count;
	stat->sum += more->sum;
	stat->squares += more->squares;
	vec_for_each(bucket, &more->buckets) {
		int64_t *count = statistic_bucket(arena, stat, bucket->number);

		*count = (int64_t)((uint64_t)*count + (uint64_t)bucket->count);
	}
}

static uint64_t square_root(u128 square)
{
	uint64_t root = 0;

	for (uint64_t bit = 1ull << 63; bit; bit >>= 1)
		if ((u128)(root | bit) * (root | bit) <= square)
			root |= bit;
	return root;
}

/* Divides last: a truncated mean would give 1000 and 1001 a deviation of 31. */
static int64_t deviation(const struct statistic *stat)
{
	u128 sum = magnitude((int64_t)stat->sum), count = stat->count;
	u128 mean_term = (sum * sum + count - 1) / count;

	if (stat->squares < mean_term)
		return 0;
	return (int64_t)square_root((stat->squares - mean_term) / count);
}

static __int128 weight(const struct statistic *stat,
		       const struct program_aggregation *aggregation)
{
	u128 sum = 0;

	vec_for_each(bucket, &stat->buckets) {
		__int128 bound = aggregation->bounds[bucket->number];

		if (aggregation->open_ended && !bucket->number)
			bound = (__int128)aggregation->bounds[1] - 1;
		sum += (u128)bound * (u128)bucket->count;
	}
	return (__int128)sum;
}

__int128 statistic_value(const struct statistic *stat,
			 const struct program_aggregation *aggregation)
{
	switch (aggregation->function) {
	case AGGREGATING_COUNT:
	case AGGREGATING_SUM:
		return (int64_t)stat->sum;
	case AGGREGATING_HISTOGRAM:
		return weight(stat, aggregation);
	case AGGREGATING_MIN:
		return stat->min;
	case AGGREGATING_MAX:
		return stat->max;
	case AGGREGATING_AVG:
		return stat->count ?
			       (__int128)(int64_t)stat->sum / stat->count :
			       0;
	case AGGREGATING_STDDEV:
		return stat->count ? deviation(stat) : 0;
	}
	return 0;
}
