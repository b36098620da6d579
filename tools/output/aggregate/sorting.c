// SPDX-License-Identifier: GPL-2.0
/* Joins aggregations by their keys, and sorts the resulting lines. */
#include <stdlib.h>

#include "output/aggregate/table.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct sorting {
	const struct row_shape *shape;
	size_t columns;
	const uint32_t *order;
};

/* The index to compare @nth: it starts at @first, and wraps around. */
static size_t rotated(size_t nth, size_t first, size_t count)
{
	return first < count ? (first + nth) % count : nth;
}

static int compare_key(const struct piece *piece, const struct row_key *a,
		       const struct row_key *b)
{
	if (a->text)
		return strcmp(a->text, b->text);
	if (piece->conversion == 'd')
		return COMPARE((int64_t)a->number, (int64_t)b->number);
	return COMPARE(a->number, b->number);
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct sorting *s = context;
	const struct table_line *a = *(struct table_line *const *)left;
	const struct table_line *b = *(struct table_line *const *)right;
	size_t columns = s->order[ORDER_BY_KEY] ? 0 : s->columns;
	size_t keys = s->shape->key_count;
	int result = 0;

	for (size_t n = 0; n < columns && !result; n++) {
		size_t i =
			rotated(n, s->order[ORDER_SUBJECT_POSITION], columns);

		result = COMPARE(a->cells[i].value, b->cells[i].value);
	}
	for (size_t n = 0; n < keys && !result; n++) {
		size_t i = rotated(n, s->order[ORDER_KEY_POSITION], keys);

		result = compare_key(s->shape->keys[i], &a->row->keys[i],
				     &b->row->keys[i]);
	}
	return s->order[ORDER_REVERSED] ? -result : result;
}

static struct table_line *find_line(struct arena *arena,
				    struct table_lines *lines,
				    struct map *index, struct rowset_row *row,
				    size_t columns)
{
	void **slot = map_slot(arena, index, row->identity, row->identity_size);
	struct table_line *line = *slot;

	if (line)
		return line;
	*slot = line = arena_alloc(
		arena, sizeof(*line) + columns * sizeof(struct table_cell));
	line->row = row;
	vec_push(arena, lines, line);
	return line;
}

struct table_lines lines_sorted(struct arena *arena,
				const struct table_column *columns,
				size_t count,
				const uint32_t order[ORDER_SETTINGS])
{
	struct sorting sorting = { columns[0].shape, count, order };
	struct table_lines lines = {};
	struct map index = {};

	for (size_t i = 0; i < count; i++) {
		vec_for_each(row, &columns[i].rowset.rows) {
			struct table_line *line =
				find_line(arena, &lines, &index, *row, count);
			struct table_cell *cell = &line->cells[i];

			cell->stat = &(*row)->stat;
			cell->value = statistic_value(
				cell->stat, columns[i].shape->aggregation);
		}
	}
	if (lines.count)
		qsort_r(lines.items, lines.count, sizeof(struct table_line *),
			compare_lines, &sorting);
	return lines;
}
