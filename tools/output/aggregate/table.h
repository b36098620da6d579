/* SPDX-License-Identifier: GPL-2.0 */
/* Aggregations as a table. */
#ifndef SONDE_OUTPUT_AGGREGATE_TABLE_H
#define SONDE_OUTPUT_AGGREGATE_TABLE_H

#include "output/aggregate/sorting.h"
#include "output/text/printer_state.h"

/*
 * Prints one or more aggregations side by side. Returns 0, or -EBADMSG if their
 * keys do not suit each other or the layout.
 */
int table_print(struct printer *printer, const struct format *layout,
		const struct table_column *columns, size_t count,
		const uint32_t order[ORDER_SETTINGS]);

#endif
