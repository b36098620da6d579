/* SPDX-License-Identifier: GPL-2.0 */
/* A script's text, and positions in it. */
#ifndef SONDE_BASE_SOURCE_H
#define SONDE_BASE_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define SOURCE_MAX_SIZE (16 << 20)

struct source {
	const char *name;
	const char *text; /* with a NUL after it */
	size_t size;
	bool library; /* part of sonde's library, not of the user's script */
};

/* A range of bytes in a source. If @source is NULL, there is no position. */
struct position {
	const struct source *source;
	uint32_t offset;
	uint32_t length;
};

#define NOWHERE ((struct position){})

/* Both drop a byte-order mark and turn CRLF into LF. */
struct source *source_from_text(struct arena *arena, const char *name,
				const char *text, size_t size);
/* "-" is stdin. Returns NULL and sets errno on failure. */
struct source *source_read(struct arena *arena, const char *path);

/* Both count from 1, and the column counts characters. */
unsigned int position_line(struct position at);
unsigned int position_column(struct position at);
/* From the start of @first to the end of @last. */
struct position position_span(struct position first, struct position last);

#endif
