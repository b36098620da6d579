// SPDX-License-Identifier: GPL-2.0
#include "output/aggregate/sorting.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct sorting {
	const struct tally_shape *shape;
	size_t columns;
	const uint32_t *order;
};

/* The @nth to compare: from @first on, and then round to the start. */
static size_t in_turn(size_t nth, size_t first, size_t count)
{
	return first < count ? (first + nth) % count : nth;
}

static int compare_key(const struct piece *piece, const struct tally_key *a,
		       const struct tally_key *b)
{
	if (a->text)
		return strcmp(a->text, b->text);
	if (piece->conversion == 'd')
		return COMPARE((int64_t)a->number, (int64_t)b->number);
	return COMPARE(a->number, b->number);
}

static int compare_keys(const struct sorting *s, const struct tally_row *a,
			const struct tally_row *b)
{
	size_t count = s->shape->key_count;
	int result = 0;

	for (size_t n = 0; n < count && !result; n++) {
		size_t i = in_turn(n, s->order[ORDER_KEY_POSITION], count);

		result = compare_key(s->shape->keys[i], &a->keys[i],
				     &b->keys[i]);
	}
	return result;
}

static int compare_values(const struct sorting *s, const struct cell *a,
			  const struct cell *b)
{
	int result = 0;

	for (size_t n = 0; n < s->columns && !result; n++) {
		size_t i = in_turn(n, s->order[ORDER_SUBJECT_POSITION],
				   s->columns);

		result = COMPARE(a[i].value, b[i].value);
	}
	return result;
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct sorting *s = context;
	bool reversed = s->order[ORDER_REVERSED];
	const struct line *a = *(struct line *const *)(reversed ? right : left);
	const struct line *b = *(struct line *const *)(reversed ? left : right);
	int result = 0;

	if (!s->order[ORDER_BY_KEY])
		result = compare_values(s, a->cells, b->cells);
	return result ?: compare_keys(s, a->row, b->row);
}

static struct line *find_line(struct arena *arena, struct lines *lines,
			      struct map *index, struct tally_row *row,
			      size_t columns)
{
	void **slot = map_slot(arena, index, row->identity, row->identity_size);
	struct line *line = *slot;

	if (line)
		return line;
	*slot = line = arena_alloc(
		arena, sizeof(*line) + columns * sizeof(struct cell));
	line->row = row;
	vec_push(arena, lines, line);
	return line;
}

struct lines lines_sorted(struct arena *arena, const struct column *columns,
			  size_t count, const uint32_t order[ORDER_SETTINGS])
{
	struct sorting sorting = { columns[0].shape, count, order };
	struct lines lines = {};
	struct map index = {};

	for (size_t i = 0; i < count; i++) {
		vec_for_each(row, &columns[i].tally.rows) {
			struct line *line =
				find_line(arena, &lines, &index, *row, count);
			struct cell *cell = &line->cells[i];

			cell->total = &(*row)->total;
			cell->value = total_value(
				cell->total, columns[i].shape->aggregation);
		}
	}
	if (lines.count)
		qsort_r(lines.items, lines.count, sizeof(struct line *),
			compare_lines, &sorting);
	return lines;
}
