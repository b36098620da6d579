// SPDX-License-Identifier: GPL-2.0
/*
 * The merged view of an array: merging, clearing and dumping it, under its
 * session lock.
 */
#include <linux/bitops.h>

#include "store/index.h"

/* Rows of a shared array that are freed in one go, while its hits wait. */
#define BATCH 64
/* Likewise for a merge: the work that it does under one hold of a shard's lock. */
#define DRAIN_WORK 16384
#define SCAN_WORDS 1024

#define SHARD_WORK 60
#define SCAN_WORK 40
#define ROW_WORK 12
#define MOVE_WORK 60
#define WORD_WORK 8
#define CHECK_SHARD_WORK 14

static u32 cpu_block_count(const struct sonde_store *store)
{
	/* Pairs with the release that publishes a CPU block. */
	return smp_load_acquire(&store->cpu_block_count);
}

static long move_work(const struct sonde_array *array)
{
	return MOVE_WORK + (long)WORD_WORK * array->value_words;
}

/* Move some of @at's rows. Another owner may have moved them meanwhile. */
static int drain(struct sonde_caller *caller, struct sonde_array *array,
		 struct sonde_shard *shard, struct sonde_merge *at)
{
	u32 word = at->words - 1;
	unsigned long rows, left;
	long work = SHARD_WORK;
	int err = sonde_spin_lock(caller, &shard->lock);

	if (err)
		return err;
	rows = at->rows & shard->dirty[word];
	for (left = rows; left && work < DRAIN_WORK; left &= left - 1) {
		u32 row = word * BITS_PER_LONG + __ffs(left);

		sonde_stat_move(&array->stat, sonde_view_value(array, row),
				sonde_shard_value(array, shard, row,
						  array->value_words));
		array->links[row].live = true;
		work += move_work(array);
	}
	WRITE_ONCE(shard->dirty[word], shard->dirty[word] ^ rows ^ left);
	sonde_spin_unlock(&shard->lock);
	at->rows = left;
	return sonde_spend(caller, work);
}

/* Go on to the next word that has dirty rows, unless that is far. */
static int scan(struct sonde_caller *caller, const struct sonde_shard *shard,
		struct sonde_merge *at, u32 words)
{
	u32 from = at->words, word = from, end = min(from + SCAN_WORDS, words);
	unsigned long rows = 0;

	for (; !rows && word < end; word++)
		rows = READ_ONCE(shard->dirty[word]);
	at->words = word;
	at->rows = rows;
	return sonde_spend(caller, SCAN_WORK + (long)WORD_WORK * (word - from));
}

static int merge_shard(struct sonde_caller *caller, struct sonde_array *array,
		       struct sonde_merge *at)
{
	struct sonde_shard *shard =
		sonde_shard(array, caller->store->cpu_blocks[at->cpu_block]);
	u32 rows = READ_ONCE(array->highest) + 1, words = BITS_TO_LONGS(rows);
	int err = 0;

	while (!err && (at->rows || at->words < words))
		err = at->rows ? drain(caller, array, shard, at) :
				 scan(caller, shard, at, words);
	return err;
}

int sonde_array_merge(struct sonde_caller *caller, struct sonde_array *array,
		      struct sonde_merge *at)
{
	u32 cpu_blocks =
		sonde_is_percpu(array) ? cpu_block_count(caller->store) : 0;

	for (; at->cpu_block < cpu_blocks; at->cpu_block++, at->words = 0) {
		int err = merge_shard(caller, array, at);

		if (err)
			return err;
	}
	return 0;
}

u64 sonde_array_merge_work(const struct sonde_array *array, u32 rows,
			   u32 cpu_blocks)
{
	return (u64)cpu_blocks * rows * move_work(array);
}

int sonde_view_open(struct sonde_caller *caller, struct sonde_array *array)
{
	struct sonde_merge start = {};
	int err;

	if (!(caller->owned & BIT_ULL(array->lock)))
		return SONDE_FAULT_LOCKING;
	if (!sonde_is_percpu(array) || sonde_has_view(caller, array))
		return 0;
	err = sonde_array_merge(caller, array, &start);
	if (!err)
		array->view_turn = caller->store->locks[array->lock].turn;
	return err;
}

