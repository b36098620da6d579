// SPDX-License-Identifier: GPL-2.0
/* Stand-ins for the tool's searches for files; see only_file.h. */
#include "only_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "host/process/binaries.h"
#include "host/process/debugfile.h"

int only_file = -1;

int __wrap_procfs_open(pid_t pid, const char *path, int flags)
{
	(void)pid, (void)path, (void)flags;
	return dup(only_file);
}

int __wrap_binaries_find(struct binaries *binaries, const char *name,
			 struct binary_list *list)
{
	if (strcmp(name, ONLY_FILE) != 0)
		return -ENOENT;
	if (!binaries->all.count) {
		int fd = dup(only_file);
		struct binary *binary =
			binary_open(binaries->arena, fd, "/" ONLY_FILE, 0);

		if (!binary) {
			close(fd);
			return -ENOEXEC;
		}
		binary->open_debug_file = debugfile_open;
		vec_push(binaries->arena, &binaries->all,
			 (struct known_binary){ .binary = binary });
	}
	vec_push(binaries->arena, &list->files, binaries->all.items[0].binary);
	return 0;
}

int __wrap_binaries_of_process(struct binaries *binaries, pid_t pid,
			       struct binary_list *list)
{
	(void)pid;
	return __wrap_binaries_find(binaries, ONLY_FILE, list);
}

int __wrap_binaries_libraries(struct binaries *binaries, struct binary *program,
			      pid_t pid, const char *pattern,
			      struct binary_list *list)
{
	(void)program, (void)pid;
	return __wrap_binaries_find(binaries, pattern, list);
}
