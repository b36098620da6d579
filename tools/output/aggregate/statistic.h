/* SPDX-License-Identifier: GPL-2.0 */
/* A statistic: what has been accumulated under one key. */
#ifndef SONDE_OUTPUT_AGGREGATE_STATISTIC_H
#define SONDE_OUTPUT_AGGREGATE_STATISTIC_H

#include "base/vec.h"
#include "session/rows.h"

struct bucket {
	uint32_t number;
	int64_t count;
};

/* Empty when zeroed. A plain integer value is kept in @sum. */
struct statistic {
	uint64_t count;
	uint64_t sum;
	int64_t min;
	int64_t max;
	unsigned __int128 squares;
	VEC(struct bucket) buckets; /* ascending; the others are empty */
};

/*
 * Reads a SONDE_STAT value from a row of the array @desc. Returns the counts of its
 * buckets, which lie in the row and are valid only if that was not overrun.
 */
const __u64 *statistic_read(struct statistic *stat,
			    const struct sonde_array_desc *desc,
			    struct row *row);
/* The count of a bucket, which is added if it is new. */
int64_t *statistic_bucket(struct arena *arena, struct statistic *stat,
			  uint32_t number);
void statistic_add(struct arena *arena, struct statistic *stat,
		   const struct statistic *more);

/*
 * The aggregating function's result. It fits in 64 bits, except for a
 * histogram, whose result is only for sorting.
 */
__int128 statistic_value(const struct statistic *stat,
			 const struct program_aggregation *aggregation);

static inline uint64_t magnitude(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

#endif
