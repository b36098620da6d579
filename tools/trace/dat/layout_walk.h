/* SPDX-License-Identifier: GPL-2.0 */
/* A bounds-checked walk over a file, for layout.c and layout_salvage.c. */
#ifndef SONDE_TRACE_DAT_LAYOUT_WALK_H
#define SONDE_TRACE_DAT_LAYOUT_WALK_H

#include "trace/dat/layout.h"

/* The first problem is kept, and makes every later read return 0. */
struct walk {
	struct arena *arena;
	struct layout *layout;
	const char *problem;
	int error; /* an errno, if the problem is the system's */
	uint64_t last_buffer; /* the last section that an option has described */
};

static inline bool layout_contains(const struct layout *layout, uint64_t at,
				   uint64_t size)
{
	return at <= layout->size && size <= layout->size - at;
}

/* Reads a number of @size bytes, and moves @at past it. */
uint64_t walk_number(struct walk *w, uint64_t *at, size_t size);
void walk_repair(struct walk *w, uint64_t at, uint64_t value, size_t size);
bool walk_is_compressed(struct walk *w, uint64_t section);

/*
 * Repairs a file of version 7 that has lost its last options. Its sections
 * start at offset @first, and the link to the lost options is at offset @link.
 */
void walk_salvage(struct walk *w, uint64_t first, uint64_t link);

#endif
