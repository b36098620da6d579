/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of layout_open() share. */
#ifndef SONDE_TRACE_DAT_LAYOUT_WALK_H
#define SONDE_TRACE_DAT_LAYOUT_WALK_H

#include "trace/dat/layout.h"

/* The first fault sticks, and makes every later read give zeros. */
struct walk {
	struct arena *arena;
	struct layout *layout;
	const char *problem;
	int error; /* if the fault is the system's */
	uint64_t last_buffer; /* the last section that an option has described */
};

static inline bool layout_contains(const struct layout *layout, uint64_t at,
				   uint64_t size)
{
	return at <= layout->size && size <= layout->size - at;
}

/* Moves @at past it. */
uint64_t walk_number(struct walk *w, uint64_t *at, size_t size);
void walk_repair(struct walk *w, uint64_t at, uint64_t value, size_t size);
bool walk_is_compressed(struct walk *w, uint64_t section);

/*
 * For a file of version 7 that has lost its last options. Its sections start at
 * @first, and the link to those options is at @link.
 */
void walk_salvage(struct walk *w, uint64_t first, uint64_t link);

#endif
