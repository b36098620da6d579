// SPDX-License-Identifier: GPL-2.0
/* Reads and merges an aggregation's rows. */
#include "output/aggregate/rowset.h"

#include "output/text/pieces.h"

bool row_shape_init(struct row_shape *shape, const struct program *program,
		    const struct program_aggregation *aggregation)
{
	const struct sonde_array_desc *descs =
		program_table(program, SONDE_TABLE_ARRAYS);
	bool histogram = aggregation->function == AGGREGATING_HISTOGRAM;

	*shape = (struct row_shape){ .aggregation = aggregation };
	for (size_t i = 0; i < aggregation->layout.count; i++) {
		const struct piece *piece = &aggregation->layout.pieces[i];

		if (piece->kind == PIECE_TEXT || piece->kind == PIECE_TOTAL)
			continue;
		if (piece_holds(piece) == HOLDS_OTHER ||
		    shape->key_count == SONDE_MAX_KEYS)
			return false;
		shape->keys[shape->key_count++] = piece;
	}
	if (aggregation->array == PROGRAM_NO_ARRAY)
		return true;
	shape->desc = &descs[aggregation->array];
	return shape->desc->columns == shape->key_count + histogram;
}

/* Finds or adds the row of @identity. A new row gets a copy of @raw. */
static struct rowset_row *find_row(struct rowset *rowset, const char *identity,
				   size_t size, struct row raw)
{
	struct arena *arena = &rowset->arena;
	void **slot = map_slot(arena, &rowset->index, identity, size);
	struct rowset_row *row = *slot;

	if (row)
		return row;
	*slot = row = arena_new(arena, struct rowset_row);
	row->raw.next = arena_copy(arena, raw.next, raw.left);
	row->raw.left = raw.left;
	vec_push(arena, &rowset->rows, row);
	return row;
}

bool rowset_read(struct rowset *rowset, const struct row_shape *shape,
		 struct row *row)
{
	struct row raw = *row;
	struct statistic *stat;

	for (size_t i = 0; i < shape->key_count; i++)
		piece_skip(shape->keys[i], row);
	if (row->overrun || !shape->desc)
		return false;
	raw.left -= row->left;
	stat = &find_row(rowset, raw.next, raw.left, raw)->stat;
	if (shape->aggregation->function == AGGREGATING_HISTOGRAM) {
		uint64_t bucket = row_number(row);

		/* Each bucket of a histogram is a row of its own. */
		if (bucket >= shape->aggregation->buckets)
			return false;
		*statistic_bucket(&rowset->arena, stat, bucket) =
			row_number(row);
	} else if (shape->desc->value.kind == SONDE_STAT) {
		statistic_read(stat, shape->desc, row);
	} else {
		stat->sum = row_number(row);
	}
	return !row->overrun;
}

static bool is_number(const struct piece *key)
{
	return key->kind == PIECE_INT || key->kind == PIECE_DATE;
}

/* A row's identity is each key as a 64-bit number, or as its text and a NUL. */
static void identify(struct text *identity, const struct row_shape *shape,
		     struct resolver *resolver, struct row raw)
{
	identity->length = 0;
	for (size_t i = 0; i < shape->key_count; i++) {
		const struct piece *key = shape->keys[i];
		uint64_t number;

		if (is_number(key)) {
			number = row_number(&raw);
			text_add(identity, &number, sizeof(number));
			continue;
		}
		piece_unformatted(identity, resolver, key, &raw);
		text_fill(identity, '\0', 1);
	}
}

static void set_keys(struct arena *arena, struct rowset_row *row,
		     const struct row_shape *shape, const struct text *identity)
{
	const char *next = arena_copy(arena, identity->data, identity->length);

	row->identity = next;
	row->identity_size = identity->length;
	row->keys = arena_array(arena, struct row_key, shape->key_count + 1);
	for (size_t i = 0; i < shape->key_count; i++) {
		struct row_key *key = &row->keys[i];

		if (is_number(shape->keys[i])) {
			memcpy(&key->number, next, sizeof(key->number));
			next += sizeof(key->number);
		} else {
			key->text = next;
			next += strlen(next) + 1;
		}
	}
}

void rowset_merge(struct rowset *rowset, const struct row_shape *shape,
		  struct resolver *resolver, const struct rowset *more)
{
	struct text identity = {};

	/* A row without keys still needs a pointer that is not NULL. */
	text_grow(&identity, 0);
	vec_for_each(from, &more->rows) {
		struct rowset_row *row;

		identify(&identity, shape, resolver, (*from)->raw);
		row = find_row(rowset, identity.data, identity.length,
			       (*from)->raw);
		if (!row->keys)
			set_keys(&rowset->arena, row, shape, &identity);
		statistic_add(&rowset->arena, &row->stat, &(*from)->stat);
	}
	text_free(&identity);
}

void rowset_free(struct rowset *rowset)
{
	arena_free(&rowset->arena);
	*rowset = (struct rowset){};
}
