/* SPDX-License-Identifier: GPL-2.0 */
/* One row of a global or an aggregation, in the form that exporters take. */
#ifndef SONDE_OUTPUT_AGGREGATE_ENTRY_H
#define SONDE_OUTPUT_AGGREGATE_ENTRY_H

#include "base/map.h"
#include "output/aggregate/statistic.h"

/* A histogram's buckets. Each starts where the one before it ends. */
struct bucket_bounds {
	const int64_t *max; /* the greatest value of each */
	size_t count; /* 0 if there is no histogram */
	bool powers_of_two; /* the buckets cover all 64-bit integers */
};

enum entry_kind {
	ENTRY_COUNTER,
	ENTRY_GAUGE,
	ENTRY_TEXT, /* a string, a symbol or a stack */
	ENTRY_STATISTIC,
};

/**
 * struct entry - one row; valid only during the call that receives it
 * @name: of the global, with its '@' if it has one
 * @kind: of its value
 * @pieces: the type of each key, and after them that of an ENTRY_TEXT's value
 * @key_names: all different
 * @key_count: how many
 * @raw: the bytes that @pieces describe
 * @value: of a counter or a gauge
 * @divisor: from normalize(), or 0; it is not applied to the other members
 * @stat: the value of a statistic
 * @stats: which of SONDE_STAT_SUM, _MIN and _MAX it has
 * @bounds: of its buckets
 */
struct entry {
	const char *name;
	enum entry_kind kind;
	struct piece pieces[SONDE_MAX_KEYS + 1];
	const char *key_names[SONDE_MAX_KEYS];
	size_t key_count;
	struct row raw;
	int64_t value;
	int64_t divisor;
	struct statistic stat;
	uint32_t stats;
	struct bucket_bounds bounds;
};

/* Fills in @key_names, once @pieces are there. */
void entry_name_keys(struct arena *arena, struct entry *entry);
/* The global's name, without an '@' that a name follows. */
const char *entry_short_name(const struct entry *entry);

/*
 * Returns @wanted, with a suffix such as "_2" if @taken has it, and adds that
 * to @taken.
 */
const char *unique_name(struct arena *arena, struct map *taken,
			const char *wanted);
/* The same for a piece. One without a name is "stack", or @stem and @number. */
const char *piece_name(struct arena *arena, struct map *taken,
		       const struct piece *piece, const char *stem,
		       size_t number);

struct bucket_bounds bounds_of_piece(struct arena *arena,
				     const struct piece *histogram);
struct bucket_bounds
bounds_of_aggregation(struct arena *arena,
		      const struct program_aggregation *histogram);
/*
 * Sets the buckets of @stat from an array of counts, leaving out the empty
 * ones.
 */
void statistic_set_buckets(struct arena *arena, struct statistic *stat,
			   const __u64 *counts, size_t count);

#endif
