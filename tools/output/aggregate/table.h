/* SPDX-License-Identifier: GPL-2.0 */
/* Aggregations as a table: its columns, its sorted lines, and their text. */
#ifndef SONDE_OUTPUT_AGGREGATE_TABLE_H
#define SONDE_OUTPUT_AGGREGATE_TABLE_H

#include "output/aggregate/rowset.h"
#include "output/text/printer_state.h"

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

/* Draws a histogram as DTrace does. @divisor changes the counts, not the bars. */
void distribution_print(struct text *text,
			const struct program_aggregation *aggregation,
			const struct statistic *stat, int64_t divisor);

/*
 * Prints one or more aggregations side by side. Returns 0, or -EBADMSG if their
 * keys do not suit each other or the layout.
 */
int table_print(struct printer *printer, const struct format *layout,
		const struct table_column *columns, size_t count,
		const uint32_t order[ORDER_SETTINGS]);

#endif
