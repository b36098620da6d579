/* SPDX-License-Identifier: GPL-2.0 */
/* One piece of a format, and the values that it takes. */
#ifndef SONDE_OUTPUT_TEXT_PIECES_H
#define SONDE_OUTPUT_TEXT_PIECES_H

#include "output/text/printer_state.h"
#include "session/rows.h"

enum piece_holding {
	HOLDS_OTHER, /* not one value, so it cannot be a key */
	HOLDS_WORD,
	HOLDS_STRING,
	HOLDS_STACK,
};

enum piece_holding piece_holds(const struct piece *piece);
/* These three take only a piece that holds one value. */
void piece_skip(const struct piece *piece, struct row *values);
void piece_convert(struct text *text, struct resolver *resolver,
		   const struct piece *piece, struct row *values);
/* With no width, precision or escapes. */
void piece_bare(struct text *text, struct resolver *resolver,
		const struct piece *piece, struct row *values);

/* Returns false if the values do not fit it. */
bool piece_print(struct text *text, struct printer *printer,
		 const struct piece *piece, struct row *values);

#endif
