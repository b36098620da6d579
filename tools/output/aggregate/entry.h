/* SPDX-License-Identifier: GPL-2.0 */
/* A row of either language's globals, on its way to another program. */
#ifndef SONDE_OUTPUT_AGGREGATE_ENTRY_H
#define SONDE_OUTPUT_AGGREGATE_ENTRY_H

#include "base/map.h"
#include "output/aggregate/statistic.h"

/* A histogram's buckets. Each starts where the one before it ends. */
struct scale {
	const int64_t *most; /* the greatest value of each */
	size_t count; /* 0 if there is no histogram */
	bool powers; /* of two, from the least integer to the greatest */
};

enum entry_kind {
	ENTRY_COUNTER,
	ENTRY_GAUGE,
	ENTRY_TEXT, /* a string, a symbol or a stack */
	ENTRY_STATISTIC,
};

/**
 * struct entry - lasts only for the call that it is given to
 * @name: of the global, with its '@' if it has one
 * @kind: of its value
 * @pieces: how each key is held, and after them an ENTRY_TEXT's value
 * @key_names: all different
 * @key_count: how many
 * @held: what @pieces take
 * @value: of a counter or a gauge
 * @divisor: from normalize(), which no figure here has had applied; or 0
 * @total: of a statistic
 * @stats: which of SONDE_STAT_SUM, _MIN and _MAX it has
 * @scale: for its buckets
 */
struct entry {
	const char *name;
	enum entry_kind kind;
	struct piece pieces[SONDE_MAX_KEYS + 1];
	const char *key_names[SONDE_MAX_KEYS];
	size_t key_count;
	struct row held;
	int64_t value;
	int64_t divisor;
	struct total total;
	uint32_t stats;
	struct scale scale;
};

/* Fills in @key_names, once @pieces are there. */
void entry_name_keys(struct arena *arena, struct entry *entry);
/* The global's name, without an '@' that a name follows. */
const char *entry_bare_name(const struct entry *entry);

/* @wanted, or with "_2" and so on after it if @taken has it. It is then taken. */
const char *unique_name(struct arena *arena, struct map *taken,
			const char *wanted);
/* Likewise for a piece. If it has no name, "stack" or else @stem and @number. */
const char *piece_name(struct arena *arena, struct map *taken,
		       const struct piece *piece, const char *stem,
		       size_t number);

struct scale scale_of_piece(struct arena *arena, const struct piece *histogram);
struct scale scale_of_aggregation(struct arena *arena,
				  const struct program_aggregation *histogram);
/* Gives @total the buckets that @counts has anything in. */
void total_set_buckets(struct arena *arena, struct total *total,
		       const __u64 *counts, size_t count);

#endif
