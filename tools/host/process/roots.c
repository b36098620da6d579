// SPDX-License-Identifier: GPL-2.0
/* Globs and searches PATH without leaving a process's root. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/process/child.h"
#include "host/process/procfs.h"

#define DEFAULT_PATH \
	"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* @folder is empty or ends in a slash, and so does @after. */
static void add_matches(struct arena *arena, pid_t pid, const char *folder,
			const char *pattern, const char *after,
			string_vec *list)
{
	int fd = procfs_open(pid, *folder ? folder : ".", O_DIRECTORY);
	DIR *entries = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!entries) {
		if (fd >= 0)
			close(fd);
		return;
	}
	while ((entry = readdir(entries)))
		if (!fnmatch(pattern, entry->d_name, FNM_PERIOD))
			vec_push(arena, list,
				 arena_printf(arena, "%s%s%s", folder,
					      entry->d_name, after));
	closedir(entries);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Not glob(), which would follow an absolute link out of the root. */
string_vec root_glob(struct arena *arena, pid_t pid, const char *pattern)
{
	char *rest = arena_strdup(arena, pattern);
	string_vec list = {};

	vec_push(arena, &list, "");
	while (rest) {
		const char *part = strsep(&rest, "/"), *after = rest ? "/" : "";
		string_vec longer = {};

		vec_for_each(folder, &list) {
			if (strpbrk(part, "*?[\\"))
				add_matches(arena, pid, *folder, part, after,
					    &longer);
			else
				vec_push(arena, &longer,
					 arena_printf(arena, "%s%s%s", *folder,
						      part, after));
		}
		list = longer;
	}
	vec_sort(&list, by_name);
	return list;
}

static bool is_program(pid_t pid, const char *path)
{
	int fd = procfs_open(pid, path, 0);
	struct stat about;
	bool found;

	if (fd < 0)
		return false;
	found = !fstat(fd, &about) &&
		about.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
	close(fd);
	return found;
}

const char *root_find_program(struct arena *arena, pid_t pid, const char *name)
{
	const char *path;
	char *folders;

	if (!pid)
		return child_find_program(arena, name, &path) ? NULL : path;
	/* A server that sets its title overwrites its PATH, so add others. */
	folders = arena_printf(arena, "%s:%s:" DEFAULT_PATH,
			       procfs_getenv(arena, pid, "PATH") ?: "",
			       getenv("PATH") ?: "");
	while (folders) {
		path = arena_printf(arena, "%s/%s", strsep(&folders, ":"),
				    name);
		if (*path == '/' && strchr(path + 1, '/') &&
		    is_program(pid, path))
			return path;
	}
	return NULL;
}
