/* SPDX-License-Identifier: GPL-2.0 */
/* A session's state, hits and losses, for other programs. */
#ifndef SONDE_RUN_SUMMARY_H
#define SONDE_RUN_SUMMARY_H

#include "output/export/metrics.h"
#include "run/report.h"

/* The losses that the JSON output has reported so far. Starts zeroed. */
struct reported_losses {
	uint64_t counts[LOSS_CAUSES];
	uint64_t due_ms;
};

/* "starting", "running", "ended" or "failed" */
const char *summary_state(const struct sonde_status *status);
/* Why it has stopped, or "". */
const char *summary_ending(const struct sonde_status *status);

/* Adds the state, the hits and the losses to an object that is open. */
void summary_add_members(struct text *text, struct session *session);
/* An object for each loss that has grown, but at most once a second. */
void summary_print_losses(struct reported_losses *reported,
			  struct printer *printer, struct session *session);
/* The object that ends a tool's JSON. */
void summary_print(struct printer *printer, struct session *session);

void summary_add_metrics(struct metrics *metrics, struct session *session);

#endif
