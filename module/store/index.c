// SPDX-License-Identifier: GPL-2.0
/* An array's layout, and its hash table from keys to rows. */
#include <linux/bitops.h>
#include <linux/log2.h>
#include <linux/random.h>

#include "store/index.h"

#define LOOKUP_WORK 100
#define CHAIN_WORK 12
#define WORD_WORK 7

static bool goes_by_value(struct sonde_type type)
{
	return type.kind == SONDE_INT ||
	       (type.kind == SONDE_STRING && type.size <= SONDE_STRING_UNIT);
}

static void plan_columns(struct sonde_array *array,
			 const struct sonde_array_desc *desc, bool by_value)
{
	u32 argument = array->key_words;
	u32 i;

	for (i = 0; i < desc->columns; i++) {
		struct sonde_column *column = &array->columns[i];
		u32 words = sonde_type_words(desc->keys[i]);

		if (goes_by_value(desc->keys[i]) != by_value)
			continue;
		column->type = desc->keys[i];
		column->by_value = by_value;
		column->word = array->key_words;
		column->argument = argument;
		array->key_words += words;
		argument += by_value ? words : 1;
	}
}

/* The next @bytes of a block, on a cache line of their own. */
static size_t carve(size_t *end, size_t bytes)
{
	size_t start = L1_CACHE_ALIGN(*end);

	*end = start + bytes;
	return start;
}

/* Returns the size of the array's memory, and points into it if it is given. */
static size_t lay_out(struct sonde_array *array, void *memory)
{
	size_t rows = array->capacity + 1, size = 0;
	size_t buckets = carve(&size, sizeof(u32) * (array->bucket_mask + 1));
	size_t keys = carve(&size, rows * array->row_bytes);
	size_t links = carve(&size, rows * sizeof(*array->links));
	size_t view = carve(&size, rows * array->value_words * sizeof(u64));
	size_t walks =
		carve(&size, array->walk_count * sonde_walk_bytes(array));

	if (memory) {
		array->buckets = memory + buckets;
		array->rows = memory + keys;
		array->links = memory + links;
		array->view = memory + view;
		array->walks = memory + walks;
	}
	return L1_CACHE_ALIGN(size);
}

size_t sonde_array_plan(struct sonde_array *array, u32 number,
			const struct sonde_array_desc *desc,
			size_t *cpu_block_bytes)
{
	size_t rows = desc->rows + 1;

	array->number = number;
	array->capacity = desc->rows;
	array->flags = desc->flags;
	array->lock = desc->lock;
	array->walk_count = desc->walks;
	array->bucket_mask = BIT(order_base_2(2 * desc->rows)) - 1;

	array->column_count = desc->columns;
	plan_columns(array, desc, true);
	array->fixed_words = array->key_words;
	plan_columns(array, desc, false);
	array->row_bytes =
		sizeof(struct sonde_row) + array->key_words * sizeof(u64);

	sonde_stat_init(&array->stat, desc);
	array->value = desc->value;
	array->value_words = desc->value.kind == SONDE_STAT ?
				     array->stat.words :
				     sonde_type_words(desc->value);

	if (sonde_is_percpu(array)) {
		size_t dirty = BITS_TO_LONGS(rows) * sizeof(long);

		array->shard = carve(cpu_block_bytes,
				     sizeof(struct sonde_shard) + dirty);
		array->shard_values =
			carve(cpu_block_bytes,
			      rows * array->value_words * sizeof(u64)) -
			array->shard;
	}
	return lay_out(array, NULL);
}

void sonde_array_init(struct sonde_array *array, void *memory)
{
	lay_out(array, memory);
	array->seed[0] = get_random_u64();
	array->seed[1] = get_random_u64() | 1;
}

static const u64 *long_key(const struct sonde_lookup *lookup,
			   const struct sonde_column *column, u32 *words)
{
	const u64 *key = (const u64 *)lookup->caller->key[column->argument];

	*words = column->type.kind == SONDE_STRING ? sonde_str_words(key) :
						     sonde_stack_words(key);
	return key;
}

