/* SPDX-License-Identifier: GPL-2.0 */
/* Prometheus's text format. docs/formats.md says how globals map to it. */
#ifndef SONDE_OUTPUT_EXPORT_METRICS_H
#define SONDE_OUTPUT_EXPORT_METRICS_H

#include "base/map.h"
#include "output/text/printer_state.h"

/* Set the first and zero the rest. A family's lines must stand together. */
struct metrics {
	const char *session;

	struct arena arena;
	VEC(struct family *) families;
	struct map by_global; /* and suffix */
	struct map names; /* of all samples */
	struct map series; /* their raw keys, by global and labels */
};

/* From now on, the rows that @printer is given are gathered in @metrics. */
void metrics_start(struct metrics *metrics, struct printer *printer);
/* A figure of the session itself. A name in "_total" is a counter's. These come first. */
void metrics_add_session(struct metrics *metrics, const char *name,
			 const char *help, const char *cause, uint64_t value);
/* Moves all that was gathered to @out, and frees it. */
void metrics_finish(struct metrics *metrics, struct text *out);

#endif
