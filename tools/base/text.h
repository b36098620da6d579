/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A growing output buffer on the heap, which a long-running loop can fill, write
 * and reuse. For a string that lives as long as an arena, see struct buffer.
 */
#ifndef SONDE_BASE_TEXT_H
#define SONDE_BASE_TEXT_H

#include <stdint.h>
#include <string.h>

#include "base/arena.h"

/* Starts zeroed. It holds any bytes, and has no NUL after them. */
struct text {
	char *data;
	size_t length;
	size_t room;
};

void text_grow(struct text *text, size_t more);
void text_free(struct text *text);

/* Returns the end of the text, with room after it for @size bytes and a NUL. */
static inline char *text_room(struct text *text, size_t size)
{
	if (text->room - text->length <= size)
		text_grow(text, size);
	return text->data + text->length;
}

/* Adds @size bytes for the caller to fill. */
static inline char *text_extend(struct text *text, size_t size)
{
	char *end = text_room(text, size);

	text->length += size;
	return end;
}

static inline void text_add(struct text *text, const void *data, size_t size)
{
	memcpy(text_extend(text, size), data, size);
}

static inline void text_puts(struct text *text, const char *string)
{
	text_add(text, string, strlen(string));
}

static inline void text_fill(struct text *text, char c, size_t count)
{
	if (count)
		memset(text_extend(text, count), c, count);
}

void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Add a number in decimal, faster than text_printf(). */
void text_unsigned(struct text *text, uint64_t value);
void text_signed(struct text *text, int64_t value);
/* Adds a varint (LEB128): seven bits to a byte, the lowest first. */
void text_varint(struct text *text, uint64_t value);

/* Writes it all and empties it. Returns 0 or a negative errno. */
int text_write(struct text *text, int fd);

#endif
