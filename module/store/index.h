/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of an array, for the files of this folder. See array.h. */
#ifndef SONDE_STORE_INDEX_H
#define SONDE_STORE_INDEX_H

#include "arch/base.h"
#include "store/array.h"
#include "store/value.h"

#define SONDE_ERASE_WORK 50

/* What a hit reads. It does not change while the row is in the index. */
struct sonde_row {
	u32 chain;
	u32 hash;
	u64 key[];
};

/* The rows in the index form a circular list by age, with row 0 as its head. */
struct sonde_link {
	u32 older, newer;
	bool live; /* the view has it */
	bool to_free; /* a clear erased it; free it unless dirty */
};

struct sonde_shard {
	struct sonde_spin lock;
	unsigned long dirty[];
};

struct sonde_walk_entry {
	s64 rank;
	u32 row;
	u32 age;
};

struct sonde_walk {
	u32 count;
	u32 next;
	u32 row;
	struct sonde_walk_entry entries[];
};

static inline size_t sonde_walk_bytes(const struct sonde_array *array)
{
	return sizeof(struct sonde_walk) +
	       array->capacity * sizeof(struct sonde_walk_entry);
}

static inline bool sonde_is_percpu(const struct sonde_array *array)
{
	return array->flags & SONDE_ARRAY_PERCPU;
}

static inline struct sonde_row *sonde_row(const struct sonde_array *array,
					  u32 row)
{
	return array->rows + row * array->row_bytes;
}

static inline u64 *sonde_view_value(const struct sonde_array *array, u32 row)
{
	return array->view + (size_t)row * array->value_words;
}

static inline struct sonde_shard *sonde_shard(const struct sonde_array *array,
					      void *cpu_block)
{
	return cpu_block + array->shard;
}

static __always_inline u64 *sonde_shard_value(const struct sonde_array *array,
					      struct sonde_shard *shard,
					      size_t row, u32 words)
{
	return (u64 *)((void *)shard + array->shard_values) + row * words;
}

/* The seeds are secret, so a traced process cannot choose keys that collide. */
static __always_inline u64 sonde_hash_words(const struct sonde_array *array,
					    u64 hash, const u64 *words,
					    u32 count)
{
	u32 i;

	for (i = 0; i < count; i += 2) {
		u64 second = i + 1 < count ? words[i + 1] : 0;

		hash = sonde_fold(hash ^ words[i], second ^ array->seed[1]);
	}
	return hash;
}

static inline u32 *sonde_bucket(const struct sonde_array *array, u32 hash)
{
	return array->buckets + (hash & array->bucket_mask);
}

/* These three need the index lock. Take gives 0 if the array is full. */
static __always_inline u32 sonde_take_row(struct sonde_array *array)
{
	u32 row = array->free;

	if (likely(row)) {
		array->free = sonde_row(array, row)->chain;
		return row;
	}
	if (array->highest == array->capacity)
		return 0;
	WRITE_ONCE(array->highest, array->highest + 1);
	return array->highest;
}

/* Publish a taken row, whose key is filled in. */
static __always_inline void sonde_link_row(struct sonde_array *array,
					   struct sonde_row *row, size_t number,
					   u32 hash)
{
	u32 *bucket = sonde_bucket(array, hash);
	struct sonde_link *links = array->links;
	u32 newest = links[0].older;

	row->hash = hash;
	row->chain = *bucket;

	links[number].older = newest;
	WRITE_ONCE(links[number].newer, 0);
	/* Lookups and the view's owner follow these two without the lock. */
	smp_store_release(&links[newest].newer, number);
	smp_store_release(bucket, number);
	links[0].older = number;
	WRITE_ONCE(array->count, array->count + 1);
}

/* Free a row that is in no chain. */
static __always_inline void sonde_free_row(struct sonde_array *array,
					   struct sonde_row *row, u32 number)
{
	struct sonde_link *links = array->links;
	u32 older = links[number].older, newer = links[number].newer;

	WRITE_ONCE(links[older].newer, newer);
	links[newer].older = older;
	row->chain = array->free;
	array->free = number;
	WRITE_ONCE(array->count, array->count - 1);
}

/* The caller's key, and what is known of it. */
struct sonde_lookup {
	struct sonde_caller *caller;
	struct sonde_array *array;
	u32 hash;
	u32 words; /* that a comparison may read */
	u32 row; /* 0 if absent */
};

void sonde_lookup_init(struct sonde_lookup *lookup, struct sonde_caller *caller,
		       struct sonde_array *array);
/*
 * Needs the index lock; or, if per-CPU, the view or a shard's lock. With only
 * the last, it can miss a row that the view's owner is trying to free.
 */
int sonde_index_find(struct sonde_lookup *lookup);
/* These need the index lock. Insert is for an absent key, and false if full. */
bool sonde_index_insert(struct sonde_lookup *lookup);
/* Take a row out of its chain. A lookup that has reached it can still go on. */
int sonde_index_unchain(struct sonde_caller *caller, struct sonde_array *array,
			u32 number);
/* Clear a row's value in the merged view, and mark it as not live. */
void sonde_view_erase(struct sonde_caller *caller, struct sonde_array *array,
		      u32 row);
/* Unchain, erase and free a row of a shared array. */
int sonde_index_remove(struct sonde_caller *caller, struct sonde_array *array,
		       u32 number);

/* Whether the caller has made the view of a per-CPU array. */
static inline bool sonde_has_view(const struct sonde_caller *caller,
				  const struct sonde_array *array)
{
	return (caller->owned & BIT_ULL(array->lock)) &&
	       array->view_turn == caller->store->locks[array->lock].turn;
}

/* Check that the caller owns the array, and make its view if it has shards. */
int sonde_view_open(struct sonde_caller *caller, struct sonde_array *array);
/* Free a row of a per-CPU array that was erased, unless it is dirty. */
int sonde_view_reclaim(struct sonde_caller *caller, struct sonde_array *array,
		       u32 row);

#endif
