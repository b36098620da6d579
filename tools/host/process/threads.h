/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of a process, a cgroup or the host. */
#ifndef SONDE_HOST_PROCESS_THREADS_H
#define SONDE_HOST_PROCESS_THREADS_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/vec.h"

struct thread_list {
	VEC(pid_t) tids;
};

/* These add to @list. Threads that end meanwhile may be missed. */
void threads_of_process(struct arena *arena, struct thread_list *list,
			pid_t pid);
void threads_of_cgroup(struct arena *arena, struct thread_list *list,
		       const char *path);
void processes_of_cgroup(struct arena *arena, struct thread_list *list,
			 const char *path);
void processes_of_host(struct arena *arena, struct thread_list *list);
void threads_of_host(struct arena *arena, struct thread_list *list);

struct thread_state {
	pid_t pid;
	bool blocked;
	bool is_kthread;
};

/* False if there is no such thread. */
bool thread_state(pid_t tid, struct thread_state *state);
/* Its name, or NULL. */
const char *thread_name(struct arena *arena, pid_t tid);

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define STAT_STATE 3
#define STAT_PARENT 4
#define STAT_FLAGS 9
#define STAT_START 22

/* Where a field starts in that file's text, which may be NULL; or else "". */
const char *stat_field(const char *stat, int number);

#endif
