/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a table of aggregations, and the order that they come in. */
#ifndef SONDE_OUTPUT_AGGREGATE_SORTING_H
#define SONDE_OUTPUT_AGGREGATE_SORTING_H

#include "output/aggregate/rowset.h"

/* An aggregation as it is to be shown. */
struct column {
	const struct tally_shape *shape;
	struct tally tally; /* merged */
	int64_t divisor;
};

/* Zeroed if the column has no such key. */
struct cell {
	__int128 value;
	const struct total *total;
};

struct line {
	struct tally_row *row; /* of the first column that has its keys */
	struct cell cells[];
};

struct lines {
	struct line **items;
	size_t count;
	size_t room;
};

/* A line for each key of any column. Their keys must be of the same kinds. */
struct lines lines_sorted(struct arena *arena, const struct column *columns,
			  size_t count, const uint32_t order[ORDER_SETTINGS]);

#endif
