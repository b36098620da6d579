// SPDX-License-Identifier: GPL-2.0
/* Growing arrays and strings in an arena. */
#include "base/vec.h"

#include <string.h>

void *vec_grow(struct arena *arena, void *items, size_t count, size_t *room,
	       size_t more, size_t size)
{
	void *larger;

	if (items && count + more <= *room) {
		memset((char *)items + count * size, 0, more * size);
		return items;
	}
	*room = 2 * (count + more);
	larger = arena_alloc(arena, *room * size);
	return items ? memcpy(larger, items, count * size) : larger;
}

void buffer_add(struct arena *arena, struct buffer *buffer, const void *data,
		size_t size)
{
	buffer->data = vec_grow(arena, buffer->data, buffer->length,
				&buffer->room, size + 1, 1);
	if (size)
		memcpy(buffer->data + buffer->length, data, size);
	buffer->length += size;
}

void buffer_putc(struct arena *arena, struct buffer *buffer, char c)
{
	buffer_add(arena, buffer, &c, 1);
}

void buffer_puts(struct arena *arena, struct buffer *buffer, const char *text)
{
	buffer_add(arena, buffer, text, strlen(text));
}

void buffer_printf(struct arena *arena, struct buffer *buffer,
		   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buffer_puts(arena, buffer, arena_vprintf(arena, format, args));
	va_end(args);
}
