// SPDX-License-Identifier: GPL-2.0
/* Reads /proc/PID, and opens files safely under another process's root. */
#include "host/process/procfs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "host/process/threads.h"

#define DELETED " (deleted)"
#define ROOT "root/"
#define MAX_TRIES 16
#define SHEBANG_BYTES 256
#define INITIAL_PID_NAMESPACE 0xeffffffcu /* the kernel's PROC_PID_INIT_INO */

bool in_container(void)
{
	struct stat about;

	return !stat("/proc/self/ns/pid", &about) &&
	       about.st_ino != INITIAL_PID_NAMESPACE;
}

static bool has_program(pid_t tid)
{
	char path[32], first;

	snprintf(path, sizeof(path), "/proc/%d/exe", tid);
	return readlink(path, &first, 1) >= 0 || errno != ENOENT;
}

const char *procfs_path(struct arena *arena, pid_t pid, const char *name)
{
	struct thread_list threads = {};

	if (!has_program(pid))
		threads_of_process(arena, &threads, pid);
	vec_for_each(tid, &threads.tids)
		if (*tid != pid && has_program(*tid))
			return arena_printf(arena, "/proc/%d/%s", *tid, name);
	return arena_printf(arena, "/proc/%d/%s", pid, name);
}

static char *read_entry(struct arena *arena, pid_t pid, const char *name)
{
	return file_read(arena, procfs_path(arena, pid, name));
}

bool procfs_process(pid_t pid, struct procfs_process *process)
{
	struct arena arena = {};
	const char *stat = read_entry(&arena, pid, "stat");
	char state = *stat_field(stat, STAT_STATE);
	long long ticks = strtoll(stat_field(stat, STAT_START), NULL, 10);
	pid_t parent = (pid_t)strtol(stat_field(stat, STAT_PARENT), NULL, 10);
	struct timespec up;

	arena_free(&arena);
	if (!state || state == 'Z')
		return false;
	clock_gettime(CLOCK_BOOTTIME, &up);
	process->parent = parent;
	process->running = state == 'R';
	process->started =
		time(NULL) - up.tv_sec + ticks / sysconf(_SC_CLK_TCK);
	return true;
}

pid_t procfs_own_pid(pid_t pid)
{
	struct arena arena = {};
	char *line =
		strstr(read_entry(&arena, pid, "status") ?: "", "\nNStgid:\t");
	pid_t own = 0;

	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		own = (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
	}
	arena_free(&arena);
	return own;
}

bool procfs_root_id(pid_t pid, uint64_t id[3])
{
	struct stat mounts = {}, root = {};
	struct arena arena = {};
	bool found = !stat(procfs_path(&arena, pid, "ns/mnt"), &mounts) &&
		     !stat(procfs_path(&arena, pid, "root"), &root);

	id[0] = mounts.st_ino;
	id[1] = root.st_dev;
	id[2] = root.st_ino;
	arena_free(&arena);
	return found;
}

bool procfs_shares_root(pid_t pid)
{
	uint64_t ours[3], theirs[3];

	return procfs_root_id(getpid(), ours) && procfs_root_id(pid, theirs) &&
	       !memcmp(ours, theirs, sizeof(ours));
}

const char *procfs_getenv(struct arena *arena, pid_t pid, const char *name)
{
	size_t length = strlen(name), room = 0;
	const char *value = NULL;
	char *entry = NULL;
	FILE *file;

	if (!pid)
		return getenv(name);
	file = fopen(procfs_path(arena, pid, "environ"), "re");
	if (!file)
		return NULL;
	while (!value && getdelim(&entry, &room, '\0', file) > 0)
		if (!strncmp(entry, name, length) && entry[length] == '=')
			value = arena_strdup(arena, entry + length + 1);
	free(entry);
	fclose(file);
	return value;
}

