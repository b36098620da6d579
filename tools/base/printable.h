/* SPDX-License-Identifier: GPL-2.0 */
/* Telling text that is safe to show from the rest. */
#ifndef SONDE_BASE_PRINTABLE_H
#define SONDE_BASE_PRINTABLE_H

#include <stdbool.h>

#include "base/text.h"

/* The length of the UTF-8 character in the @left bytes at @string, or 0. */
size_t plain_decode(const char *string, size_t left, uint32_t *code);
/* Control codes, and what breaks a line or turns the text around. */
bool plain_is_command(uint32_t code);

/* Of the character at @string; 0 unless it is valid UTF-8 and commands nothing. */
size_t plain_length(const char *string);
/* Adds each byte of any other as \xNN, but for newlines and tabs. */
void text_harmless(struct text *text, const char *string, size_t length);

#endif
