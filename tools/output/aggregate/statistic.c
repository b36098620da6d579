// SPDX-License-Identifier: GPL-2.0
#include "output/aggregate/statistic.h"

#include <string.h>

typedef unsigned __int128 wide;

/* Adds the bucket if it is new. */
static int64_t *count_of(struct arena *arena, struct total *total,
			 uint32_t number)
{
	size_t count = total->buckets.count, low = 0, high = count;
	struct bucket *bucket;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (total->buckets.items[middle].number < number)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < count && total->buckets.items[low].number == number)
		return &total->buckets.items[low].count;
	vec_add(arena, &total->buckets);
	bucket = &total->buckets.items[low];
	memmove(bucket + 1, bucket, (count - low) * sizeof(*bucket));
	*bucket = (struct bucket){ .number = number };
	return &bucket->count;
}

static void read_statistic(struct total *total,
			   const struct sonde_array_desc *desc, struct row *row)
{
	total->count = row_number(row);
	if (desc->stats & SONDE_STAT_SUM)
		total->sum = row_number(row);
	if (desc->stats & SONDE_STAT_MIN)
		total->min = (int64_t)row_number(row);
	if (desc->stats & SONDE_STAT_MAX)
		total->max = (int64_t)row_number(row);
	if (desc->stats & SONDE_STAT_SQUARES) {
		total->squares = row_number(row);
		total->squares |= (wide)row_number(row) << 64;
	}
	for (uint32_t i = 0; i < desc->buckets; i++)
		row_number(row);
}

bool total_read(struct arena *arena, struct total *total,
		const struct program_aggregation *aggregation,
		const struct sonde_array_desc *desc, struct row *row)
{
	uint64_t number;

	if (aggregation->function == AGGREGATING_HISTOGRAM) {
		number = row_number(row);
		if (number >= aggregation->buckets)
			return false;
		*count_of(arena, total, number) = (int64_t)row_number(row);
	} else if (desc->value.kind == SONDE_STAT) {
		read_statistic(total, desc, row);
	} else {
		total->sum = row_number(row);
	}
	return !row->overrun;
}

void total_add(struct arena *arena, struct total *total,
	       const struct total *more)
{
	if (more->count && (!total->count || more->min < total->min))
		total->min = more->min;
	if (more->count && (!total->count || more->max > total->max))
		total->max = more->max;
	total->count += more->count;
	total->sum += more->sum;
	total->squares += more->squares;
	vec_for_each(bucket, &more->buckets) {
		int64_t *count = count_of(arena, total, bucket->number);

		*count = (int64_t)((uint64_t)*count + (uint64_t)bucket->count);
	}
}

static uint64_t square_root(wide square)
{
	uint64_t root = 0;

	for (uint64_t bit = 1ull << 63; bit; bit >>= 1)
		if ((wide)(root | bit) * (root | bit) <= square)
			root |= bit;
	return root;
}

/* Squaring a truncated mean would put 1000 and 1001 at 31 from theirs. */
static int64_t deviation(const struct total *total)
{
	wide sum = magnitude((int64_t)total->sum), count = total->count;
	wide centre = (sum * sum + count - 1) / count;

	if (total->squares < centre)
		return 0;
	return (int64_t)square_root((total->squares - centre) / count);
}

static __int128 weight(const struct total *total,
		       const struct program_aggregation *aggregation)
{
	wide sum = 0;

	vec_for_each(bucket, &total->buckets) {
		__int128 bound = aggregation->bounds[bucket->number];

		if (aggregation->open_ended && !bucket->number)
			bound = (__int128)aggregation->bounds[1] - 1;
		sum += (wide)bound * (wide)bucket->count;
	}
	return (__int128)sum;
}

__int128 total_value(const struct total *total,
		     const struct program_aggregation *aggregation)
{
	switch (aggregation->function) {
	case AGGREGATING_COUNT:
	case AGGREGATING_SUM:
		return (int64_t)total->sum;
	case AGGREGATING_HISTOGRAM:
		return weight(total, aggregation);
	case AGGREGATING_MIN:
		return total->min;
	case AGGREGATING_MAX:
		return total->max;
	case AGGREGATING_AVG:
		return total->count ?
			       (__int128)(int64_t)total->sum / total->count :
			       0;
	case AGGREGATING_STDDEV:
		return total->count ? deviation(total) : 0;
	}
	return 0;
}
