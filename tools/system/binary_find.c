// SPDX-License-Identifier: GPL-2.0
#include "system/binary_find.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/child.h"
#include "system/file.h"
#include "system/ldd.h"

#define SHEBANG_BYTES 256

void binaries_close(struct binaries *binaries)
{
	vec_for_each(binary, &binaries->all)
		binary_close(*binary);
}

/* A glob can match more files than the usual soft limit lets us hold. */
static int open_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct rlimit limit;

	if (fd >= 0 || errno != EMFILE || getrlimit(RLIMIT_NOFILE, &limit))
		return fd;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return open(path, O_RDONLY | O_CLOEXEC);
}

static void add_once(struct binaries *binaries, struct binary_list *list,
		     struct binary *binary)
{
	vec_for_each(known, &list->files)
		if (*known == binary)
			return;
	vec_push(binaries->arena, &list->files, binary);
}

/* Opens @path, which @pid knows as @name. */
static int add_file(struct binaries *binaries, const char *path,
		    const char *name, pid_t pid, struct binary_list *list)
{
	struct stat about;
	void **slot;
	int fd;

	if (stat(path, &about))
		return -errno;
	if (!S_ISREG(about.st_mode))
		return -ENOEXEC;
	slot = map_slot(binaries->arena, &binaries->by_inode,
			(uint64_t[]){ about.st_dev, about.st_ino },
			2 * sizeof(uint64_t));
	if (!*slot) {
		fd = open_file(path);
		if (fd < 0)
			return -errno;
		*slot = binary_open(binaries->arena, fd, name, pid);
		if (!*slot) {
			close(fd);
			return -ENOEXEC;
		}
		vec_push(binaries->arena, &binaries->all, *slot);
	}
	add_once(binaries, list, *slot);
	return 0;
}

static int add_path(struct binaries *binaries, const char *path,
		    struct binary_list *list)
{
	char real[PATH_MAX];

	if (!realpath(path, real))
		return -errno;
	return add_file(binaries, real, real, 0, list);
}

/* What is not code, or is a link to nothing, is not meant by a glob. */
static int add_glob(struct binaries *binaries, const char *pattern,
		    struct binary_list *list)
{
	int error = 0;
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return -ENOENT;
	for (size_t i = 0; !error && i < found.gl_pathc; i++) {
		error = add_path(binaries, found.gl_pathv[i], list);
		if (error == -ENOEXEC || error == -ENOENT)
			error = 0;
	}
	globfree(&found);
	return error ?: list->files.count ? 0 : -ENOENT;
}

/* The program that the #! line of @path names, or NULL. */
static const char *interpreter_of(struct arena *arena, const char *path)
{
	char *line = arena_alloc(arena, SHEBANG_BYTES), *rest, *word;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t size;

	if (fd < 0)
		return NULL;
	size = pread(fd, line, SHEBANG_BYTES - 1, 0);
	close(fd);
	if (size < 2 || strncmp(line, "#!", 2) != 0)
		return NULL;
	*strchrnul(line, '\n') = '\0';
	word = strtok_r(line + 2, " \t", &rest);
	if (!word || strcmp(basename(word), "env") != 0)
		return word;
	do
		word = strtok_r(NULL, " \t", &rest);
	while (word && (*word == '-' || strchr(word, '=')));
	return word;
}

/* A library need not be executable, so a path is taken as it is. */
static int add_program(struct binaries *binaries, const char **name,
		       struct binary_list *list)
{
	if (!strchr(*name, '/') &&
	    child_find_program(binaries->arena, *name, name))
		return -ENOENT;
	return add_path(binaries, *name, list);
}

int binaries_find(struct binaries *binaries, const char *name,
		  struct binary_list *list)
{
	int error = add_program(binaries, &name, list);

	if (error == -ENOENT && strpbrk(name, "*?["))
		return add_glob(binaries, name, list);
	if (error != -ENOEXEC)
		return error;
	name = interpreter_of(binaries->arena, name);
	return name ? add_program(binaries, &name, list) : -ENOEXEC;
}

int binaries_of_process(struct binaries *binaries, pid_t pid,
			struct binary_list *list)
{
	const char *link = arena_printf(binaries->arena, "/proc/%d/exe", pid);
	char name[PATH_MAX] = "";

	if (readlink(link, name, sizeof(name) - 1) < 0)
		return -errno;
	return add_file(binaries, link, name, pid, list);
}

static bool names_library(struct arena *arena, const char *pattern,
			  const char *path)
{
	const char *name = strchr(pattern, '/') ? path : basename(path);

	return !fnmatch(pattern, name, 0) ||
	       !fnmatch(arena_printf(arena, "%s[. ]*", pattern), name, 0);
}

/* map_files has the very file, even if it was deleted, but takes privilege. */
static int add_mapping(struct binaries *binaries, pid_t pid, const char *line,
		       const char *path, struct binary_list *list)
{
	struct arena *arena = binaries->arena;
	char *dash;
	unsigned long start = strtoul(line, &dash, 16);
	int error =
		add_file(binaries,
			 arena_printf(arena, "/proc/%d/map_files/%lx-%lx", pid,
				      start, strtoul(dash + 1, NULL, 16)),
			 path, pid, list);

	if (error != -EPERM && error != -EACCES)
		return error;
	return add_file(binaries,
			arena_printf(arena, "/proc/%d/root%s", pid, path), path,
			pid, list);
}

static int add_mapped(struct binaries *binaries, const struct binary *program,
		      pid_t pid, const char *pattern, struct binary_list *list)
{
	struct arena *arena = binaries->arena;
	char *maps =
		file_read(arena, arena_printf(arena, "/proc/%d/maps", pid));

	if (!maps)
		return -errno;
	while (maps) {
		const char *line = strsep(&maps, "\n");
		const char *path = strchr(line, '/');
		int error;

		/* The permissions follow the range: "r-xp". */
		if (!path || strchrnul(line, ' ')[3] != 'x' ||
		    !strcmp(path, program->path) ||
		    !names_library(arena, pattern, path))
			continue;
		error = add_mapping(binaries, pid, line, path, list);
		if (error && error != -ENOEXEC && error != -ENOENT)
			return error;
	}
	return 0;
}

static int add_needed(struct binaries *binaries, const struct binary *program,
		      const char *pattern, struct binary_list *list)
{
	char *argv[] = { arena_strdup(binaries->arena, program->path), NULL };
	struct ldd_files files =
		ldd_command(binaries->arena, program->path, argv);

	vec_for_each(file, &files.all) {
		int error;

		if (!strcmp(file->path, program->path) ||
		    !names_library(binaries->arena, pattern, file->path))
			continue;
		error = add_path(binaries, file->path, list);
		if (error)
			return error;
	}
	return 0;
}

int binaries_libraries(struct binaries *binaries, struct binary *program,
		       pid_t pid, const char *pattern, struct binary_list *list)
{
	int error = pid ? add_mapped(binaries, program, pid, pattern, list) :
			  add_needed(binaries, program, pattern, list);

	if (error || list->files.count)
		return error;
	if (!strchr(pattern, '/'))
		return -ENOENT;
	if (!pid || *pattern != '/')
		return binaries_find(binaries, pattern, list);
	return add_file(binaries,
			arena_printf(binaries->arena, "/proc/%d/root%s", pid,
				     pattern),
			pattern, pid, list);
}
