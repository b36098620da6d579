// SPDX-License-Identifier: GPL-2.0
/*
 * The commonest operations, specialised by the layout of the key. Each leaves
 * whatever is unusual to its general form in array.c, before it changes anything.
 */
#include <linux/bitops.h>

#include "store/index.h"

/* A longer chain is left to the slow path, which pays for each link. */
#define FAST_CHAIN 8
#define FAST_KEY_WORDS 4
#define FRAME_WORK 12

enum update {
	UPDATE_SUM,
	UPDATE_COUNT,
	UPDATE_STAT,
	UPDATES
};

static __always_inline struct sonde_row *
short_row(const struct sonde_array *array, size_t number, u32 words)
{
	return array->rows +
	       number * (sizeof(struct sonde_row) + words * sizeof(u64));
}

static __always_inline u64 short_hash(const struct sonde_caller *caller,
				      const struct sonde_array *array,
				      u32 words)
{
	return sonde_hash_words(array, array->seed[0], caller->key, words);
}

/* Under the lock of the caller's shard, which this releases. */
static __always_inline void update_row(struct sonde_array *array,
				       struct sonde_shard *shard, size_t number,
				       s64 value, enum update update)
{
	__set_bit(number, shard->dirty);
	if (update == UPDATE_STAT)
		sonde_stat_sample(&array->stat,
				  sonde_shard_value(array, shard, number,
						    array->value_words),
				  value);
	else
		*sonde_shard_value(array, shard, number, 1) +=
			update == UPDATE_SUM ? value : 1;
	sonde_spin_unlock(&shard->lock);
}

static enum update update_of(const struct sonde_array *array)
{
	if (array->value.kind != SONDE_STAT)
		return UPDATE_SUM;
	return array->value_words == 1 ? UPDATE_COUNT : UPDATE_STAT;
}

/* The rest of add_short(), from row @number, which has another key, or is 0. */
static noinline int add_after_collision(struct sonde_caller *caller,
					struct sonde_array *array, s64 value,
					size_t number)
{
	struct sonde_shard *shard = sonde_shard(array, caller->cpu_block);
	u32 links = FAST_CHAIN;

	while (number && links--) {
		number = READ_ONCE(sonde_row(array, number)->chain);
		if (number &&
		    sonde_words_equal(sonde_row(array, number)->key,
				      caller->key, array->key_words)) {
			update_row(array, shard, number, value,
				   update_of(array));
			return 0;
		}
	}
	sonde_spin_unlock(&shard->lock);
	return sonde_array_add(caller, array, value);
}

/* Per-CPU arrays: a short key that has a row, most often the first in its chain. */
static __always_inline int add_short(struct sonde_caller *caller,
				     struct sonde_array *array, s64 value,
				     u32 words, enum update update)
{
	struct sonde_shard *shard = sonde_shard(array, caller->cpu_block);
	size_t number;

	if (unlikely(caller->owned || !sonde_spin_try(&shard->lock)))
		return sonde_array_add(caller, array, value);
	/* Pairs with the release in sonde_link_row(). */
	number = smp_load_acquire(
		sonde_bucket(array, short_hash(caller, array, words)));
	if (unlikely(!number ||
		     !sonde_words_equal(short_row(array, number, words)->key,
					caller->key, words)))
		return add_after_collision(caller, array, value, number);
	update_row(array, shard, number, value, update);
	return 0;
}

/* Likewise for a key whose one long column is a stack. */
static __always_inline int add_stack(struct sonde_caller *caller,
				     struct sonde_array *array, s64 value,
				     enum update update)
{
	u32 fixed = array->fixed_words, links = FAST_CHAIN, number;
	const u64 *stack = (const u64 *)caller->key[fixed];
	u32 words = sonde_stack_words(stack);
	u32 hash = sonde_hash_words(array, short_hash(caller, array, fixed),
				    stack, words);
	struct sonde_shard *shard = sonde_shard(array, caller->cpu_block);
	const struct sonde_row *row;

	caller->work -= (long)FRAME_WORK * words;
	if (unlikely(caller->work < 0 || caller->owned ||
		     !sonde_spin_try(&shard->lock)))
		return sonde_array_add(caller, array, value);
	/* Pairs with the release in sonde_link_row(). */
	for (number = smp_load_acquire(sonde_bucket(array, hash));
	     likely(number) && links--; number = READ_ONCE(row->chain)) {
		row = sonde_row(array, number);
		if (unlikely(row->hash != hash))
			continue;
		/* The first word tells the depth, so no longer stack is read on. */
		if (!sonde_words_equal(row->key, caller->key, fixed) ||
		    !sonde_words_equal(row->key + fixed, stack, words))
			break;
		update_row(array, shard, number, value, update);
		return 0;
	}
	sonde_spin_unlock(&shard->lock);
	return sonde_array_add(caller, array, value);
}

/*
 * For shared arrays of integers. Locks the index, and sets @at to the link in
 * the key's chain that names its row, or else to the 0 that ends the chain. If
 * it returns false, it holds no lock.
 */
static __always_inline bool hold_short(struct sonde_caller *caller,
				       struct sonde_array *array, u32 hash,
				       u32 words, u32 **at)
{
	u32 links = FAST_CHAIN;

	*at = sonde_bucket(array, hash);
	if (unlikely(!sonde_spin_try(&array->index_lock)))
		return false;
	do {
		struct sonde_row *row = short_row(array, **at, words);

		if (likely(!**at ||
			   sonde_words_equal(row->key, caller->key, words)))
			return true;
		*at = &row->chain;
	} while (--links);
	sonde_spin_unlock(&array->index_lock);
	return false;
}

