/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a table of aggregations, and the order that they come in. */
#ifndef SONDE_OUTPUT_AGGREGATE_SORTING_H
#define SONDE_OUTPUT_AGGREGATE_SORTING_H

#include "output/aggregate/rowset.h"

/* An aggregation as it is to be shown. */
struct table_column {
	const struct row_shape *shape;
	struct rowset rowset; /* merged */
	int64_t divisor;
};

/* Zeroed if the column has no such key. */
struct table_cell {
	__int128 value;
	const struct statistic *stat;
};

struct table_line {
	struct rowset_row *row; /* of the first column that has its keys */
	struct table_cell cells[];
};

NAMED_VEC(table_lines, struct table_line *);

/* A line for each key of any column. Their keys must be of the same kinds. */
struct table_lines lines_sorted(struct arena *arena,
				const struct table_column *columns,
				size_t count,
				const uint32_t order[ORDER_SETTINGS]);

#endif