/* Wait for the hits that are under way, and gather one word of all dirty bits. */
static int find_dirty(struct sonde_caller *caller, struct sonde_array *array,
		      u32 word, unsigned long *dirty)
{
	void **cpu_block = caller->store->cpu_blocks;
	void **end = cpu_block + cpu_block_count(caller->store);
	unsigned long bits = 0;

	caller->work -= CHECK_SHARD_WORK * (end - cpu_block);
	for (; cpu_block < end; cpu_block++) {
		const struct sonde_shard *shard =
			sonde_shard(array, *cpu_block);

		while (unlikely(sonde_spin_is_taken(&shard->lock)))
			if (sonde_wait(caller))
				return SONDE_END_BUSY;
		bits |= READ_ONCE(shard->dirty[word]);
	}
	*dirty = bits;
	return 0;
}

static void rechain(struct sonde_array *array, u32 number)
{
	struct sonde_row *row = sonde_row(array, number);
	u32 *bucket = sonde_bucket(array, row->hash);

	WRITE_ONCE(row->chain, *bucket);
	/* As in sonde_link_row(). */
	smp_store_release(bucket, number);
}

/*
 * Free the clean ones of some erased @rows, which are bits in one @word of the
 * dirty bits. This takes no shard's lock, so hits on other keys go on. The rows
 * leave their chains first: a hit that comes later finds no row and waits for
 * the index lock, and one that came earlier shows in its shard.
 */
static int free_rows(struct sonde_caller *caller, struct sonde_array *array,
		     u32 word, unsigned long rows)
{
	unsigned long hidden = 0, dirty = ~0ul;
	u32 first = word * BITS_PER_LONG;
	int err = sonde_spin_lock(caller, &array->index_lock);

	if (err)
		return err;
	for (; rows; rows &= rows - 1) {
		err = sonde_index_unchain(caller, array, first + __ffs(rows));
		if (err)
			break;
		hidden |= BIT(__ffs(rows));
	}
	/* Pairs with sonde_spin_try(): we see a hit's lock, or it sees no row. */
	smp_mb();
	err = err ?: find_dirty(caller, array, word, &dirty);
	for (; hidden; hidden &= hidden - 1) {
		u32 row = first + __ffs(hidden);

		array->links[row].to_free = false;
		if (dirty & BIT(__ffs(hidden)))
			rechain(array, row);
		else
			sonde_free_row(array, sonde_row(array, row), row);
		caller->work -= 2 * SONDE_ERASE_WORK;
	}
	sonde_spin_unlock(&array->index_lock);
	return err ?: sonde_spend(caller, SHARD_WORK);
}

int sonde_view_reclaim(struct sonde_caller *caller, struct sonde_array *array,
		       u32 row)
{
	return free_rows(caller, array, row / BITS_PER_LONG,
			 BIT(row % BITS_PER_LONG));
}

static u32 next_row(const struct sonde_array *array, u32 row)
{
	/* Pairs with the release in sonde_link_row(). */
	return smp_load_acquire(&array->links[row].newer);
}

static unsigned long rows_to_free(struct sonde_caller *caller,
				  const struct sonde_array *array, u32 word)
{
	u32 first = word * BITS_PER_LONG, i;
	u32 count = min_t(u32, BITS_PER_LONG,
			  READ_ONCE(array->highest) + 1 - first);
	unsigned long rows = 0;

	for (i = 0; i < count; i++)
		rows |= (unsigned long)array->links[first + i].to_free << i;
	caller->work -= (long)ROW_WORK * count;
	return rows;
}