static __always_inline int get_short(struct sonde_caller *caller,
				     struct sonde_array *array, u64 *result,
				     u32 words)
{
	u32 *at;

	if (unlikely(!hold_short(caller, array,
				 short_hash(caller, array, words), words, &at)))
		return sonde_array_get(caller, array, result);
	*result = *at ? array->view[*at] : 0;
	sonde_spin_unlock(&array->index_lock);
	return 0;
}

static __always_inline int set_short(struct sonde_caller *caller,
				     struct sonde_array *array, u64 value,
				     u32 words)
{
	u32 hash = short_hash(caller, array, words), number, i;
	u32 *at;

	if (unlikely(!hold_short(caller, array, hash, words, &at)))
		return sonde_array_set(caller, array, value);
	number = *at;
	if (!number) {
		struct sonde_row *row;

		number = sonde_take_row(array);
		if (unlikely(!number)) {
			sonde_spin_unlock(&array->index_lock);
			return sonde_array_set(caller, array, value);
		}
		row = short_row(array, number, words);
		for (i = 0; i < words; i++)
			row->key[i] = caller->key[i];
		sonde_link_row(array, row, number, hash);
	}
	WRITE_ONCE(array->links[number].live, true);
	array->view[number] = value;
	sonde_spin_unlock(&array->index_lock);
	return 0;
}

static __always_inline int delete_short(struct sonde_caller *caller,
					struct sonde_array *array, u32 words)
{
	u32 *at;
	u32 number;

	if (unlikely(!hold_short(caller, array,
				 short_hash(caller, array, words), words, &at)))
		return sonde_array_delete(caller, array);
	number = *at;
	if (number) {
		struct sonde_row *row = short_row(array, number, words);
		struct sonde_link *link = &array->links[number];

		*at = row->chain;
		sonde_free_row(array, row, number);
		WRITE_ONCE(link->live, false);
		array->view[number] = 0;
	}
	sonde_spin_unlock(&array->index_lock);
	return 0;
}

#define DEFINE_ADDER(name, form, ...)                           \
	static int name(struct sonde_caller *caller,            \
			struct sonde_array *array, s64 value)   \
	{                                                       \
		return form(caller, array, value, __VA_ARGS__); \
	}

#define DEFINE_SHORT(words)                                            \
	DEFINE_ADDER(sum_##words, add_short, words, UPDATE_SUM)        \
	DEFINE_ADDER(count_##words, add_short, words, UPDATE_COUNT)    \
	DEFINE_ADDER(sample_##words, add_short, words, UPDATE_STAT)    \
	static int get_##words(struct sonde_caller *caller,            \
			       struct sonde_array *array, u64 *result) \
	{                                                              \
		return get_short(caller, array, result, words);        \
	}                                                              \
	static int set_##words(struct sonde_caller *caller,            \
			       struct sonde_array *array, u64 value)   \
	{                                                              \
		return set_short(caller, array, value, words);         \
	}                                                              \
	static int delete_##words(struct sonde_caller *caller,         \
				  struct sonde_array *array)           \
	{                                                              \
		return delete_short(caller, array, words);             \
	}

DEFINE_SHORT(0)
DEFINE_SHORT(1)
DEFINE_SHORT(2)
DEFINE_SHORT(3)
DEFINE_SHORT(4)
DEFINE_ADDER(sum_stack, add_stack, UPDATE_SUM)
DEFINE_ADDER(count_stack, add_stack, UPDATE_COUNT)
DEFINE_ADDER(sample_stack, add_stack, UPDATE_STAT)

#define ADDERS(key)                                  \
	{                                            \
		sum_##key, count_##key, sample_##key \
	}
#define FORMS(words)                                                    \
	{                                                               \
		ADDERS(words), get_##words, set_##words, delete_##words \
	}

static const struct forms {
	sonde_adder *add[UPDATES];
	sonde_getter *get;
	sonde_setter *set;
	sonde_deleter *delete;
} short_forms[FAST_KEY_WORDS + 1] = {
	FORMS(0), FORMS(1), FORMS(2), FORMS(3), FORMS(4),
};

static bool has_short_key(const struct sonde_array *array)
{
	return array->key_words <= FAST_KEY_WORDS &&
	       array->key_words == array->fixed_words;
}

static bool has_stack_key(const struct sonde_array *array)
{
	u32 stacks = 0, i;

	for (i = 0; i < array->column_count; i++) {
		if (array->columns[i].type.kind == SONDE_STACK)
			stacks++;
		else if (!array->columns[i].by_value)
			return false;
	}
	return stacks == 1;
}

sonde_adder *sonde_array_adder(const struct sonde_array *array)
{
	static sonde_adder *const by_stack[UPDATES] = ADDERS(stack);
	enum update update = update_of(array);

	if (!sonde_is_percpu(array))
		return sonde_array_add;
	if (has_short_key(array))
		return short_forms[array->key_words].add[update];
	return has_stack_key(array) ? by_stack[update] : sonde_array_add;
}

static const struct forms *shared_forms(const struct sonde_array *array)
{
	static const struct forms general = {
		.get = sonde_array_get,
		.set = sonde_array_set,
		.delete = sonde_array_delete,
	};

	if (sonde_is_percpu(array) || array->value.kind != SONDE_INT ||
	    !has_short_key(array))
		return &general;
	return &short_forms[array->key_words];
}

sonde_getter *sonde_array_getter(const struct sonde_array *array)
{
	return shared_forms(array)->get;
}

sonde_setter *sonde_array_setter(const struct sonde_array *array)
{
	return shared_forms(array)->set;
}

sonde_deleter *sonde_array_deleter(const struct sonde_array *array)
{
	return shared_forms(array)->delete;
}
