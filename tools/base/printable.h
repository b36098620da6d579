/* SPDX-License-Identifier: GPL-2.0 */
/* Separates text that is safe to show on a terminal from the rest. */
#ifndef SONDE_BASE_PRINTABLE_H
#define SONDE_BASE_PRINTABLE_H

#include <stdbool.h>

#include "base/text.h"

/* Returns the length of the character at @string, or 0 if it is not UTF-8. */
size_t utf8_decode(const char *string, size_t left, uint32_t *code);
/* True for C0 and C1 controls, line separators and bidirectional overrides. */
bool is_control_code(uint32_t code);

/* The length of the character at @string; 0 if it is invalid or a control. */
size_t printable_length(const char *string);
/*
 * Adds @string, with each byte of an invalid or control character as \xNN.
 * The ASCII controls in @allowed are added as they are.
 */
void text_printable(struct text *text, const char *string, size_t length,
		    const char *allowed);

#endif
