// SPDX-License-Identifier: GPL-2.0
/* Resolves names of programs and libraries to open files, in any container. */
#include "host/process/binaries.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/map.h"
#include "host/process/debugfile.h"
#include "host/process/ldd.h"

#define SPARE_DESCRIPTORS 64

void binaries_close(struct binaries *binaries)
{
	vec_for_each(known, &binaries->all)
		binary_close(known->binary);
}

/* A glob can match more files than the usual soft limit lets us hold. */
static void raise_fd_limit(int fd)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) ||
	    (rlim_t)fd + SPARE_DESCRIPTORS < limit.rlim_cur)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/*
 * Containers of one image each have their own overlay, and so their own device
 * number. The underlying file is the same, and probing it twice would count
 * each hit twice.
 */
static bool is_same_file(const struct known_binary *a,
			 const struct known_binary *b)
{
	const struct stat *x = &a->about, *y = &b->about;

	if ((uint32_t)x->st_ino != (uint32_t)y->st_ino)
		return false;
	if (!a->overlaid && !b->overlaid)
		return x->st_dev == y->st_dev && x->st_ino == y->st_ino;
	return x->st_size == y->st_size &&
	       x->st_ctim.tv_sec == y->st_ctim.tv_sec &&
	       x->st_ctim.tv_nsec == y->st_ctim.tv_nsec;
}

/* Identifies the file of @fd. Its binary is NULL unless it is already open. */
static struct known_binary look_up(struct binaries *binaries, int fd)
{
	struct known_binary file = {};
	struct statfs system;

	file.overlaid = !fstatfs(fd, &system) &&
			system.f_type == OVERLAYFS_SUPER_MAGIC;
	fstat(fd, &file.about);
	vec_for_each(known, &binaries->all)
		if (is_same_file(known, &file))
			file.binary = known->binary;
	return file;
}

/* Closes @fd, which may be -1. */
static bool is_open_as(struct binaries *binaries, const struct binary *binary,
		       int fd)
{
	bool same = fd >= 0 && look_up(binaries, fd).binary == binary;

	if (fd >= 0)
		close(fd);
	return same;
}

bool binaries_is_mapping(struct binaries *binaries, const struct binary *binary,
			 pid_t pid, const struct procfs_mapping *mapping)
{
	struct stat about;

	/* On some file systems /proc and stat() give different devices. */
	if (mapping->anonymous || fstat(binary->fd, &about) ||
	    ((uint32_t)about.st_ino != (uint32_t)mapping->file[1] &&
	     strcmp(basename(mapping->path), basename(binary->path)) != 0))
		return false;
	return is_open_as(binaries, binary, procfs_open_mapped(pid, mapping));
}

bool binaries_is_program(struct binaries *binaries, const struct binary *binary,
			 pid_t pid)
{
	const char *link = procfs_path(binaries->arena, pid, "exe");
	struct statx theirs;
	struct stat ours;

	/* Any process may come here, so do not wait for a file server. */
	return !statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_INO, &theirs) &&
	       !fstat(binary->fd, &ours) &&
	       (uint32_t)ours.st_ino == (uint32_t)theirs.stx_ino &&
	       is_open_as(binaries, binary, procfs_open(0, link, 0));
}

/*
 * Takes over @fd, which is of a file in the root of @pid, or is -1 with errno.
 * If it was named from @outside that root, and our own root has no such file,
 * its path keeps the prefix /proc/PID/root.
 */
static int add_open(struct binaries *binaries, int fd, pid_t pid, bool outside,
		    struct binary_list *list)
{
	struct arena *arena = binaries->arena;
	struct known_binary file;

	if (fd < 0)
		return errno == ENOTDIR ? -ENOENT : -errno;
	file = look_up(binaries, fd);
	if (file.binary) {
		close(fd);
	} else {
		const char *path = procfs_name(arena, fd) ?: "unknown";

		file.binary = binary_open(arena, fd, path, pid);
		if (!file.binary) {
			close(fd);
			return -ENOEXEC;
		}
		file.binary->open_debug_file = debugfile_open;
		raise_fd_limit(fd);
		vec_push(arena, &binaries->all, file);
		if (outside &&
		    !is_open_as(binaries, file.binary, procfs_open(0, path, 0)))
			file.binary->path =
				arena_printf(arena, "/proc/%d/root%s", pid,
					     procfs_inner_path(pid, path));
	}
	vec_for_each(listed, &list->files)
		if (*listed == file.binary)
			return 0;
	vec_push(arena, &list->files, file.binary);
	return 0;
}

static int add_path(struct binaries *binaries, pid_t root, const char *path,
		    struct binary_list *list)
{
	pid_t owner = root ? 0 : procfs_owner(path);

	return add_open(binaries, procfs_open(root, path, 0), root ?: owner,
			owner, list);
}

/* A match of a glob that is not code, or is gone, is skipped silently. */
static int ignore_non_code(int error)
{
	return error == -ENOEXEC || error == -ENOENT ? 0 : error;
}

static int add_glob(struct binaries *binaries, pid_t root, const char *pattern,
		    struct binary_list *list)
{
	string_vec found = root_glob(binaries->arena, root, pattern);

	vec_for_each(path, &found) {
		int error =
			ignore_non_code(add_path(binaries, root, *path, list));

		if (error)
			return error;
	}
	return list->files.count ? 0 : -ENOENT;
}

/* The program that the #! line of @path names, or NULL. */
static const char *interpreter_of(struct arena *arena, pid_t root,
				  const char *path)
{
	char *line = procfs_first_line(arena, root, path), *rest, *word;

	if (!line || strncmp(line, "#!", 2) != 0)
		return NULL;
	word = strtok_r(line + 2, " \t", &rest);
	if (!word || strcmp(basename(word), "env") != 0)
		return word;
	do
		word = strtok_r(NULL, " \t", &rest);
	while (word && (*word == '-' || strchr(word, '=')));
	return word;
}

