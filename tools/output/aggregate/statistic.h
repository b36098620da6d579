/* SPDX-License-Identifier: GPL-2.0 */
/* What an aggregation has counted under one key. */
#ifndef SONDE_OUTPUT_AGGREGATE_STATISTIC_H
#define SONDE_OUTPUT_AGGREGATE_STATISTIC_H

#include "base/vec.h"
#include "session/rows.h"

struct bucket {
	uint32_t number;
	int64_t count;
};

/* Zeroed, it has nothing counted. An integer value is its @sum. */
struct total {
	uint64_t count;
	uint64_t sum;
	int64_t min;
	int64_t max;
	unsigned __int128 squares;
	VEC(struct bucket) buckets; /* ascending; the others are empty */
};

/*
 * Takes what follows the keys in a row of the array @desc, in place of the value
 * or the one bucket that it stands for. Returns false if it is malformed.
 */
bool total_read(struct arena *arena, struct total *total,
		const struct program_aggregation *aggregation,
		const struct sonde_array_desc *desc, struct row *row);
void total_add(struct arena *arena, struct total *total,
	       const struct total *more);

/* For a histogram it is only good for sorting. Any other fits in 64 bits. */
__int128 total_value(const struct total *total,
		     const struct program_aggregation *aggregation);

static inline uint64_t magnitude(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

#endif
