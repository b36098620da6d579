/* SPDX-License-Identifier: GPL-2.0 */
/* Prometheus's text format. docs/formats.md says how globals map to it. */
#ifndef SONDE_OUTPUT_EXPORT_METRICS_H
#define SONDE_OUTPUT_EXPORT_METRICS_H

#include "base/map.h"
#include "output/text/printer_state.h"

/*
 * Set @session and zero the rest. Samples are gathered by family, since the
 * format wants a family's lines together.
 */
struct metrics {
	const char *session;

	struct arena arena;
	VEC(struct family *) families;
	struct map by_global; /* families, by a global's name and a suffix */
	struct map names; /* of all samples */
	struct map series; /* their raw keys, by global and labels */
};

/* From now on, the rows that @printer is given are gathered in @metrics. */
void metrics_start(struct metrics *metrics, struct printer *printer);
/*
 * Adds a metric about the session itself; a counter if @name ends in "_total".
 * Call this before any row is added.
 */
void metrics_add_session(struct metrics *metrics, const char *name,
			 const char *help, const char *cause, uint64_t value);
/* Moves all that was gathered to @out, and frees it. */
void metrics_finish(struct metrics *metrics, struct text *out);

#endif
