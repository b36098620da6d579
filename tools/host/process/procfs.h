/* SPDX-License-Identifier: GPL-2.0 */
/* Other processes, which may be in containers and may end at any time. */
#ifndef SONDE_HOST_PROCESS_PROCFS_H
#define SONDE_HOST_PROCESS_PROCFS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "base/vec.h"

struct procfs_process {
	pid_t parent;
	bool running;
	time_t started;
};

struct procfs_mapping {
	uint64_t start, end, offset;
	uint64_t file[2]; /* device and inode */
	const char *path; /* without " (deleted)" */
	bool executable;
	bool anonymous; /* also true of huge pages, which have a file */
};

struct procfs_mappings {
	VEC(struct procfs_mapping) all;
};

/* Whether we are in a pid namespace other than the host's. */
bool in_container(void);

/*
 * The path /proc/PID/@name. Once the main thread has exited, its entry has no
 * memory, program or root, so a live thread's is used. All calls here do this.
 */
const char *procfs_path(struct arena *arena, pid_t pid, const char *name);
/* False if it is gone, or a zombie. */
bool procfs_process(pid_t pid, struct procfs_process *process);
/* Its pid in its own pid namespace, or 0. */
pid_t procfs_own_pid(pid_t pid);
/* An id of its root folder and mount namespace. False if the process is gone. */
bool procfs_root_id(pid_t pid, uint64_t id[3]);
bool procfs_shares_root(pid_t pid);
/* A variable of its initial environment, or of ours if @pid is 0; or NULL. */
const char *procfs_getenv(struct arena *arena, pid_t pid, const char *name);
struct procfs_mappings procfs_all_mappings(struct arena *arena, pid_t pid);
/* Its mappings of code: at least one for each file that it has code from. */
struct procfs_mappings procfs_mappings(struct arena *arena, pid_t pid);

/*
 * These return a descriptor for reading, or -1 and errno. They open only
 * regular files, and otherwise fail with ENOEXEC: another user's path may lead
 * to a device, or to a FIFO that would block.
 */
int procfs_open_mapped(pid_t pid, const struct procfs_mapping *mapping);
/*
 * Opens @path as @pid sees it, or as we do if @pid is 0. Under a process's
 * root, also by way of /proc/PID/root, absolute symbolic links stay inside that
 * root. @flags may be O_NOFOLLOW, or O_DIRECTORY to open a folder instead.
 */
int procfs_open(pid_t pid, const char *path, int flags);
/* The first line of such a file, cut as the kernel cuts a "#!" line; or NULL. */
char *procfs_first_line(struct arena *arena, pid_t pid, const char *path);

/* The process that a path in /proc/PID is about, or 0. */
pid_t procfs_owner(const char *path);
/* Where an open file is, without links and " (deleted)"; or NULL. */
const char *procfs_name(struct arena *arena, int fd);
/* How @pid names a path from procfs_name(), or one in /proc/PID/root. */
const char *procfs_inner_path(pid_t pid, const char *path);

/* roots.c: searches under the root of @pid, or under ours if that is 0. */

/* The paths that may match, in order. Some may not exist. */
string_vec root_glob(struct arena *arena, pid_t pid, const char *pattern);
/* Where its PATH, or failing that ours, has the program @name; or NULL. */
const char *root_find_program(struct arena *arena, pid_t pid, const char *name);

#endif
