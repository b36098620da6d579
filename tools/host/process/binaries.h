/* SPDX-License-Identifier: GPL-2.0 */
/* From the names that a script gives programs and libraries, to files. */
#ifndef SONDE_HOST_PROCESS_BINARIES_H
#define SONDE_HOST_PROCESS_BINARIES_H

#include <sys/stat.h>

#include "base/map.h"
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
	struct thread_list targets; /* the processes whose files names mean */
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
/* The very file that @pid runs, in whatever mount namespace. */
int binaries_of_process(struct binaries *binaries, pid_t pid,
			struct binary_list *list);
/*
 * The libraries that @pid has mapped, or with 0 those that @program needs.
 * @pattern is a glob for the path or its last part, which may stop short of a
 * dot, as "libc" does. The path of any other library will do too.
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
