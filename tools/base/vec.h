/* SPDX-License-Identifier: GPL-2.0 */
/* Growing arrays and text, kept in an arena. Both start zeroed. */
#ifndef SONDE_BASE_VEC_H
#define SONDE_BASE_VEC_H

#include <stdlib.h>

#include "base/arena.h"

#define NAMED_VEC(name, type) \
	struct name {         \
		type *items;  \
		size_t count; \
		size_t room;  \
	}
#define VEC(type) NAMED_VEC(, type)

typedef VEC(const char *) string_vec;

/* Returns @items, or a larger copy, with room for @more after @count. */
void *vec_grow(struct arena *arena, void *items, size_t count, size_t *room,
	       size_t more, size_t size);

/* Adds a zeroed item. Returns its address, valid until the next addition. */
#define vec_add(arena, vec)                                               \
	({                                                                \
		__auto_type vec_ = (vec);                                 \
		vec_->items = vec_grow(arena, vec_->items, vec_->count,   \
				       &vec_->room, 1,                    \
				       sizeof(__typeof__(*vec_->items))); \
		&vec_->items[vec_->count++];                              \
	})

#define vec_push(arena, vec, ...)                                \
	do {                                                     \
		__typeof__(*(vec)->items) item_ = (__VA_ARGS__); \
		*vec_add(arena, vec) = item_;                    \
	} while (0)

/* Declares @item, and points it at each item in turn. */
#define vec_for_each(item, vec)               \
	for (__auto_type item = (vec)->items; \
	     (size_t)(item - (vec)->items) < (vec)->count; item++)

/* qsort() must not be given the NULL of an empty one. */
#define vec_sort(vec, compare)                                  \
	((vec)->count ? qsort((vec)->items, (vec)->count,       \
			      sizeof(*(vec)->items), compare) : \
			(void)0)

/* A string that is freed with its arena. For streamed output, see struct text. */
struct buffer {
	char *data;
	size_t length;
	size_t room;
};

void buffer_add(struct arena *arena, struct buffer *buffer, const void *data,
		size_t size);
void buffer_putc(struct arena *arena, struct buffer *buffer, char c);
void buffer_puts(struct arena *arena, struct buffer *buffer, const char *text);
void buffer_printf(struct arena *arena, struct buffer *buffer,
		   const char *format, ...) PRINTF_LIKE(3, 4);

/* What was added, and a NUL. */
static inline const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

#endif
