// SPDX-License-Identifier: GPL-2.0
#include "output/aggregate/rowset.h"

#include "output/text/pieces.h"

static bool find_keys(struct tally_shape *shape, const struct format *layout)
{
	for (size_t i = 0; i < layout->count; i++) {
		const struct piece *piece = &layout->pieces[i];

		if (piece->kind == PIECE_TEXT || piece->kind == PIECE_TOTAL)
			continue;
		if (piece_holds(piece) == HOLDS_OTHER ||
		    shape->key_count == SONDE_MAX_KEYS)
			return false;
		shape->keys[shape->key_count++] = piece;
	}
	return true;
}

bool tally_shape_init(struct tally_shape *shape, const struct program *program,
		      const struct program_aggregation *aggregation)
{
	const struct sonde_array_desc *descs =
		program_table(program, SONDE_TABLE_ARRAYS);
	bool histogram = aggregation->function == AGGREGATING_HISTOGRAM;

	*shape = (struct tally_shape){ .aggregation = aggregation };
	if (!find_keys(shape, &aggregation->layout))
		return false;
	if (aggregation->array == PROGRAM_NO_ARRAY)
		return true;
	shape->desc = &descs[aggregation->array];
	return shape->desc->columns == shape->key_count + histogram;
}

/* A new row gets a copy of @held. */
static struct tally_row *find_row(struct tally *tally, const char *identity,
				  size_t size, struct row held)
{
	struct arena *arena = &tally->arena;
	void **slot = map_slot(arena, &tally->index, identity, size);
	struct tally_row *row = *slot;

	if (row)
		return row;
	*slot = row = arena_new(arena, struct tally_row);
	row->held.next = arena_copy(arena, held.next, held.left);
	row->held.left = held.left;
	vec_push(arena, &tally->rows, row);
	return row;
}

bool tally_read(struct tally *tally, const struct tally_shape *shape,
		struct row *row)
{
	struct row held = *row;

	for (size_t i = 0; i < shape->key_count; i++)
		piece_skip(shape->keys[i], row);
	if (row->overrun || !shape->desc)
		return false;
	held.left -= row->left;
	return total_read(&tally->arena,
			  &find_row(tally, held.next, held.left, held)->total,
			  shape->aggregation, shape->desc, row);
}

static bool is_number(const struct piece *key)
{
	return key->kind == PIECE_INT || key->kind == PIECE_DATE;
}

/* Each key is a number's word, or else its text in full and a NUL. */
static void identify(struct text *identity, const struct tally_shape *shape,
		     struct resolver *resolver, struct row held)
{
	identity->length = 0;
	for (size_t i = 0; i < shape->key_count; i++) {
		const struct piece *key = shape->keys[i];
		uint64_t number;

		if (is_number(key)) {
			number = row_number(&held);
			text_add(identity, &number, sizeof(number));
			continue;
		}
		piece_bare(identity, resolver, key, &held);
		text_fill(identity, '\0', 1);
	}
}

static void set_keys(struct arena *arena, struct tally_row *row,
		     const struct tally_shape *shape,
		     const struct text *identity)
{
	const char *next = arena_copy(arena, identity->data, identity->length);

	row->identity = next;
	row->identity_size = identity->length;
	row->keys = arena_array(arena, struct tally_key, shape->key_count + 1);
	for (size_t i = 0; i < shape->key_count; i++) {
		struct tally_key *key = &row->keys[i];

		if (is_number(shape->keys[i])) {
			memcpy(&key->number, next, sizeof(key->number));
			next += sizeof(key->number);
		} else {
			key->text = next;
			next += strlen(next) + 1;
		}
	}
}

void tally_merge(struct tally *tally, const struct tally_shape *shape,
		 struct resolver *resolver, const struct tally *more)
{
	struct text identity = {};

	/* Even a row without keys needs an address for them. */
	text_grow(&identity, 0);
	vec_for_each(from, &more->rows) {
		struct tally_row *row;

		identify(&identity, shape, resolver, (*from)->held);
		row = find_row(tally, identity.data, identity.length,
			       (*from)->held);
		if (!row->keys)
			set_keys(&tally->arena, row, shape, &identity);
		total_add(&tally->arena, &row->total, &(*from)->total);
	}
	text_free(&identity);
}

void tally_free(struct tally *tally)
{
	arena_free(&tally->arena);
	*tally = (struct tally){};
}
