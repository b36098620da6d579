// SPDX-License-Identifier: GPL-2.0
/* The general operations on one key of an array: add, get, set and delete. */
#include <linux/bitops.h>

#include "store/index.h"

#define INSERT_WORK 100

static void add_to(const struct sonde_array *array, u64 *words, s64 value)
{
	if (array->value.kind == SONDE_STAT)
		sonde_stat_sample(&array->stat, words, value);
	else
		words[0] += value;
}

/*
 * Turns a full array into a fault or a counted drop. Other errors pass through.
 */
static int handle_full(struct sonde_caller *caller, struct sonde_array *array,
		       int err)
{
	if (err != SONDE_FAULT_ARRAY_FULL)
		return err;
	if (!(array->flags & SONDE_ARRAY_DROP))
		return sonde_fault(caller, err, array->number);
	WRITE_ONCE(caller->dropped, caller->dropped + 1);
	return 0;
}

/* Under the index lock: the key's row, which another CPU may have just made. */
static int find_or_insert(struct sonde_lookup *lookup)
{
	int err = sonde_index_find(lookup);

	if (!err && !lookup->row && !sonde_index_insert(lookup))
		return SONDE_FAULT_ARRAY_FULL;
	return err;
}

static int insert_percpu(struct sonde_lookup *lookup)
{
	struct sonde_array *array = lookup->array;
	int err = sonde_spin_lock(lookup->caller, &array->index_lock);

	if (err)
		return err;
	err = find_or_insert(lookup);
	sonde_spin_unlock(&array->index_lock);
	return err;
}

static int insert_shared(struct sonde_lookup *lookup)
{
	struct sonde_array *array = lookup->array;

	if (array->count == array->capacity &&
	    (array->flags & SONDE_ARRAY_WRAP)) {
		int err = sonde_index_remove(lookup->caller, array,
					     array->links[0].newer);

		if (err)
			return err;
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

/* Add to the row that @find gives, if it gives one. */
static __always_inline int add_to_row(struct sonde_lookup *lookup, s64 value,
				      int (*find)(struct sonde_lookup *lookup))
{
	struct sonde_array *array = lookup->array;
	struct sonde_shard *shard =
		sonde_shard(array, lookup->caller->cpu_block);
	int err = sonde_spin_lock(lookup->caller, &shard->lock);

	if (err)
		return err;
	err = find(lookup);
	if (!err && lookup->row) {
		add_to(array,
		       sonde_shard_value(array, shard, lookup->row,
					 array->value_words),
		       value);
		__set_bit(lookup->row, shard->dirty);
	}
	sonde_spin_unlock(&shard->lock);
	return err;
}

static int add_to_shard(struct sonde_lookup *lookup, s64 value)
{
	struct sonde_spin *index_lock = &lookup->array->index_lock;
	int err = add_to_row(lookup, value, sonde_index_find);

	if (err || lookup->row)
		return err;
	lookup->caller->work -= INSERT_WORK;
	err = sonde_spin_lock(lookup->caller, index_lock);
	if (err)
		return err;
	err = add_to_row(lookup, value, find_or_insert);
	sonde_spin_unlock(index_lock);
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
			return handle_full(caller, array, err);
		add_to(array, words, value);
		sonde_array_release(array);
		return 0;
	}
	sonde_lookup_init(&lookup, caller, array);
	err = add_to_shard(&lookup, value);
	if (unlikely(err == SONDE_FAULT_ARRAY_FULL)) {
		/* A report may be about to delete what fills the array. */
		bool reported = sonde_wait_for_owner(caller, array->lock);

		err = add_to_shard(&lookup, value);
		if (err == SONDE_FAULT_ARRAY_FULL && !reported &&
		    !(array->flags & SONDE_ARRAY_DROP))
			return SONDE_END_BUSY;
	}
	return handle_full(caller, array, err);
}

int sonde_array_get(struct sonde_caller *caller, struct sonde_array *array,
		    u64 *result)
{
	u32 size = min(caller->dst_size, array->value.size);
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
		return handle_full(caller, array, err);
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
	if (lookup.row && sonde_is_percpu(array)) {
		sonde_view_erase(caller, array, lookup.row);
		err = sonde_view_reclaim(caller, array, lookup.row);
	} else if (lookup.row) {
		err = sonde_index_remove(caller, array, lookup.row);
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
	if (!value && sonde_field_needs_samples(field))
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
