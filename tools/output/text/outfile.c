// SPDX-License-Identifier: GPL-2.0
/* Opens and rotates the output file. */
#include "output/text/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

/* No series gets this far. A longer number in a name is probably a date. */
#define MAX_DIGITS 7

static const char *name_now(struct outfile *file)
{
	time_t now = time(NULL);
	char name[PATH_MAX];

	if (strchr(file->name, '%') &&
	    strftime(name, sizeof(name), file->name, localtime(&now)))
		return arena_strdup(&file->arena, name);
	return file->name;
}

static bool is_series_number(const char *text)
{
	size_t length = strspn(text, "0123456789");

	return length && length <= MAX_DIGITS && !text[length] &&
	       (*text != '0' || length == 1);
}

/*
 * Removes STEM0, STEM1 and so on. If one cannot be removed, it becomes the last
 * path, for the error message.
 */
static int remove_series(struct outfile *file, const char *stem)
{
	string_vec endings = file_list(&file->arena, stem);

	vec_for_each(ending, &endings) {
		char *path = arena_printf(&file->arena, "%s%s", stem, *ending);
		struct stat status;
		int error;

		if (!is_series_number(*ending) || lstat(path, &status) ||
		    !S_ISREG(status.st_mode) || !unlink(path) ||
		    errno == ENOENT)
			continue;
		error = errno;
		vec_push(&file->arena, &file->paths, path);
		return error;
	}
	return 0;
}

static int add_path(struct outfile *file)
{
	const char *path = name_now(file);

	if (file->max_bytes || file->paths.count) {
		char *stem = arena_printf(&file->arena, "%s.", path);
		int error = map_get(&file->series, stem) ?
				    0 :
				    remove_series(file, stem);

		if (error)
			return error;
		map_put(&file->arena, &file->series, stem, file);
		path = arena_printf(&file->arena, "%s%zu", stem,
				    file->paths.count);
	}
	vec_push(&file->arena, &file->paths, path);
	return 0;
}

int outfile_close(struct outfile *file)
{
	int error = file->fd > 0 && close(file->fd) ? errno : 0;

	file->fd = -1;
	return error;
}

int outfile_next(struct outfile *file)
{
	int error = outfile_close(file) ?: add_path(file);
	size_t count = file->paths.count;

	if (error)
		return error;
	file->bytes = 0;
	file->fd = open(outfile_path(file),
			O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (file->fd < 0)
		return errno;
	if (file->max_files && count > file->max_files)
		unlink(file->paths.items[count - file->max_files - 1]);
	return 0;
}

int outfile_append(struct outfile *file)
{
	vec_push(&file->arena, &file->paths, file->name);
	file->fd = open(file->name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
			0666);
	return file->fd < 0 ? errno : 0;
}

int outfile_reserve(struct outfile *file, size_t bytes)
{
	int error = 0;

	if (file->max_bytes && file->bytes &&
	    file->bytes + bytes > file->max_bytes)
		error = outfile_next(file);
	file->bytes += bytes;
	return error;
}
