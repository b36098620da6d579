/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the pieces of a format, from the values that they take. */
#ifndef SONDE_OUTPUT_TEXT_PIECES_H
#define SONDE_OUTPUT_TEXT_PIECES_H

#include "output/text/printer_state.h"

enum piece_value_kind {
	HOLDS_OTHER, /* not one value, so it cannot be a key */
	HOLDS_WORD,
	HOLDS_STRING,
	HOLDS_STACK,
};

enum piece_value_kind piece_holds(const struct piece *piece);
/* These two take only a piece that holds one value. */
void piece_skip(const struct piece *piece, struct row *values);
/* Prints the value with no width, precision or escapes. */
void piece_unformatted(struct text *text, struct resolver *resolver,
		       const struct piece *piece, struct row *values);

/* Here and below, a result of false means that the values are malformed. */
bool piece_print(struct text *text, struct printer *printer,
		 const struct piece *piece, struct row *values);

/* headings.c */
bool heading_print(struct text *text, struct printer *p, struct row *values);
bool flow_print(struct text *text, struct printer *p, struct row *values);
/* The title before offset 0 starts with a newline. */
bool dump_print(struct text *text, struct row *values);
/* In local time. @conversion is that of a PIECE_DATE. */
void date_print(struct text *text, uint64_t ns, char conversion);

/* histogram.c */
void histogram_print(struct text *text, const struct piece *piece,
		     const __u64 *counts);

/* fast_format.c. A format is compiled once, and adds to the pending text. */
const struct fast_format *fast_format_compile(struct arena *arena,
					      const struct format *format);
bool fast_format_print(struct printer *p, const struct fast_format *fast_format,
		       const char *values, size_t size);

#endif
