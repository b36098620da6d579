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
	bool anonymous; /* which huge pages are, though they have a file */
};

struct procfs_mappings {
	VEC(struct procfs_mapping) all;
};

/*
 * /proc/PID/@name. Once the main thread has exited, that has no memory, program
 * or root, so this is then the entry of another thread. All calls here use it.
 */
const char *procfs_path(struct arena *arena, pid_t pid, const char *name);
/* False if it is gone, or a zombie. */
bool procfs_process(pid_t pid, struct procfs_process *process);
/* What getpid() gives it, or 0. */
pid_t procfs_own_pid(pid_t pid);
/* Tells what it sees as "/" from what others do. False if it is gone. */
bool procfs_root_id(pid_t pid, uint64_t id[3]);
bool procfs_shares_root(pid_t pid);
/* A variable as the process got it, or with 0 as we have it; or NULL. */
const char *procfs_getenv(struct arena *arena, pid_t pid, const char *name);
struct procfs_mappings procfs_all_mappings(struct arena *arena, pid_t pid);
/* At least one for each file that it has code from. */
struct procfs_mappings procfs_mappings(struct arena *arena, pid_t pid);

/*
 * These give a descriptor for reading, or -1 and errno. They open regular files
 * only, or fail with ENOEXEC: a stranger's path may lead to a device, or to a
 * FIFO that would block.
 */
int procfs_open_mapped(pid_t pid, const struct procfs_mapping *mapping);
/*
 * @path as @pid sees it, or with 0 as we do. In a process's root, and so behind
 * /proc/PID/root, absolute links stay inside. @flags may be O_NOFOLLOW, or
 * O_DIRECTORY to open a folder instead.
 */
int procfs_open(pid_t pid, const char *path, int flags);

/* The process that a path in /proc/PID is about, or 0. */
pid_t procfs_owner(const char *path);
/* Where an open file is, without links and " (deleted)"; or NULL. */
const char *procfs_name(struct arena *arena, int fd);
/* What @pid calls the file that we know by such a name, or behind its root. */
const char *procfs_inner_path(pid_t pid, const char *path);

#endif
