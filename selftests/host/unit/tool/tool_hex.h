/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SONDE_UNIT_TOOL_HEX_H
#define SONDE_UNIT_TOOL_HEX_H

#include <stdlib.h>

#include "base/file.h"
#include "base/vec.h"

/* The bytes that a file spells in lines of hex digits; none if it is missing. */
static struct buffer read_hex(struct arena *arena, const char *path)
{
	const char *hex = file_read(arena, path) ?: "";
	struct buffer bytes = {};

	for (; *(hex += *hex == '\n'); hex += 2)
		buffer_putc(arena, &bytes,
			    (char)strtol((char[3]){ hex[0], hex[1] }, NULL,
					 16));
	return bytes;
}

#endif
