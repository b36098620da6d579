/* SPDX-License-Identifier: GPL-2.0 */
/* An aggregation's rows, in the tool's memory. */
#ifndef SONDE_OUTPUT_AGGREGATE_ROWSET_H
#define SONDE_OUTPUT_AGGREGATE_ROWSET_H

#include "base/map.h"
#include "output/aggregate/statistic.h"
#include "output/text/resolver.h"

/* How an aggregation's rows are held. */
struct tally_shape {
	const struct program_aggregation *aggregation;
	const struct sonde_array_desc *desc; /* NULL if it has no array */
	const struct piece *keys[SONDE_MAX_KEYS];
	size_t key_count;
};

/* A key as it is compared. */
struct tally_key {
	const char *text; /* NULL for a number */
	uint64_t number;
};

struct tally_row {
	struct row held; /* its keys, as the array has them */
	struct total total;
	/* Only after tally_merge(): */
	struct tally_key *keys;
	const char *identity; /* all of @keys, as bytes */
	size_t identity_size;
};

/* Starts zeroed. Either of the two calls below fills it, but not both. */
struct tally {
	struct arena arena;
	struct map index;
	VEC(struct tally_row *) rows;
};

/* Returns false if the layout does not describe the array. */
bool tally_shape_init(struct tally_shape *shape, const struct program *program,
		      const struct program_aggregation *aggregation);

/*
 * Takes one row of the array. A row that comes again replaces itself, so none is
 * counted twice. Returns false if it is malformed.
 */
bool tally_read(struct tally *tally, const struct tally_shape *shape,
		struct row *row);
/* Adds a copy of @more. Rows whose keys print alike become one. */
void tally_merge(struct tally *tally, const struct tally_shape *shape,
		 struct resolver *resolver, const struct tally *more);
/* Leaves it empty and usable. */
void tally_free(struct tally *tally);

#endif
