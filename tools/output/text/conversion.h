/* SPDX-License-Identifier: GPL-2.0 */
/* printf's conversions, applied to a struct text. */
#ifndef SONDE_OUTPUT_TEXT_CONVERSION_H
#define SONDE_OUTPUT_TEXT_CONVERSION_H

#include "base/text.h"

/* One conversion. The fields mean the same as in struct piece. */
struct conversion {
	char letter;
	uint32_t flags;
	unsigned int width;
	unsigned int precision;
};

void text_integer(struct text *text, const struct conversion *how,
		  uint64_t value);
/* Adds @string with C's escapes, as it would be written between quotes. */
void text_escaped(struct text *text, const char *string, size_t length);
/* Adds @value in the form "0x1f". */
void text_hex(struct text *text, uint64_t value);
/* Truncates and pads what was added since @start, as "%s" does to a string. */
void text_fit(struct text *text, size_t start, const struct conversion *how);

#endif
