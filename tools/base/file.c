// SPDX-License-Identifier: GPL-2.0
/* Reads links, folders and small files into memory. */
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

char *file_read_link(struct arena *arena, const char *path)
{
	char text[PATH_MAX];
	ssize_t length = readlink(path, text, sizeof(text));

	return length < 0 ? NULL : arena_strndup(arena, text, length);
}

string_vec file_list(struct arena *arena, const char *prefix)
{
	const char *start = basename(prefix);
	DIR *folder = opendir(
		arena_printf(arena, "%.*s.", (int)(start - prefix), prefix));
	size_t length = strlen(start);
	const struct dirent *entry;
	string_vec rests = {};

	if (!folder)
		return rests;
	while ((entry = readdir(folder)))
		if (!strncmp(entry->d_name, start, length))
			vec_push(arena, &rests,
				 arena_strdup(arena, entry->d_name + length));
	closedir(folder);
	return rests;
}
