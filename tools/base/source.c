// SPDX-License-Identifier: GPL-2.0
/* Reads scripts, and turns offsets into lines and columns. */
#include "base/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"

struct source *source_from_text(struct arena *arena, const char *name,
				const char *text, size_t size)
{
	struct source *source = arena_new(arena, struct source);
	char *clean = arena_alloc(arena, size + 1);
	size_t i = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;

	/* A line may end in CR LF, or in CR alone. */
	for (; i < size; i++) {
		if (text[i] != '\r')
			clean[source->size++] = text[i];
		else if (i + 1 == size || text[i + 1] != '\n')
			clean[source->size++] = '\n';
	}
	source->name = arena_strdup(arena, name);
	source->text = clean;
	return source;
}

struct source *source_read(struct arena *arena, const char *path)
{
	bool piped = !strcmp(path, "-");
	FILE *file = piped ? stdin : fopen(path, "re");
	struct buffer text = { 0 };
	char block[8192];
	int error = 0;

	if (!file)
		return NULL;
	while (!error && !feof(file)) {
		size_t size = fread(block, 1, sizeof(block), file);

		if (ferror(file))
			error = errno;
		else if (text.length + size > SOURCE_MAX_SIZE)
			error = EFBIG;
		else
			buffer_add(arena, &text, block, size);
	}
	if (!piped)
		fclose(file);
	errno = error;
	if (error)
		return NULL;
	return source_from_text(arena, piped ? "<input>" : path,
				buffer_text(&text), text.length);
}

unsigned int position_line(struct position at)
{
	unsigned int line = 1;

	for (uint32_t i = 0; i < at.offset; i++)
		line += at.source->text[i] == '\n';
	return line;
}

unsigned int position_column(struct position at)
{
	const char *text = at.source->text;
	unsigned int column = 1;

	for (uint32_t i = at.offset; i && text[i - 1] != '\n'; i--)
		column += (text[i - 1] & 0xc0) != 0x80;
	return column;
}

struct position position_span(struct position first, struct position last)
{
	if (first.source == last.source && last.offset >= first.offset)
		first.length = last.offset + last.length - first.offset;
	return first;
}
