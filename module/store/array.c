// SPDX-License-Identifier: GPL-2.0
/* What a handler does to one key. */
#include <linux/bitops.h>

#include "store/index.h"

/* A longer chain is left to the slow path, which pays for each link. */
#define FAST_CHAIN 8
#define FAST_KEY_WORDS 4

static void add_to(const struct sonde_array *array, u64 *words, s64 value)
{
	if (array->value.kind == SONDE_STAT)
		sonde_stat_sample(&array->stat, words, value);
	else
		words[0] += value;
}

/* The result for an update that did not fit, or @err if it was not that. */
static int settle(struct sonde_caller *caller, struct sonde_array *array,
		  int err)
{
	if (err != SONDE_FAULT_ARRAY_FULL)
		return err;
	if (!(array->flags & SONDE_ARRAY_DROP))
		return sonde_fault(caller, err, array->number);
	WRITE_ONCE(caller->dropped, caller->dropped + 1);
	return 0;
}

/* Give an absent key of a per-CPU array a row. Another CPU may be first. */
static int insert_percpu(struct sonde_lookup *lookup)
{
	struct sonde_array *array = lookup->array;
	int err = sonde_spin_lock(lookup->caller, &array->index_lock);

	if (err)
		return err;
	err = sonde_index_find(lookup);
	if (!err && !lookup->row && !sonde_index_insert(lookup))
		err = SONDE_FAULT_ARRAY_FULL;
	sonde_spin_unlock(&array->index_lock);
	return err;
}

static int insert_shared(struct sonde_lookup *lookup)
{
	struct sonde_array *array = lookup->array;

	if (array->count == array->capacity &&
	    (array->flags & SONDE_ARRAY_WRAP)) {
		u32 oldest = array->links[0].newer;
		int err = sonde_index_remove(lookup->caller, array, oldest);

		if (err)
			return err;
		sonde_view_erase(array, oldest);
		lookup->caller->work -= array->stat.words;
	}
	return sonde_index_insert(lookup) ? 0 : SONDE_FAULT_ARRAY_FULL;
}

void sonde_array_release(struct sonde_array *array)
{
	if (!sonde_is_percpu(array))
		sonde_spin_unlock(&array->index_lock);
}

/* Get the right to use the view, and look the key up. */
static int hold(struct sonde_lookup *lookup, struct sonde_caller *caller,
		struct sonde_array *array)
{
	int err;

	sonde_lookup_init(lookup, caller, array);
	if (sonde_is_percpu(array))
		err = sonde_view_open(caller, array);
	else
		err = sonde_spin_lock(caller, &array->index_lock);
	if (err)
		return err;
	err = sonde_index_find(lookup);
	if (err)
		sonde_array_release(array);
	return err;
}

/* Likewise, and make the key live. */
static int hold_for_writing(struct sonde_caller *caller,
			    struct sonde_array *array, u64 **value)
{
	struct sonde_lookup lookup;
	int err = hold(&lookup, caller, array);

	if (err)
		return err;
	if (!lookup.row)
		err = sonde_is_percpu(array) ? insert_percpu(&lookup) :
					       insert_shared(&lookup);
	if (err) {
		sonde_array_release(array);
		return err;
	}
	WRITE_ONCE(array->links[lookup.row].live, true);
	*value = sonde_view_value(array, lookup.row);
	return 0;
}

int sonde_array_hold(struct sonde_caller *caller, struct sonde_array *array,
		     const u64 **value)
{
	struct sonde_lookup lookup;
	int err = hold(&lookup, caller, array);

	*value = NULL;
	if (!err && array->links[lookup.row].live)
		*value = sonde_view_value(array, lookup.row);
	return err;
}

static int add_to_shard(struct sonde_lookup *lookup, s64 value)
{
	struct sonde_array *array = lookup->array;
	void *share = lookup->caller->share;
	struct sonde_shard *shard = sonde_shard(array, share);
	int err = sonde_spin_lock(lookup->caller, &shard->lock);

	if (err)
		return err;
	err = sonde_index_find(lookup);
	if (!err && !lookup->row)
		err = insert_percpu(lookup);
	if (!err) {
		add_to(array,
		       sonde_shard_value(array, share, lookup->row,
					 array->value_words),
		       value);
		__set_bit(lookup->row, shard->dirty);
	}
	sonde_spin_unlock(&shard->lock);
	return err;
}

int sonde_array_add(struct sonde_caller *caller, struct sonde_array *array,
		    s64 value)
{
	struct sonde_lookup lookup;
	u64 *words;
	int err;

	if (!sonde_is_percpu(array) || sonde_has_view(caller, array)) {
		err = hold_for_writing(caller, array, &words);
		if (err)
			return settle(caller, array, err);
		add_to(array, words, value);
		sonde_array_release(array);
		return 0;
	}
	sonde_lookup_init(&lookup, caller, array);
	err = add_to_shard(&lookup, value);
	if (unlikely(err == SONDE_FAULT_ARRAY_FULL)) {
		/* A report may be about to delete what fills the array. */
		sonde_outwait(caller, array->lock);
		err = add_to_shard(&lookup, value);
	}
	return settle(caller, array, err);
}

enum update {
	UPDATE_SUM,
	UPDATE_COUNT,
	UPDATE_STAT,
	UPDATES
};

