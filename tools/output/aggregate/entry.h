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

/* One row. It is valid only during the call that receives it. */
struct entry {
	const char *name; /* of the global, with its '@' if it has one */
	enum entry_kind kind;
	/* The type of each key, and after them that of an ENTRY_TEXT's value. */
	struct piece pieces[SONDE_MAX_KEYS + 1];
	const char *key_names[SONDE_MAX_KEYS]; /* all different */
	size_t key_count;
	struct row raw; /* the bytes that @pieces describe */
	int64_t value; /* of a counter or a gauge */
	int64_t divisor; /* from normalize(), or 0; not applied to the others */
	struct statistic stat;
	uint32_t stats; /* which of SONDE_STAT_SUM, _MIN and _MAX @stat has */
	struct bucket_bounds bounds;
};

/* Fills in @key_names, once @pieces are there. */
void entry_name_keys(struct arena *arena, struct entry *entry);
/* The global's name, without an '@' that a name follows. */
const char *entry_short_name(const struct entry *entry);

/* Adds @wanted to @taken, with a suffix such as "_2" if it is there already. */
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
/* Sets the buckets of @stat from @counts, leaving out the empty ones. */
void statistic_set_buckets(struct arena *arena, struct statistic *stat,
			   const __u64 *counts, size_t count);

#endif
