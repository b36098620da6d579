// SPDX-License-Identifier: GPL-2.0
/* The arena allocator: it hands out pieces of chunks, and frees them together. */
#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define CHUNK_SIZE 65536

/* Without gaps between allocations, ASan would see only a chunk's two ends. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GAP 16
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define GAP 0
#endif

struct arena_chunk {
	struct arena_chunk *next;
	alignas(max_align_t) char data[];
};

static char *add_chunk(struct arena *arena, size_t size)
{
	struct arena_chunk *chunk = calloc(1, sizeof(*chunk) + size);

	if (!chunk) {
		fputs("sonde: out of memory\n", stderr);
		abort();
	}
	chunk->next = arena->chunks;
	arena->chunks = chunk;
	return chunk->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size_t taken = (size + GAP + alignof(max_align_t) - 1) &
		       -alignof(max_align_t);
	char *memory;

	if (size > CHUNK_SIZE / 4)
		return add_chunk(arena, size);
	if (taken > arena->room || !arena->next) {
		arena->chunk_size =
			MIN(4 * MAX(arena->chunk_size, taken), CHUNK_SIZE);
		arena->next = add_chunk(arena, arena->chunk_size);
		arena->room = arena->chunk_size;
	}
	memory = arena->next;
	arena->next += taken;
	arena->room -= taken;
	ASAN_POISON_MEMORY_REGION(memory + size, taken - size);
	return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	va_list again;
	char *text;
	int length;

	va_copy(again, args);
	length = vsnprintf(NULL, 0, format, again);
	va_end(again);
	if (length < 0)
		length = 0;
	text = arena_alloc(arena, (size_t)length + 1);
	vsnprintf(text, (size_t)length + 1, format, args);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void arena_free(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *chunk = arena->chunks;

		arena->chunks = chunk->next;
		free(chunk);
	}
	*arena = (struct arena){ 0 };
}