#define for_each_long_column(column, array)                               \
	for (column = (array)->columns;                                   \
	     column < (array)->columns + (array)->column_count; column++) \
		if (!column->by_value)

void sonde_lookup_init(struct sonde_lookup *lookup, struct sonde_caller *caller,
		       struct sonde_array *array)
{
	u64 hash = sonde_hash_words(array, array->seed[0], caller->key,
				    array->fixed_words);
	const struct sonde_column *column;
	u32 words;

	lookup->caller = caller;
	lookup->array = array;
	lookup->words = array->fixed_words;
	for_each_long_column(column, array) {
		const u64 *key = long_key(lookup, column, &words);

		hash = sonde_hash_words(array, hash, key, words);
		lookup->words += words;
	}
	lookup->hash = hash;
	/* Hashing, and the copy that an insert makes. */
	caller->work -= LOOKUP_WORK + 2L * WORD_WORK * lookup->words;
}

/* A string's or a stack's words tell its length, so a prefix never matches. */
static bool matches(const struct sonde_lookup *lookup,
		    const struct sonde_row *row)
{
	const struct sonde_array *array = lookup->array;
	const struct sonde_column *column;
	u32 words;

	if (!sonde_words_equal(lookup->caller->key, row->key,
			       array->fixed_words))
		return false;
	for_each_long_column(column, array) {
		const u64 *key = long_key(lookup, column, &words);

		if (!sonde_words_equal(key, row->key + column->word, words))
			return false;
	}
	return true;
}

int sonde_index_find(struct sonde_lookup *lookup)
{
	struct sonde_array *array = lookup->array;
	struct sonde_caller *caller = lookup->caller;

	/* Pairs with the release in sonde_link_row(). */
	lookup->row = smp_load_acquire(sonde_bucket(array, lookup->hash));
	while (lookup->row) {
		const struct sonde_row *row = sonde_row(array, lookup->row);
		int err = sonde_spend_atomic(caller, CHAIN_WORK);

		if (err)
			return err;
		if (row->hash == lookup->hash) {
			caller->work -= (long)WORD_WORK * lookup->words;
			if (matches(lookup, row))
				break;
		}
		lookup->row = READ_ONCE(row->chain);
	}
	return sonde_spend_atomic(caller, 0);
}

bool sonde_index_insert(struct sonde_lookup *lookup)
{
	struct sonde_array *array = lookup->array;
	const struct sonde_column *column;
	u32 number = sonde_take_row(array), i;
	struct sonde_row *row = sonde_row(array, number);

	if (!number)
		return false;
	for (i = 0; i < array->fixed_words; i++)
		row->key[i] = lookup->caller->key[i];
	for_each_long_column(column, array)
		sonde_value_copy(row->key + column->word, column->type.kind,
				 column->type.size,
				 (u64 *)lookup->caller->key[column->argument]);
	sonde_link_row(array, row, number, lookup->hash);
	lookup->row = number;
	return true;
}

int sonde_index_unchain(struct sonde_caller *caller, struct sonde_array *array,
			u32 number)
{
	struct sonde_row *row = sonde_row(array, number);
	u32 *at = sonde_bucket(array, row->hash);

	while (*at != number) {
		int err = sonde_spend_atomic(caller, CHAIN_WORK);

		if (err)
			return err;
		at = &sonde_row(array, *at)->chain;
	}
	WRITE_ONCE(*at, row->chain);
	return 0;
}

void sonde_view_erase(struct sonde_caller *caller, struct sonde_array *array,
		      u32 row)
{
	u64 *value = sonde_view_value(array, row);

	caller->work -= SONDE_ERASE_WORK + 2L * array->stat.words;
	WRITE_ONCE(array->links[row].live, false);
	if (array->value.kind == SONDE_STAT)
		memset(value, 0, array->value_words * sizeof(u64));
	else
		sonde_value_clear(value, array->value.kind);
}

int sonde_index_remove(struct sonde_caller *caller, struct sonde_array *array,
		       u32 number)
{
	int err = sonde_index_unchain(caller, array, number);

	if (err)
		return err;
	sonde_view_erase(caller, array, number);
	sonde_free_row(array, sonde_row(array, number), number);
	return 0;
}
