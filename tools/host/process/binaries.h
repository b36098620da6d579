/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that a script means by the names of programs and libraries. */
#ifndef SONDE_HOST_PROCESS_BINARIES_H
#define SONDE_HOST_PROCESS_BINARIES_H

#include <sys/stat.h>

#include "host/process/procfs.h"
#include "host/process/threads.h"
#include "object/binary.h"

struct known_binary {
	struct binary *binary;
	struct stat about;
	bool overlaid;
};

/* Each file is opened once. Starts zeroed but for @arena. */
struct binaries {
	struct arena *arena;
	struct thread_list targets; /* names are resolved as these see them */
	VEC(struct known_binary) all;
};

struct binary_list {
	VEC(struct binary *) files; /* each once */
};

void binaries_close(struct binaries *binaries);

/*
 * These add to @list, and return 0 or a negative errno: ENOENT if nothing
 * matches, ENOEXEC if a file is not code for this machine.
 */

/*
 * A path, a glob, or a name in PATH. A script stands for its interpreter.
 *
 * With targets, it is looked for under their roots and among the files that they
 * have mapped, which may have been replaced since; failing both, under our root.
 * A relative path, or one in /proc/PID, is always ours.
 */
int binaries_find(struct binaries *binaries, const char *name,
		  struct binary_list *list);
/* The file that @pid is running, in whatever mount namespace it is. */
int binaries_of_process(struct binaries *binaries, pid_t pid,
			struct binary_list *list);
/*
 * The libraries that @pid has mapped, or if @pid is 0, those that @program
 * needs. @pattern is a glob for the path or the file name, which may stop at a
 * dot, as "libc" does. It may also be the path of any other library.
 */
int binaries_libraries(struct binaries *binaries, struct binary *program,
		       pid_t pid, const char *pattern,
		       struct binary_list *list);

/* Whether it is @binary that @pid has at @mapping. */
bool binaries_is_mapping(struct binaries *binaries, const struct binary *binary,
			 pid_t pid, const struct procfs_mapping *mapping);
bool binaries_is_program(struct binaries *binaries, const struct binary *binary,
			 pid_t pid);

#endif
