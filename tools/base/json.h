/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON, one object to a line. Commas are added as needed, judged by the
 * text's last character. For an array's element, @name is NULL.
 */
#ifndef SONDE_BASE_JSON_H
#define SONDE_BASE_JSON_H

#include <stdio.h>

#include "base/text.h"
#include "base/vec.h"

/* Starts a line's object, with its "type". */
void json_begin(struct text *text, const char *type);
void json_end(struct text *text);
/* Ends the object, writes @text to @out, and frees @text. */
void json_print_line(struct text *text, FILE *out);

/* @bracket is one of "{[" or "}]". */
void json_open(struct text *text, const char *name, char bracket);
void json_close(struct text *text, char bracket);

/* Starts a member, whose value the caller adds. */
void json_member(struct text *text, const char *name);
void json_signed(struct text *text, const char *name, int64_t number);
void json_unsigned(struct text *text, const char *name, uint64_t number);
/* As seconds, with six decimals. */
void json_seconds(struct text *text, const char *name, uint64_t ns);
/* A byte that is not UTF-8 becomes the four characters \xNN. */
void json_bytes(struct text *text, const char *name, const char *bytes,
		size_t length);
/* NULL gives null. */
void json_string(struct text *text, const char *name, const char *string);

/*
 * Writes one JSON string for a viewer to display. Control characters other than
 * newline become a visible \xNN, and '<' is escaped so that the string cannot
 * end an HTML script element.
 */
void json_write_visible(FILE *out, const char *string);
/* Writes a comma, and a member that is an array of such strings. */
void json_write_strings(FILE *out, const char *name, const string_vec *list);

#endif
