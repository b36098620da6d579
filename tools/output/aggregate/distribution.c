// SPDX-License-Identifier: GPL-2.0
/* Draws an aggregation's histogram, with DTrace's layout. */
#include <inttypes.h>
#include <sys/param.h>

#include "output/aggregate/table.h"

#define BAR_WIDTH 40

struct chart {
	size_t first, last; /* the buckets that are shown */
	unsigned __int128 sum; /* of the counts' magnitudes */
	unsigned int left, right; /* room for bars on each side of the axis */
};

/* An empty chart is drawn around the bucket of 0, or else the second bucket. */
static size_t middle_of(const struct program_aggregation *aggregation)
{
	for (size_t i = 0; i < aggregation->buckets; i++)
		if (!aggregation->open_ended && !aggregation->bounds[i])
			return i;
	return 1;
}

static struct chart measure(const struct program_aggregation *aggregation,
			    const struct statistic *stat)
{
	bool positive = false, negative = false;
	struct chart chart = {};

	vec_for_each(bucket, &stat->buckets) {
		if (!bucket->count)
			continue;
		if (!chart.sum)
			chart.first = bucket->number;
		chart.last = bucket->number;
		chart.sum += magnitude(bucket->count);
		positive |= bucket->count > 0;
		negative |= bucket->count < 0;
	}
	if (!chart.sum)
		chart.first = chart.last = middle_of(aggregation);
	chart.first -= chart.first > 0;
	chart.last = MIN(chart.last + 1, aggregation->buckets - 1);
	if (negative)
		chart.left = positive ? BAR_WIDTH / 2 : BAR_WIDTH;
	chart.right = BAR_WIDTH - chart.left;
	return chart;
}

static void print_label(struct text *text,
			const struct program_aggregation *aggregation,
			size_t number)
{
	const int64_t *bounds = aggregation->bounds;
	size_t start = text->length;

	if (aggregation->open_ended && !number)
		text_printf(text, "< %" PRId64, bounds[1]);
	else if (aggregation->open_ended && number == aggregation->buckets - 1)
		text_printf(text, ">= %" PRId64, bounds[number]);
	else
		text_printf(text, "%" PRId64, bounds[number]);
	text_fit(text, start, &(struct conversion){ .width = 16 });
	text_puts(text, " ");
}

static size_t bar_length(const struct chart *chart, int64_t count,
			 unsigned int room)
{
	unsigned __int128 scaled = (unsigned __int128)magnitude(count) * room;

	return count ? (2 * scaled + chart->sum) / (2 * chart->sum) : 0;
}

static void print_bar(struct text *text, const struct chart *chart,
		      int64_t count)
{
	size_t left = bar_length(chart, MIN(count, 0), chart->left);
	size_t right = bar_length(chart, MAX(count, 0), chart->right);

	text_fill(text, ' ', chart->left - left);
	text_fill(text, '@', left);
	text_puts(text, "|");
	text_fill(text, '@', right);
	text_fill(text, ' ', chart->right - right);
}

void distribution_print(struct text *text,
			const struct program_aggregation *aggregation,
			const struct statistic *stat, int64_t divisor)
{
	const struct bucket *buckets = stat->buckets.items;
	struct chart chart = measure(aggregation, stat);
	size_t next = 0;

	text_printf(text, "\n%16s %41s %-9s\n", "value",
		    "------------- Distribution -------------", "count");
	for (size_t i = chart.first; i <= chart.last; i++) {
		int64_t count = 0;

		for (; next < stat->buckets.count && buckets[next].number <= i;
		     next++)
			count = buckets[next].count;
		print_label(text, aggregation, i);
		print_bar(text, &chart, count);
		text_printf(text, " %-9" PRId64 "\n", count / divisor);
	}
}
