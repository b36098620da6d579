/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arrays. For handlers, unless a function says otherwise.
 *
 * One index maps a key to a row's number, so a key is stored once however many
 * CPUs there are. A row's value is in the array's merged view, "the view" for
 * short.
 *
 * A shared array has only the index and the view, both under the index's lock.
 *
 * A per-CPU array also has a shard on each CPU: what that CPU has added to each
 * row, and a dirty bit. A hit takes its own shard's lock, reads the index, and
 * writes nothing that another CPU reads often. It needs no index lock, since a
 * row is linked with one store, and once unlinked is not used again until each
 * shard's lock has been seen free.
 *
 * The view belongs to the owner of the array's session lock. It merges the
 * dirty values into the view once, and can then work without delaying any hit.
 * A delete clears the view's value, but frees the row only if no shard has it
 * dirty, so updates that came after the merge are kept for the next owner.
 *
 * A whole table on each CPU would need no index lock at all, but would store
 * every key on every CPU: some hundred times the memory, for keys like stacks.
 */
#ifndef SONDE_STORE_ARRAY_H
#define SONDE_STORE_ARRAY_H

#include "store/lock.h"
#include "store/stat.h"

/*
 * In a key, integers and strings of one unit come first and by value. Longer
 * columns follow: in a row by value, and in sonde_caller.key as pointers.
 */
struct sonde_column {
	struct sonde_type type;
	u32 word; /* in a row's key */
	u16 argument; /* in sonde_caller.key */
	bool by_value;
};

struct sonde_walk;

/* Rows are numbered from 1, so that zeroed memory is an empty array. */
struct sonde_array {
	u64 seed[2];
	u32 *buckets;
	void *rows;
	size_t row_bytes;
	size_t shard; /* its offset in a CPU block */
	size_t shard_values; /* their offset in a shard */
	u32 bucket_mask;
	u32 fixed_words; /* of the columns that go by value */
	struct sonde_stat stat;

	u32 number;
	u32 capacity;
	u32 flags;
	u32 lock;
	struct sonde_type value;
	u32 value_words;
	u32 key_words;
	u32 walk_count;
	u32 column_count;
	struct sonde_column columns[SONDE_MAX_KEYS];
	struct sonde_link *links;
	u64 *view;
	void *walks;

	struct sonde_spin index_lock ____cacheline_aligned;
	u32 count; /* rows in the index */
	u32 highest; /* the highest row ever used */
	u32 free; /* first of a chain of freed rows */
	u64 view_turn; /* the lock's turn at the last merge */
};

/*
 * Process context. Plan gives the bytes that the array needs, and lays its
 * shard out at the end of @cpu_block_bytes. Init takes that much zeroed memory.
 */
size_t sonde_array_plan(struct sonde_array *array, u32 number,
			const struct sonde_array_desc *desc,
			size_t *cpu_block_bytes);
void sonde_array_init(struct sonde_array *array, void *memory);

typedef int sonde_adder(struct sonde_caller *caller, struct sonde_array *array,
			s64 value);
typedef int sonde_getter(struct sonde_caller *caller, struct sonde_array *array,
			 u64 *result);
/* @value is an integer, or points to a string or a stack. */
typedef int sonde_setter(struct sonde_caller *caller, struct sonde_array *array,
			 u64 value);
typedef int sonde_deleter(struct sonde_caller *caller,
			  struct sonde_array *array);

sonde_adder sonde_array_add;
sonde_getter sonde_array_get;
sonde_setter sonde_array_set;
sonde_deleter sonde_array_delete;

/* The cheapest functions that do to this array what those four do. */
sonde_adder *sonde_array_adder(const struct sonde_array *array);
sonde_getter *sonde_array_getter(const struct sonde_array *array);
sonde_setter *sonde_array_setter(const struct sonde_array *array);
sonde_deleter *sonde_array_deleter(const struct sonde_array *array);

int sonde_array_has(struct sonde_caller *caller, struct sonde_array *array,
		    u64 *result);
int sonde_array_clear(struct sonde_caller *caller, struct sonde_array *array);
int sonde_array_field(struct sonde_caller *caller, struct sonde_array *array,
		      u64 *result, u64 field);
int sonde_array_bucket(struct sonde_caller *caller, struct sonde_array *array,
		       u64 *result, u64 bucket);

/*
 * The key's value, or NULL, for the caller to read until sonde_array_release().
 * Nothing is held after an error.
 */
int sonde_array_hold(struct sonde_caller *caller, struct sonde_array *array,
		     const u64 **value);
/*
 * Likewise hold the next live row after *@row, for the owner of the array's lock.
 * Start with 0. After the last it gives 0 again, and holds nothing.
 */
int sonde_array_hold_next(struct sonde_caller *caller,
			  struct sonde_array *array, u32 *row);
/*
 * Returns the words of a held row, as SONDE_IOC_ARRAY gives it, and writes them
 * to @out unless that is NULL. It reads nothing back, so @out may be a ring.
 */
u32 sonde_array_copy_row(const struct sonde_array *array, u32 row, u64 *out);
void sonde_array_release(struct sonde_array *array);

int sonde_walk_start(struct sonde_caller *caller, struct sonde_array *array,
		     u64 number, u64 how, s64 limit);
int sonde_walk_next(struct sonde_caller *caller, struct sonde_array *array,
		    u64 number, u64 *more);
int sonde_walk_key(struct sonde_caller *caller, struct sonde_array *array,
		   u64 number, u64 which, u64 *key);

/* How far a merge has got. It starts as zeros. */
struct sonde_merge {
	u32 cpu_block;
	u32 words; /* of that shard's dirty bits, that it has read */
	unsigned long rows; /* of the last of those, that are still to move */
};

/*
 * For the owner of an array's lock: move dirty values into the view, from @at
 * on. Returns 0 once it has passed every shard. After an error, such as running
 * out of work, a later owner can go on from @at.
 */
int sonde_array_merge(struct sonde_caller *caller, struct sonde_array *array,
		      struct sonde_merge *at);
/* Any context. What a merge takes if @cpu_blocks shards have @rows dirty rows each. */
u64 sonde_array_merge_work(const struct sonde_array *array, u32 rows,
			   u32 cpu_blocks);

/*
 * Write whole rows of the view to @out, as SONDE_IOC_ARRAY gives them, from
 * @cursor on and for as long as the longest possible one fits in @words. Both are
 * updated: @words to those written, and @cursor to above the capacity at the end.
 */
int sonde_array_dump(struct sonde_caller *caller, struct sonde_array *array,
		     u32 *cursor, u64 *out, size_t *words);

#endif