/* A library need not be executable, so a path is taken as it is. */
static int add_program(struct binaries *binaries, pid_t root, const char **name,
		       struct binary_list *list)
{
	const char *path = *name;

	if (!strchr(path, '/'))
		path = root_find_program(binaries->arena, root, path);
	if (!path)
		return -ENOENT;
	*name = path;
	return add_path(binaries, root, path, list);
}

static int find_in_root(struct binaries *binaries, pid_t root, const char *name,
			struct binary_list *list)
{
	int error = add_program(binaries, root, &name, list);
	const char *interpreter;

	if (error == -ENOENT && strpbrk(name, "*?["))
		return add_glob(binaries, root, name, list);
	if (error != -ENOEXEC)
		return error;
	interpreter = interpreter_of(binaries->arena, root, name);
	if (!interpreter)
		return -ENOEXEC;
	return add_program(binaries, root ?: procfs_owner(name), &interpreter,
			   list);
}

static bool matches_library(struct arena *arena, const char *pattern,
			    const char *path)
{
	const char *name = strchr(pattern, '/') ? path : basename(path);

	return !fnmatch(pattern, name, 0) ||
	       !fnmatch(arena_printf(arena, "%s[. ]*", pattern), name, 0);
}

static bool matches_mapping(const char *name, const struct binary_list *found,
			    const char *path)
{
	if (!fnmatch(name, strchr(name, '/') ? path : basename(path),
		     FNM_PATHNAME))
		return true;
	vec_for_each(binary, &found->files)
		if (!strcmp((*binary)->path, path))
			return true;
	return false;
}

/*
 * Adds the files that @pid has mapped under @name, since after an upgrade or a
 * chroot the path no longer leads to them. If @program is given, @name is the
 * pattern of one of its libraries.
 */
static int add_mapped(struct binaries *binaries, const struct binary *program,
		      pid_t pid, const char *name, struct binary_list *list)
{
	struct arena arena = {};
	struct procfs_mappings mappings = procfs_mappings(&arena, pid);
	int error = 0;

	vec_for_each(at, &mappings.all) {
		bool matches = program ?
				       matches_library(&arena, name, at->path) :
				       matches_mapping(name, list, at->path);

		if (error || !matches ||
		    (program &&
		     binaries_is_mapping(binaries, program, pid, at)))
			continue;
		error = ignore_non_code(add_open(binaries,
						 procfs_open_mapped(pid, at),
						 pid, false, list));
	}
	arena_free(&arena);
	return error;
}

/* The file may be missing under some targets' roots, or not be code there. */
static int find_in_targets(struct binaries *binaries, const char *name,
			   struct binary_list *list)
{
	struct map roots = {};
	int failure = -ENOENT;

	vec_for_each(pid, &binaries->targets.tids) {
		uint64_t id[3];
		int error = 0;

		if (procfs_root_id(*pid, id) &&
		    map_add(binaries->arena, &roots, id, sizeof(id)))
			error = find_in_root(binaries, *pid, name, list);
		if (error && error != -ENOENT)
			failure = error;
		error = ignore_non_code(error) ?:
				add_mapped(binaries, NULL, *pid, name, list);
		if (error)
			return error;
	}
	return list->files.count ? 0 : failure;
}

static bool is_in_our_root(const char *name)
{
	return !strncmp(name, "/proc/", strlen("/proc/")) ||
	       (*name != '/' && strchr(name, '/'));
}

int binaries_find(struct binaries *binaries, const char *name,
		  struct binary_list *list)
{
	int error = is_in_our_root(name) ?
			    -ENOENT :
			    find_in_targets(binaries, name, list);

	return error == -ENOENT ? find_in_root(binaries, 0, name, list) : error;
}

int binaries_of_process(struct binaries *binaries, pid_t pid,
			struct binary_list *list)
{
	const char *link = procfs_path(binaries->arena, pid, "exe");

	return add_open(binaries, procfs_open(0, link, 0), pid, false, list);
}

static int add_needed(struct binaries *binaries, const struct binary *program,
		      const char *pattern, struct binary_list *list)
{
	const char *path = procfs_inner_path(program->pid, program->path);
	struct ldd_files files =
		ldd_program(binaries->arena, program->pid, path);

	vec_for_each(file, &files) {
		int error;

		if (!strcmp(file->path, path) ||
		    !matches_library(binaries->arena, pattern, file->path))
			continue;
		error = add_open(binaries,
				 procfs_open(program->pid, file->path, 0),
				 program->pid, procfs_owner(program->path),
				 list);
		if (error)
			return error;
	}
	return 0;
}

int binaries_libraries(struct binaries *binaries, struct binary *program,
		       pid_t pid, const char *pattern, struct binary_list *list)
{
	pid_t root = pid ?: program->pid;
	int error = 0;

	/* A running program's mappings are more reliable than a search. */
	if (pid || (root && binaries_is_program(binaries, program, root)))
		error = add_mapped(binaries, program, root, pattern, list);
	if (!pid && !error && !list->files.count)
		error = add_needed(binaries, program, pattern, list);
	if (error || list->files.count)
		return error;
	if (!strchr(pattern, '/'))
		return -ENOENT;
	if (!root || is_in_our_root(pattern))
		return binaries_find(binaries, pattern, list);
	error = find_in_root(binaries, root, pattern, list);
	error = error ?: add_mapped(binaries, NULL, root, pattern, list);
	return error == -ENOENT ? find_in_root(binaries, 0, pattern, list) :
				  error;
}
