// SPDX-License-Identifier: GPL-2.0
/* Encodes and decodes the numbers, strings and lists of session metadata. */
#include "session/codec.h"

#include <string.h>
#include <sys/param.h>

#include "object/elf/symtab.h"

#define MORE 0x80

static uint64_t read_number(struct codec *c)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; c->left && shift < 64; shift += 7) {
		c->left--;
		value |= (uint64_t)(*c->in & ~MORE) << shift;
		if (!(*c->in++ & MORE))
			return value;
	}
	codec_require(c, false);
	return 0;
}

uint64_t codec_number(struct codec *c, uint64_t value, uint64_t most)
{
	uint64_t rest = value;

	if (c->reading) {
		value = read_number(c);
		codec_require(c, value <= most);
		return c->failed ? 0 : value;
	}
	for (; rest >= MORE; rest >>= 7)
		buffer_putc(c->arena, &c->out, (char)(rest | MORE));
	buffer_putc(c->arena, &c->out, (char)rest);
	return value;
}

const char *codec_bytes(struct codec *c, const char *bytes, size_t *length)
{
	*length = codec_number(c, *length, SIZE_MAX);
	if (!c->reading) {
		buffer_add(c->arena, &c->out, bytes ?: "", *length);
		return bytes;
	}
	codec_require(c, *length <= c->left);
	*length = MIN(*length, c->left);
	bytes = arena_strndup(c->arena, (const char *)c->in, *length);
	c->in += *length;
	c->left -= *length;
	return bytes;
}

const char *codec_name(struct codec *c, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	name = codec_bytes(c, name, &length);
	return c->reading ? symtab_clean_name(c->arena, name) : name;
}

void *codec_list(struct codec *c, const void *items, size_t *count, size_t most,
		 size_t size)
{
	/* An item takes a byte at least, which bounds what bad input can ask. */
	*count = codec_number(c, *count, MIN(most, c->left));
	if (c->reading || !*count)
		return arena_alloc(c->arena, (*count + 1) * size);
	return arena_copy(c->arena, items, *count * size);
}
