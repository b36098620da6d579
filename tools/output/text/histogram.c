// SPDX-License-Identifier: GPL-2.0
/*
 * Draws a histogram, with SystemTap's layout:
 *
 *	value |-------------------------------------------------- count
 *	    0 |                                                    0
 *	    1 |@@@@@@@@@                                           9
 *	    2 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@     46
 *	    4 |                                                    0
 *	    8 |                                                    0
 *	      ~
 */
#include <inttypes.h>
#include <sys/param.h>

#include "output/text/pieces.h"

#define BAR_WIDTH 50
/* Empty buckets are shown this far from one that is not. */
#define MARGIN 2
#define LOG_ZERO (SONDE_LOG_BUCKETS / 2)
#define LABEL_SIZE 24

struct chart {
	const struct piece *piece;
	const __u64 *counts;
	unsigned int first, last;
	uint64_t scale; /* samples to an '@' */
	int label_width, count_width;
};

static int label(const struct piece *piece, unsigned int bucket,
		 char room[LABEL_SIZE])
{
	const char *mark = "";
	uint64_t value = 0;

	if (piece->kind == PIECE_LOG_HISTOGRAM) {
		if (bucket > LOG_ZERO)
			value = 1ull << (bucket - LOG_ZERO - 1);
		else if (bucket < LOG_ZERO)
			value = -(1ull << (LOG_ZERO - bucket - 1));
	} else {
		if (!bucket || bucket == piece->buckets - 1)
			mark = bucket ? ">" : "<";
		bucket = MAX(MIN(bucket, piece->buckets - 2), 1);
		value = piece->low + (uint64_t)piece->step * (bucket - 1);
	}
	return snprintf(room, LABEL_SIZE, "%s%" PRId64, mark, (int64_t)value);
}

/* Margins do not extend to negative values, or an empty out-of-range bucket. */
static void choose_range(struct chart *chart)
{
	unsigned int lowest = 0, highest = chart->piece->buckets - 1;

	chart->last = highest;
	while (!chart->counts[chart->first])
		chart->first++;
	while (!chart->counts[chart->last])
		chart->last--;
	if (chart->piece->kind == PIECE_LINEAR_HISTOGRAM) {
		lowest = chart->first != 0;
		highest -= chart->last != highest;
	} else if (chart->first >= LOG_ZERO) {
		lowest = LOG_ZERO;
	}
	chart->first = MAX(chart->first, lowest + MARGIN) - MARGIN;
	chart->last = MIN(chart->last + MARGIN, highest);
}

static bool is_shown(const struct chart *chart, unsigned int bucket)
{
	unsigned int last = MIN(bucket + MARGIN, chart->last);

	for (unsigned int i = MAX(bucket, MARGIN) - MARGIN; i <= last; i++)
		if (chart->counts[i])
			return true;
	return false;
}

static void print_row(struct text *text, const struct chart *chart,
		      unsigned int bucket)
{
	size_t bar = chart->counts[bucket] / chart->scale;
	char name[LABEL_SIZE];

	label(chart->piece, bucket, name);
	text_printf(text, "%*s |", chart->label_width, name);
	text_fill(text, '@', bar);
	text_fill(text, ' ', BAR_WIDTH - bar + 1);
	text_printf(text, "%*llu\n", chart->count_width, chart->counts[bucket]);
}

static void measure(struct chart *chart, uint64_t largest)
{
	char room[LABEL_SIZE];
	int first, last;

	choose_range(chart);
	first = label(chart->piece, chart->first, room);
	last = label(chart->piece, chart->last, room);
	chart->label_width = MAX(chart->label_width, MAX(first, last));
	chart->count_width = snprintf(room, sizeof(room), "%" PRIu64, largest);
	chart->scale = (largest - 1) / BAR_WIDTH + 1;
}

void histogram_print(struct text *text, const struct piece *piece,
		     const __u64 *counts)
{
	struct chart chart = { .piece = piece,
			       .counts = counts,
			       .label_width = strlen("value") };
	bool eliding = false;
	uint64_t largest = 0;

	for (unsigned int i = 0; i < piece->buckets; i++)
		largest = MAX(largest, counts[i]);
	if (largest)
		measure(&chart, largest);
	text_printf(text, "%*s |", chart.label_width, "value");
	text_fill(text, '-', BAR_WIDTH);
	text_puts(text, " count\n");
	for (unsigned int i = chart.first; largest && i <= chart.last; i++) {
		bool shown = is_shown(&chart, i);

		if (shown)
			print_row(text, &chart, i);
		else if (!eliding)
			text_printf(text, "%*s ~\n", chart.label_width, "");
		eliding = !shown;
	}
	text_puts(text, "\n");
}
