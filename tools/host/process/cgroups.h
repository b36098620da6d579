/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves the argument of --cgroup. */
#ifndef SONDE_HOST_PROCESS_CGROUPS_H
#define SONDE_HOST_PROCESS_CGROUPS_H

#include "base/diag.h"

/*
 * Returns the id of the version 2 cgroup at *@path, which is a folder or a path
 * as in /proc/PID/cgroup, and sets *@path to the folder. If there is none,
 * reports an error and returns 0.
 */
uint64_t cgroup_find(struct arena *arena, struct diag *diag, const char **path);

#endif