static const char *without_deleted(struct arena *arena, const char *path)
{
	size_t length = strlen(path);

	if (length > strlen(DELETED) &&
	    !strcmp(path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	return arena_strndup(arena, path, length);
}

/* "7f10-7f20 r-xp 00026000 fe:01 1835 /path" */
static bool parse_mapping(char *at, struct procfs_mapping *mapping)
{
	mapping->start = strtoull(at, &at, 16);
	if (*at != '-')
		return false;
	mapping->end = strtoull(at + 1, &at, 16);
	if (strnlen(at, 6) < 6)
		return false;
	mapping->executable = at[3] == 'x';
	mapping->offset = strtoull(at + 6, &at, 16);
	mapping->file[0] = strtoull(at, &at, 16) << 32;
	if (*at != ':')
		return false;
	mapping->file[0] |= strtoull(at + 1, &at, 16);
	mapping->file[1] = strtoull(at, &at, 10);
	mapping->path = at + strspn(at, " ");
	mapping->anonymous = !mapping->file[1] ||
			     !strcmp(mapping->path, "/anon_hugepage" DELETED) ||
			     strstr(mapping->path, "/libhugetlbfs.tmp.");
	return true;
}

/*
 * Whether the mapping is of a file that has code. That code may have been
 * copied to anonymous huge pages; the file's data mapping then follows those.
 */
static bool maps_code_file(const struct procfs_mapping *mapping,
			   const struct procfs_mapping *before)
{
	return !mapping->anonymous &&
	       (mapping->executable ||
		(mapping->offset && before->anonymous && before->executable));
}

static struct procfs_mappings read_mappings(struct arena *arena, pid_t pid,
					    bool all)
{
	struct procfs_mapping mapping, before = {};
	struct procfs_mappings mappings = {};
	struct arena scratch = {};
	char *text = read_entry(&scratch, pid, "maps");

	while (text) {
		if (!parse_mapping(strsep(&text, "\n"), &mapping))
			continue;
		if (all || maps_code_file(&mapping, &before)) {
			mapping.path = without_deleted(arena, mapping.path);
			vec_push(arena, &mappings.all, mapping);
		}
		before = mapping;
	}
	arena_free(&scratch);
	return mappings;
}

struct procfs_mappings procfs_all_mappings(struct arena *arena, pid_t pid)
{
	return read_mappings(arena, pid, true);
}

struct procfs_mappings procfs_mappings(struct arena *arena, pid_t pid)
{
	return read_mappings(arena, pid, false);
}

/* Takes "FOLDER/NUMBER/" off *@path and gives the number, or else 0. */
static pid_t take_number(const char **path, const char *folder)
{
	size_t length = strlen(folder);
	char *end;
	long pid;

	if (strncmp(*path, folder, length) != 0 ||
	    !isdigit((unsigned char)(*path)[length]))
		return 0;
	pid = strtol(*path + length, &end, 10);
	if (*end != '/' || !pid || pid > INT_MAX)
		return 0;
	*path = end + strspn(end, "/");
	return (pid_t)pid;
}

static pid_t take_owner(const char **path)
{
	pid_t pid = take_number(path, "/proc/");

	return pid ? take_number(path, "task/") ?: pid : 0;
}

pid_t procfs_owner(const char *path)
{
	return take_owner(&path);
}

static bool is_behind_root(const char *entry)
{
	return !strncmp(entry, ROOT, strlen(ROOT));
}

static int open_entry(pid_t pid, const char *name, int flags)
{
	struct arena arena = {};
	int fd = open(procfs_path(&arena, pid, name), flags);

	arena_free(&arena);
	return fd;
}

static int open_in_root(pid_t pid, const char *path, int flags)
{
	struct open_how how = { .flags = flags, .resolve = RESOLVE_IN_ROOT };
	int root = open_entry(pid, ROOT, O_PATH | O_CLOEXEC), tries = MAX_TRIES;
	int fd;

	if (root < 0)
		return -1;
	/* A concurrent rename anywhere makes a ".." fail with EAGAIN. */
	do
		fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN && --tries);
	close(root);
	return fd;
}

static int open_anywhere(pid_t pid, const char *path, int flags)
{
	if (pid)
		return open_in_root(pid, path, flags);
	pid = take_owner(&path);
	if (!pid)
		return open(path, flags);
	if (is_behind_root(path))
		return open_in_root(pid, strchr(path, '/'), flags);
	return open_entry(pid, path, flags);
}

int procfs_open(pid_t pid, const char *path, int flags)
{
	int handle = open_anywhere(pid, path, O_PATH | O_CLOEXEC | flags);
	struct stat about;
	char link[32];
	int fd = -1;

	if (handle < 0)
		return -1;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	/* O_NONBLOCK, so that a lease on the file cannot block us. */
	if (flags & O_DIRECTORY ||
	    (!fstat(handle, &about) && S_ISREG(about.st_mode)))
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	else
		errno = ENOEXEC;
	close(handle);
	return fd;
}

char *procfs_first_line(struct arena *arena, pid_t pid, const char *path)
{
	int fd = procfs_open(pid, path, 0);
	char *line;

	if (fd < 0)
		return NULL;
	line = arena_alloc(arena, SHEBANG_BYTES + 1);
	if (read(fd, line, SHEBANG_BYTES) < 0)
		*line = '\0';
	close(fd);
	return strsep(&line, "\n");
}

int procfs_open_mapped(pid_t pid, const struct procfs_mapping *mapping)
{
	char path[80];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/map_files/%lx-%lx", pid,
		 mapping->start, mapping->end);
	fd = procfs_open(0, path, 0);
	/* That is exactly the mapped file, but only root may follow the link. */
	if (fd >= 0 || (errno != EPERM && errno != EACCES))
		return fd;
	return procfs_open(pid, procfs_inner_path(pid, mapping->path), 0);
}

const char *procfs_name(struct arena *arena, int fd)
{
	const char *link = arena_printf(arena, "/proc/self/fd/%d", fd);
	const char *path = file_read_link(arena, link);

	return path ? without_deleted(arena, path) : NULL;
}

/* The kernel's path starts at the top of the mount namespace, above a chroot. */
const char *procfs_inner_path(pid_t pid, const char *path)
{
	const char *entry = path;
	struct arena arena = {};
	char root[PATH_MAX];
	ssize_t length;

	if (!pid)
		return path;
	if (take_owner(&entry) && is_behind_root(entry))
		return strchr(entry, '/');
	length = readlink(procfs_path(&arena, pid, "root"), root, sizeof(root));
	arena_free(&arena);
	if (length > 1 && !strncmp(path, root, length) && path[length] == '/')
		return path + length;
	return path;
}
