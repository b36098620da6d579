/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SONDE_HOST_PROCESS_CGROUPS_H
#define SONDE_HOST_PROCESS_CGROUPS_H

#include "base/diag.h"

/*
 * The id of the cgroup of version 2 that --cgroup names by its folder, or as in
 * /proc/PID/cgroup. *@path becomes the folder. Reports a failure and returns 0.
 */
uint64_t cgroup_find(struct arena *arena, struct diag *diag, const char **path);

#endif
