// SPDX-License-Identifier: GPL-2.0
/* Replaces a file atomically. */
#include "base/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* In the same folder, so that it can be renamed. Returns an fd or a negative errno. */
static int open_temporary(struct arena *arena, struct atomic_file *file)
{
	int fd;

	file->temporary =
		arena_printf(arena, "%s/.sonde-XXXXXX",
			     dirname(arena_strdup(arena, file->path)));
	fd = mkostemp(file->temporary, O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int atomic_file_check(struct arena *arena, struct atomic_file *file)
{
	char real[PATH_MAX];
	struct stat about;
	int fd;

	if (!stat(file->path, &about)) {
		if (S_ISDIR(about.st_mode))
			return -EISDIR;
		if (access(file->path, W_OK))
			return -errno;
		file->in_place = !S_ISREG(about.st_mode);
		if (file->in_place)
			return 0;
		if (realpath(file->path, real))
			file->path = arena_strdup(arena, real);
	} else if (errno != ENOENT) {
		return -errno;
	}
	fd = open_temporary(arena, file);
	if (fd < 0)
		return fd;
	close(fd);
	unlink(file->temporary);
	return 0;
}

static int write_and_close(int fd, atomic_file_writer *write, void *context)
{
	FILE *out = fdopen(fd, "w");
	int error;

	if (!out) {
		close(fd);
		return -ENOMEM;
	}
	error = write(context, out);
	if (!error && (fflush(out) || ferror(out)))
		error = errno ? -errno : -EIO;
	if (fclose(out) && !error)
		error = -errno;
	return error;
}

/* Gives it the earlier file's mode and owner, or else the default mode. */
static int set_permissions(int fd, const char *path)
{
	mode_t mask = umask(0);
	struct stat about;

	umask(mask);
	if (stat(path, &about))
		return fchmod(fd, DEFFILEMODE & ~mask);
	return fchmod(fd, about.st_mode & ACCESSPERMS) ?:
		       fchown(fd, about.st_uid, about.st_gid);
}

int atomic_file_write(struct arena *arena, struct atomic_file *file,
		      atomic_file_writer *write, void *context)
{
	int fd, error;

	if (file->in_place) {
		fd = open(file->path, O_WRONLY | O_CLOEXEC);
		return fd < 0 ? -errno : write_and_close(fd, write, context);
	}
	fd = open_temporary(arena, file);
	if (fd < 0)
		return fd;
	/* A failure is ignored: some file systems have no permissions. */
	set_permissions(fd, file->path);
	error = write_and_close(fd, write, context);
	if (!error && rename(file->temporary, file->path))
		error = -errno;
	if (error)
		unlink(file->temporary);
	return error;
}
