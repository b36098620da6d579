// SPDX-License-Identifier: GPL-2.0
/* Finds a cgroup's folder and id. */
#include "host/process/cgroups.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

uint64_t cgroup_find(struct arena *arena, struct diag *diag, const char **path)
{
	static const char *const roots[] = { "", "/sys/fs/cgroup/",
					     "/sys/fs/cgroup/unified/" };

	for (size_t i = 0; **path && i < ARRAY_SIZE(roots); i++) {
		const char *folder =
			arena_printf(arena, "%s%s", roots[i], *path);
		struct statfs system;
		struct stat about;

		if (stat(folder, &about) || !S_ISDIR(about.st_mode) ||
		    statfs(folder, &system) ||
		    system.f_type != CGROUP2_SUPER_MAGIC)
			continue;
		*path = folder;
		return about.st_ino;
	}
	diag_fail(
		diag,
		"give a folder under /sys/fs/cgroup, or what follows '0::' in /proc/PID/cgroup",
		"--cgroup %s: there is no such cgroup of version 2", *path);
	return 0;
}
