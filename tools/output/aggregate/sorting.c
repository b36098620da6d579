// SPDX-License-Identifier: GPL-2.0
/* Joins aggregations by their keys, and sorts the resulting lines. */
#include "output/aggregate/sorting.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct sorting {
	const struct row_shape *shape;
	size_t columns;
	const uint32_t *order;
};

/* The index to compare @nth: it starts at @first, and wraps around. */
static size_t rotated_index(size_t nth, size_t first, size_t count)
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

static int compare_keys(const struct sorting *s, const struct rowset_row *a,
			const struct rowset_row *b)
{
	size_t count = s->shape->key_count;
	int result = 0;

	for (size_t n = 0; n < count && !result; n++) {
		size_t i =
			rotated_index(n, s->order[ORDER_KEY_POSITION], count);

		result = compare_key(s->shape->keys[i], &a->keys[i],
				     &b->keys[i]);
	}
	return result;
}

static int compare_values(const struct sorting *s, const struct table_cell *a,
			  const struct table_cell *b)
{
	int result = 0;

	for (size_t n = 0; n < s->columns && !result; n++) {
		size_t i = rotated_index(n, s->order[ORDER_SUBJECT_POSITION],
					 s->columns);

		result = COMPARE(a[i].value, b[i].value);
	}
	return result;
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct sorting *s = context;
	bool reversed = s->order[ORDER_REVERSED];
	const struct table_line *a =
		*(struct table_line *const *)(reversed ? right : left);
	const struct table_line *b =
		*(struct table_line *const *)(reversed ? left : right);
	int result = 0;

	if (!s->order[ORDER_BY_KEY])
		result = compare_values(s, a->cells, b->cells);
	return result ?: compare_keys(s, a->row, b->row);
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
