/* SPDX-License-Identifier: GPL-2.0 */
/* Searches for files under another process's root, or under ours if @pid is 0. */
#ifndef SONDE_HOST_PROCESS_ROOTS_H
#define SONDE_HOST_PROCESS_ROOTS_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/map.h"
#include "base/vec.h"

struct path_list {
	VEC(const char *) paths;
};

/* Adds the root of @pid to @seen, and returns whether it was not there yet. */
bool root_is_new(struct arena *arena, struct map *seen, pid_t pid);
/* The paths that may match, in order. Some may not exist. */
struct path_list root_glob(struct arena *arena, pid_t pid, const char *pattern);
/* Where its PATH, or failing that ours, has the program @name; or NULL. */
const char *root_find_program(struct arena *arena, pid_t pid, const char *name);

#endif
