/* SPDX-License-Identifier: GPL-2.0 */
/* One piece of a format, and the values that it takes. */
#ifndef SONDE_OUTPUT_TEXT_PIECES_H
#define SONDE_OUTPUT_TEXT_PIECES_H

#include "output/text/printer_state.h"
#include "session/rows.h"

enum piece_value_kind {
	HOLDS_OTHER, /* not one value, so it cannot be a key */
	HOLDS_WORD,
	HOLDS_STRING,
	HOLDS_STACK,
};

enum piece_value_kind piece_holds(const struct piece *piece);
/* These three take only a piece that holds one value. */
void piece_skip(const struct piece *piece, struct row *values);
void piece_convert(struct text *text, struct resolver *resolver,
		   const struct piece *piece, struct row *values);
/* Prints the value with no width, precision or escapes. */
void piece_unformatted(struct text *text, struct resolver *resolver,
		       const struct piece *piece, struct row *values);

/* Returns false if the values do not fit it. */
bool piece_print(struct text *text, struct printer *printer,
		 const struct piece *piece, struct row *values);

#endif