/* Erase all first: if a lock then fails, nothing is reported twice. */
static int clear_percpu(struct sonde_caller *caller, struct sonde_array *array)
{
	u32 rows = READ_ONCE(array->count), to_free = 0, row = 0;
	int err = 0;

	/* Any that come later are not in the view. */
	while (!err && to_free < rows && (row = next_row(array, row))) {
		sonde_view_erase(caller, array, row);
		array->links[row].to_free = true;
		to_free++;
		err = sonde_spend(caller, ROW_WORK);
	}
	for (row = next_row(array, 0); !err && row && to_free;) {
		u32 word = row / BITS_PER_LONG;
		unsigned long bits = array->links[row].to_free ?
					     rows_to_free(caller, array, word) :
					     0;

		/* Go on from a row that is sure to stay. */
		do
			row = next_row(array, row);
		while (bits && row && row / BITS_PER_LONG == word);
		to_free -= min_t(u32, to_free, hweight_long(bits));
		err = bits ? free_rows(caller, array, word, bits) :
			     sonde_spend(caller, ROW_WORK);
	}
	return err;
}

/*
 * Others may add and delete rows between batches, so each starts again at the
 * oldest.
 */
static int clear_shared(struct sonde_caller *caller, struct sonde_array *array)
{
	u32 rows = READ_ONCE(array->count), batch, row;
	int err = 0;

	while (!err && rows) {
		batch = min_t(u32, rows, BATCH);
		rows -= batch;
		err = sonde_spend(caller, 2L * SONDE_ERASE_WORK * batch) ?:
			      sonde_spin_lock(caller, &array->index_lock);
		if (err)
			break;
		while (!err && batch-- && (row = array->links[0].newer))
			err = sonde_index_remove(caller, array, row);
		sonde_spin_unlock(&array->index_lock);
	}
	return err;
}

int sonde_array_clear(struct sonde_caller *caller, struct sonde_array *array)
{
	int err = sonde_view_open(caller, array);

	if (err)
		return err;
	return sonde_is_percpu(array) ? clear_percpu(caller, array) :
					clear_shared(caller, array);
}

static bool is_live(const struct sonde_array *array, u32 row)
{
	return READ_ONCE(array->links[row].live);
}

int sonde_array_hold_next(struct sonde_caller *caller,
			  struct sonde_array *array, u32 *row)
{
	int err = *row ? 0 : sonde_view_open(caller, array);

	while (!err && *row < READ_ONCE(array->highest)) {
		++*row;
		err = sonde_spend(caller, ROW_WORK);
		if (err || !is_live(array, *row))
			continue;
		if (sonde_is_percpu(array))
			return 0;
		err = sonde_spin_lock(caller, &array->index_lock);
		if (err || is_live(array, *row))
			return err;
		sonde_spin_unlock(&array->index_lock);
	}
	*row = 0;
	return err;
}

/* Puts a value at word @at of @out, and returns where it ends. */
static u32 copy_value(u64 *out, u32 at, const u64 *value, u32 kind, u32 words)
{
	if (kind == SONDE_STRING)
		words = sonde_str_words(value);
	else if (kind == SONDE_STACK)
		words = sonde_stack_words(value);
	if (out)
		memcpy(out + at, value, words * sizeof(u64));
	return at + words;
}

u32 sonde_array_copy_row(const struct sonde_array *array, u32 row, u64 *out)
{
	const u64 *key = sonde_row(array, row)->key;
	u32 at = 0, i;

	for (i = 0; i < array->column_count; i++)
		at = copy_value(out, at, key + array->columns[i].word,
				array->columns[i].type.kind, 1);
	return copy_value(out, at, sonde_view_value(array, row),
			  array->value.kind, array->value_words);
}

int sonde_array_dump(struct sonde_caller *caller, struct sonde_array *array,
		     u32 *cursor, u64 *out, size_t *words)
{
	size_t longest = array->key_words + array->value_words;
	size_t room = *words;
	int err = 0;

	*words = 0;
	while (!err && room - *words >= longest) {
		if (*cursor >= READ_ONCE(array->highest)) {
			*cursor = array->capacity + 1;
			break;
		}
		if (is_live(array, *cursor + 1)) {
			err = sonde_spin_lock(caller, &array->index_lock);
			if (err)
				break;
			if (is_live(array, *cursor + 1))
				*words += sonde_array_copy_row(
					array, *cursor + 1, out + *words);
			sonde_spin_unlock(&array->index_lock);
		}
		++*cursor;
		err = sonde_spend(caller, ROW_WORK);
	}
	return err;
}