/* The hot path: a short key that has a row already. */
static __always_inline int add_fast(struct sonde_caller *caller,
				    struct sonde_array *array, s64 value,
				    u32 key_words, enum update update)
{
	u64 hash =
		sonde_hash_words(array, array->seed[0], caller->key, key_words);
	u32 *bucket = sonde_bucket(array, hash >> 32);
	void *share = caller->share;
	struct sonde_shard *shard = sonde_shard(array, share);
	size_t row_bytes = sizeof(struct sonde_row) + key_words * sizeof(u64);
	u32 number, links = FAST_CHAIN;

	if (unlikely(caller->owned || !sonde_spin_try(&shard->lock)))
		return sonde_array_add(caller, array, value);
	/* Pairs with the release in sonde_index_insert(). */
	for (number = smp_load_acquire(bucket); likely(number) && links--;) {
		const struct sonde_row *row = array->rows + number * row_bytes;

		if (unlikely(!sonde_words_equal(row->key, caller->key,
						key_words))) {
			number = row->chain;
			continue;
		}
		__set_bit(number, shard->dirty);
		if (update == UPDATE_STAT)
			sonde_stat_sample(&array->stat,
					  sonde_shard_value(array, share,
							    number,
							    array->value_words),
					  value);
		else
			*sonde_shard_value(array, share, number, 1) +=
				update == UPDATE_SUM ? value : 1;
		sonde_spin_unlock(&shard->lock);
		return 0;
	}
	sonde_spin_unlock(&shard->lock);
	return sonde_array_add(caller, array, value);
}

#define DEFINE_ADDER(update, words)                                            \
	static int add_##update##_##words(struct sonde_caller *caller,         \
					  struct sonde_array *array,           \
					  s64 value)                           \
	{                                                                      \
		return add_fast(caller, array, value, words, UPDATE_##update); \
	}
#define DEFINE_ADDERS(words)       \
	DEFINE_ADDER(SUM, words)   \
	DEFINE_ADDER(COUNT, words) \
	DEFINE_ADDER(STAT, words)
#define ADDERS(words) \
	[words] = { add_SUM_##words, add_COUNT_##words, add_STAT_##words }

DEFINE_ADDERS(0)
DEFINE_ADDERS(1)
DEFINE_ADDERS(2)
DEFINE_ADDERS(3)
DEFINE_ADDERS(4)

sonde_adder *sonde_array_adder(const struct sonde_array *array)
{
	static sonde_adder *const adders[FAST_KEY_WORDS + 1][UPDATES] = {
		ADDERS(0), ADDERS(1), ADDERS(2), ADDERS(3), ADDERS(4),
	};
	enum update update = UPDATE_SUM;

	if (!sonde_is_percpu(array) || array->key_words > FAST_KEY_WORDS ||
	    array->key_words != array->fixed_words)
		return sonde_array_add;
	if (array->value.kind == SONDE_STAT)
		update = array->value_words == 1 ? UPDATE_COUNT : UPDATE_STAT;
	return adders[array->key_words][update];
}

int sonde_array_get(struct sonde_caller *caller, struct sonde_array *array,
		    u64 *result)
{
	u32 size = min(caller->room, array->value.size);
	const u64 *value;
	int err = sonde_array_hold(caller, array, &value);

	if (err)
		return err;
	if (value)
		caller->work -= 3L * sonde_value_copy(result, array->value.kind,
						      size, value);
	else
		sonde_value_clear(result, array->value.kind);
	sonde_array_release(array);
	return 0;
}

int sonde_array_set(struct sonde_caller *caller, struct sonde_array *array,
		    u64 value)
{
	struct sonde_type type = array->value;
	const u64 *from = type.kind == SONDE_INT ? &value : (u64 *)value;
	u64 *to;
	int err = hold_for_writing(caller, array, &to);

	if (err)
		return settle(caller, array, err);
	caller->work -= 3L * sonde_value_copy(to, type.kind, type.size, from);
	sonde_array_release(array);
	return 0;
}

int sonde_array_has(struct sonde_caller *caller, struct sonde_array *array,
		    u64 *result)
{
	const u64 *value;
	int err = sonde_array_hold(caller, array, &value);

	if (err)
		return err;
	*result = !!value;
	sonde_array_release(array);
	return 0;
}

int sonde_array_delete(struct sonde_caller *caller, struct sonde_array *array)
{
	struct sonde_lookup lookup;
	int err = hold(&lookup, caller, array);

	if (err)
		return err;
	caller->work -= array->stat.words;
	if (lookup.row && sonde_is_percpu(array)) {
		sonde_view_erase(array, lookup.row);
		err = sonde_view_reclaim(caller, array, lookup.row);
	} else if (lookup.row) {
		err = sonde_index_remove(caller, array, lookup.row);
		if (!err)
			sonde_view_erase(array, lookup.row);
	}
	sonde_array_release(array);
	return err;
}

int sonde_array_field(struct sonde_caller *caller, struct sonde_array *array,
		      u64 *result, u64 field)
{
	const u64 *value;
	int err = sonde_array_hold(caller, array, &value);

	if (err)
		return err;
	*result = value ? sonde_stat_field(&array->stat, value, field) : 0;
	sonde_array_release(array);
	if (!value && field != SONDE_FIELD_COUNT && field != SONDE_FIELD_SUM)
		return sonde_fault(caller, SONDE_FAULT_EMPTY, array->number);
	return sonde_spend(caller, sonde_field_work(field));
}

int sonde_array_bucket(struct sonde_caller *caller, struct sonde_array *array,
		       u64 *result, u64 bucket)
{
	const u64 *value;
	int err;

	if (bucket >= array->stat.buckets)
		return sonde_fault(caller, SONDE_FAULT_RANGE, bucket);
	err = sonde_array_hold(caller, array, &value);
	if (err)
		return err;
	*result = value ? value[array->stat.histogram + bucket] : 0;
	sonde_array_release(array);
	return 0;
}
