// SPDX-License-Identifier: GPL-2.0
/* Expands FUNCTION and FILE:FUNCTION, as given on a command line, to probe points. */
#include <string.h>

#include "lang/language.h"

static const char *quoted(struct arena *arena, const char *text, size_t length)
{
	struct buffer out = {};

	for (size_t i = 0; i < length; i++) {
		if (text[i] == '"' || text[i] == '\\')
			buffer_putc(arena, &out, '\\');
		buffer_putc(arena, &out, text[i]);
	}
	return arena_printf(arena, "\"%s\"", buffer_text(&out));
}

const char *expand_probe_shorthand(struct arena *arena, const char *text)
{
	const char *colon = strchr(text, ':');
	bool is_library = !strncmp(text, "lib", 3) && !strchr(text, '/');

	if (strchr(text, '"') || !strncmp(text, "syscall_any", 11))
		return text;
	if (colon)
		return arena_printf(
			arena,
			is_library ? "process.library(%s).function(%s)" :
				     "process(%s).function(%s)",
			quoted(arena, text, colon - text),
			quoted(arena, colon + 1, strlen(colon + 1)));
	if (strpbrk(text, ".("))
		return text;
	return arena_printf(arena, "kprobe.function(%s)",
			    quoted(arena, text, strlen(text)));
}
