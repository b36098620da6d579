// SPDX-License-Identifier: GPL-2.0
/* Reads small files into memory. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/vec.h"

char *file_read(struct arena *arena, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;
	struct buffer text = {};
	char block[8192];
	ssize_t got;

	if (fd < 0)
		return NULL;
	while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)))) > 0)
		buffer_add(arena, &text, block, got);
	error = errno;
	close(fd);
	errno = error;
	if (got < 0)
		return NULL;
	return text.data ?: arena_strdup(arena, "");
}

bool file_read_number(const char *path, uint32_t *value)
{
	struct arena arena = {};
	char *text = file_read(&arena, path);
	bool found = text && *text >= '0' && *text <= '9';

	if (found)
		*value = strtoul(text, NULL, 10);
	arena_free(&arena);
	return found;
}
