/* SPDX-License-Identifier: GPL-2.0 */
/* An aggregation's histogram as text. */
#ifndef SONDE_OUTPUT_AGGREGATE_DISTRIBUTION_H
#define SONDE_OUTPUT_AGGREGATE_DISTRIBUTION_H

#include "output/text/conversion.h"
#include "output/aggregate/statistic.h"

/* Draws a histogram as DTrace does. @divisor changes the counts, not the bars. */
void distribution_print(struct text *text,
			const struct program_aggregation *aggregation,
			const struct statistic *stat, int64_t divisor);

#endif
