/* SPDX-License-Identifier: GPL-2.0 */
/* Text on its way out, and the printf conversions that add to it. */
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

/* One conversion, with the meaning that struct piece gives its fields. */
struct conversion {
	char letter;
	uint32_t flags;
	unsigned int width;
	unsigned int precision;
};

void text_grow(struct text *text, size_t more);
void text_free(struct text *text);

/* Its end, with room for @size bytes and a NUL. */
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

void text_integer(struct text *text, const struct conversion *how,
		  uint64_t value);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* As between the quotes of a string in C. */
void text_escaped(struct text *text, const char *string, size_t length);
/* As "0x1f". */
void text_hex(struct text *text, uint64_t value);
/* Cuts and pads what was added since @start, as "%s" does to a string. */
void text_fit(struct text *text, size_t start, const struct conversion *how);

/* Writes it all and empties it. Returns 0 or a negative errno. */
int text_write(struct text *text, int fd);

#endif
