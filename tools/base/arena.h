/* SPDX-License-Identifier: GPL-2.0 */
/* An arena: memory that is freed all at once. */
#ifndef SONDE_BASE_ARENA_H
#define SONDE_BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/*
 * Starts zeroed. Allocations are zeroed too, and never NULL: a process that
 * cannot get a few pages aborts, so callers bound what their input can ask for.
 */
struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t room;
	size_t chunk_size; /* it grows, so a small arena is cheap */
};

void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
/* Copies exactly @length bytes, and adds a NUL. */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...)
	PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args)
	PRINTF_LIKE(2, 0);
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define arena_dup(arena, object) arena_copy(arena, object, sizeof(*(object)))
#define arena_array(arena, type, count) \
	((type *)arena_alloc(arena, sizeof(type) * (count)))

#endif
