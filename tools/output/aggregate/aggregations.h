/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a script's globals and aggregations, and keeps the rows of the latter. */
#ifndef SONDE_OUTPUT_AGGREGATE_AGGREGATIONS_H
#define SONDE_OUTPUT_AGGREGATE_AGGREGATIONS_H

#include "output/text/printer_state.h"

/*
 * Prints each aggregation in its default layout: @all of them, or those that
 * the program has not printed. It changes none, and leaves flushing to the
 * caller. Returns 0 or a negative errno.
 */
int aggregations_print(struct printer *printer, struct session *session,
		       bool all);
/* Likewise, just the program's aggregation @index. */
int aggregation_print(struct printer *printer, struct session *session,
		      size_t index);
/* Likewise a global, as at exit. Rows go from the largest value down. */
int variable_print(struct printer *printer, struct session *session,
		   const struct program_variable *variable);

/* The rest is for printer.c. Each record calls this, to expire snapshots. */
void aggregations_advance(struct printer *printer, uint64_t time);
/* Carries out any request but FORMAT_STATUS. Returns 0 or -EBADMSG. */
int aggregations_request(struct printer *printer, const struct format *request,
			 struct row values);
bool aggregations_are_waiting(const struct aggregations *all);
void aggregations_free(struct aggregations *all);

#endif
