// SPDX-License-Identifier: GPL-2.0
/* Prints aggregations as a table, or passes their rows to an exporter. */
#include "output/aggregate/table.h"

#include <errno.h>

#include "output/aggregate/entry.h"
#include "output/text/pieces.h"

/* Bounds the memory for a corrupt layout. No real line is this long. */
#define MAX_LINE_BYTES (16 << 20)

static bool is_symbol(const struct piece *piece)
{
	return piece->kind == PIECE_KERNEL_SYMBOL ||
	       piece->kind == PIECE_USER_SYMBOL;
}

static bool have_like_keys(const struct row_shape *a, const struct row_shape *b)
{
	if (a->key_count != b->key_count)
		return false;
	for (size_t i = 0; i < a->key_count; i++)
		if (piece_holds(a->keys[i]) != piece_holds(b->keys[i]) ||
		    is_symbol(a->keys[i]) != is_symbol(b->keys[i]))
			return false;
	return true;
}

/*
 * A symbol's row merges many addresses, so it is printed in the style by which
 * it was merged. Otherwise it would show the offset of whichever address came
 * first.
 */
static struct piece piece_for_key(struct piece piece, const struct piece *key)
{
	if (is_symbol(key) &&
	    (is_symbol(&piece) || piece.kind == PIECE_STRING)) {
		piece.kind = key->kind;
		piece.style = key->style;
	}
	return piece;
}

/* The layout's pieces as they will be printed, or NULL if they do not fit. */
static struct piece *fit_layout(struct arena *arena,
				const struct format *layout,
				const struct row_shape *shape, size_t columns)
{
	struct piece *pieces =
		arena_array(arena, struct piece, layout->count + 1);
	size_t keys = 0;

	for (size_t i = 0; i < layout->count; i++) {
		struct piece *piece = &pieces[i];

		*piece = layout->pieces[i];
		if (piece->width == PIECE_STAR ||
		    piece->precision == PIECE_STAR)
			return NULL;
		if (piece->kind == PIECE_TOTAL && piece->style >= columns)
			return NULL;
		if (piece->kind == PIECE_TEXT || piece->kind == PIECE_TOTAL)
			continue;
		if (keys == shape->key_count)
			return NULL;
		*piece = piece_for_key(*piece, shape->keys[keys]);
		if (piece_holds(piece) != piece_holds(shape->keys[keys++]))
			return NULL;
	}
	return pieces;
}

static void print_value(struct text *text, const struct piece *piece,
			const struct table_column *column,
			const struct table_cell *cell)
{
	static const struct statistic nothing;
	const struct program_aggregation *aggregation =
		column->shape->aggregation;
	struct conversion how = { piece->conversion, piece->flags, piece->width,
				  piece->precision };

	if (aggregation->function == AGGREGATING_HISTOGRAM)
		distribution_print(text, aggregation, cell->stat ?: &nothing,
				   column->divisor);
	else
		text_integer(text, &how,
			     (int64_t)cell->value / column->divisor);
}

static void print_line(struct printer *p, const struct piece *pieces,
		       size_t count, const struct table_column *columns,
		       const struct table_line *line)
{
	struct row keys = line->row->raw;

	for (const struct piece *piece = pieces; piece < pieces + count;
	     piece++) {
		if (piece->kind == PIECE_TOTAL)
			print_value(&p->pending, piece, &columns[piece->style],
				    &line->cells[piece->style]);
		else
			piece_print(&p->pending, p, piece, &keys);
		if (p->pending.length >= MAX_LINE_BYTES)
			printer_flush(p);
	}
	printer_flush_if_full(p);
}

static struct entry entry_of(struct arena *arena,
			     const struct table_column *column)
{
	const struct row_shape *shape = column->shape;
	const struct program_aggregation *aggregation = shape->aggregation;
	struct entry entry = { .name = aggregation->name,
			       .kind = ENTRY_GAUGE,
			       .key_count = shape->key_count,
			       .divisor = column->divisor };

	for (size_t i = 0; i < shape->key_count; i++)
		entry.pieces[i] = *shape->keys[i];
	entry_name_keys(arena, &entry);
	if (aggregation->function == AGGREGATING_HISTOGRAM) {
		entry.kind = ENTRY_STATISTIC;
		entry.bounds = bounds_of_aggregation(arena, aggregation);
	} else if (aggregation->function == AGGREGATING_COUNT ||
		   aggregation->function == AGGREGATING_SUM) {
		entry.kind = ENTRY_COUNTER;
	}
	return entry;
}

/* An exporter gets each aggregation separately, whatever the layout. */
static void export_rows(struct printer *p, struct arena *arena,
			const struct table_column *column, size_t index,
			const struct table_lines *lines)
{
	struct entry entry = entry_of(arena, column);

	vec_for_each(line, lines) {
		const struct table_cell *cell = &(*line)->cells[index];

		if (!cell->stat)
			continue;
		entry.raw = (*line)->row->raw;
		entry.value = (int64_t)cell->value;
		entry.stat =
			(struct statistic){ .buckets = cell->stat->buckets };
		vec_for_each(bucket, &entry.stat.buckets)
			entry.stat.count += bucket->count;
		p->export_entry(p, &entry);
	}
}

int table_print(struct printer *printer, const struct format *layout,
		const struct table_column *columns, size_t count,
		const uint32_t order[ORDER_SETTINGS])
{
	struct arena arena = {};
	struct table_lines lines = {};
	struct piece *pieces;

	for (size_t i = 1; i < count; i++)
		if (!have_like_keys(columns[0].shape, columns[i].shape))
			return -EBADMSG;
	pieces = fit_layout(&arena, layout, columns[0].shape, count);
	if (pieces)
		lines = lines_sorted(&arena, columns, count, order);
	if (printer->export_entry)
		for (size_t i = 0; i < count; i++)
			export_rows(printer, &arena, &columns[i], i, &lines);
	else
		vec_for_each(line, &lines)
			print_line(printer, pieces, layout->count, columns,
				   *line);
	arena_free(&arena);
	return pieces ? 0 : -EBADMSG;
}
