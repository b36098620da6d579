/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The threads of a process, a cgroup or the host, from /proc and the cgroup
 * files.
 */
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

#endif
