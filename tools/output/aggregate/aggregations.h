/* SPDX-License-Identifier: GPL-2.0 */
/* A D program's aggregations: what the tool keeps of them, and their tables. */
#ifndef SONDE_OUTPUT_AGGREGATE_AGGREGATIONS_H
#define SONDE_OUTPUT_AGGREGATE_AGGREGATIONS_H

#include "output/text/printer_state.h"
#include "session/rows.h"

/*
 * Prints each by its own layout, as it is now: @all of them, or those that no
 * table has shown. It changes none, and leaves the flushing to the caller.
 * Returns 0 or a negative errno.
 */
int aggregations_print(struct printer *printer, struct session *session,
		       bool all);
/* Likewise, just the program's aggregation @index. */
int aggregation_print(struct printer *printer, struct session *session,
		      size_t index);

/* The rest is for the printer. This is told of every record. */
void aggregations_advance(struct printer *printer, uint64_t time);
/* Carries out any order but FORMAT_STATUS. Returns 0 or -EBADMSG. */
int aggregations_obey(struct printer *printer, const struct format *order,
		      struct row values, uint64_t time);
bool aggregations_are_waiting(const struct aggregations *all);
void aggregations_free(struct aggregations *all);

#endif
