/* SPDX-License-Identifier: GPL-2.0 */
/* An aggregation's rows, in the tool's memory. */
#ifndef SONDE_OUTPUT_AGGREGATE_ROWSET_H
#define SONDE_OUTPUT_AGGREGATE_ROWSET_H

#include "base/map.h"
#include "output/aggregate/statistic.h"
#include "output/text/resolver.h"

/* The types of an aggregation's keys and value. */
struct row_shape {
	const struct program_aggregation *aggregation;
	const struct sonde_array_desc *desc; /* NULL if it has no array */
	const struct piece *keys[SONDE_MAX_KEYS];
	size_t key_count;
};

/* A key as it is compared. */
struct row_key {
	const char *text; /* NULL for a number */
	uint64_t number;
};

struct rowset_row {
	struct row raw; /* its keys, as the array has them */
	struct statistic stat;
	/* Only after rowset_merge(): */
	struct row_key *keys;
	const char *identity; /* all of @keys, as bytes */
	size_t identity_size;
};

/* Starts zeroed. Fill it with rowset_read() or rowset_merge(), but not both. */
struct rowset {
	struct arena arena;
	struct map index;
	VEC(struct rowset_row *) rows;
};

/* Returns false if the layout does not describe the array. */
bool row_shape_init(struct row_shape *shape, const struct program *program,
		    const struct program_aggregation *aggregation);

/*
 * Takes one row of the array. A row that comes again replaces the earlier one,
 * so none is counted twice. Returns false if it is malformed.
 */
bool rowset_read(struct rowset *rowset, const struct row_shape *shape,
		 struct row *row);
/* Adds a copy of @more. Rows whose keys print alike become one. */
void rowset_merge(struct rowset *rowset, const struct row_shape *shape,
		  struct resolver *resolver, const struct rowset *more);
/* Leaves it empty and usable. */
void rowset_free(struct rowset *rowset);

#endif
