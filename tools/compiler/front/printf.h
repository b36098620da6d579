/* SPDX-License-Identifier: GPL-2.0 */
/* Splits a printf format into pieces, for both languages. */
#ifndef SONDE_COMPILER_FRONT_PRINTF_H
#define SONDE_COMPILER_FRONT_PRINTF_H

#include "compiler/ir/ir.h"

/* What a language allows in "%" FLAGS [WIDTH] ["." PRECISION] [SIZE] LETTER. */
struct printf_syntax {
	const char *flags; /* of "-0+ #", and "'", which has no effect */
	const char *sizes; /* skipped, since a value has its own size */
	const char *letters;
	/* Those that may follow a '@', which makes a PIECE_TOTAL; or NULL. */
	const char *aggregation_letters;
	uint32_t alt_flags; /* what '#' sets besides SONDE_FORMAT_ALT */
	bool pointer_width; /* a '?' stands for the digits of a pointer */
};

/*
 * Adds the text and the conversions of @format to @pieces. A conversion is a
 * PIECE_INT with its letter, or 'd' for 'i'; the caller fits it to its value.
 * Returns an error without a position, whose text is NULL if there is none.
 */
struct ir_error printf_scan(struct arena *arena,
			    const struct printf_syntax *syntax,
			    const char *format, struct piece_list *pieces);

#endif
