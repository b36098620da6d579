/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes fields as bytes, or reads them back, so that one description of a
 * layout serves both ways. Each call takes the value to write, and returns the
 * value to go on with. After a failure, all reads give 0 or "".
 */
#ifndef SONDE_SESSION_CODEC_H
#define SONDE_SESSION_CODEC_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

struct codec {
	struct arena *arena;
	bool reading;
	bool failed;
	struct buffer out;
	const unsigned char *in;
	size_t left;
};

/* Reading fails on a number above @most. */
uint64_t codec_number(struct codec *c, uint64_t value, uint64_t most);
/* What is read has a NUL after it. */
const char *codec_bytes(struct codec *c, const char *bytes, size_t *length);
/* A string, which comes back without control characters. */
const char *codec_name(struct codec *c, const char *name);
/*
 * A list's length. Returns room for its items, which is a copy of @items when
 * writing, so that the caller can assign to them either way.
 */
void *codec_list(struct codec *c, const void *items, size_t *count, size_t most,
		 size_t size);

static inline void codec_require(struct codec *c, bool condition)
{
	if (!condition) {
		c->failed = true;
		c->left = 0;
	}
}

#define CODEC_FIELD(c, field, most) \
	((field) = (__typeof__(field))codec_number(c, (uint64_t)(field), most))

#endif
