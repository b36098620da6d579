/* SPDX-License-Identifier: GPL-2.0 */
/* The fixed forms in DTrace's output: headings, dumps and dates. */
#ifndef SONDE_OUTPUT_TEXT_HEADINGS_H
#define SONDE_OUTPUT_TEXT_HEADINGS_H

#include "output/text/conversion.h"
#include "session/rows.h"

/* Starts zeroed. */
struct headings {
	bool titled;
	unsigned int indent;
};

/* These take their piece's values, and return false if those are malformed. */
bool heading_print(struct text *text, struct headings *headings,
		   struct row *values);
bool flow_print(struct text *text, struct headings *headings,
		struct row *values);
/* The title before offset 0 starts with a newline. */
bool dump_print(struct text *text, struct row *values);

/* In local time. @conversion is that of a PIECE_DATE. */
void date_print(struct text *text, uint64_t ns, char conversion);

#endif
