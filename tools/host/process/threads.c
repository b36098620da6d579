// SPDX-License-Identifier: GPL-2.0
/* Lists threads and processes, and reads a thread's state. */
#include "host/process/threads.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define PF_KTHREAD 0x200000
/* In /proc/PID/stat, the flags are this many fields after the state. */
#define STATE_TO_FLAGS 6

static void add_numbered(struct arena *arena, struct thread_list *list,
			 const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid > 0)
			vec_push(arena, &list->tids, tid);
	}
	closedir(folder);
}

void threads_of_process(struct arena *arena, struct thread_list *list,
			pid_t pid)
{
	add_numbered(arena, list, arena_printf(arena, "/proc/%d/task", pid));
}

void processes_of_host(struct arena *arena, struct thread_list *list)
{
	add_numbered(arena, list, "/proc");
}

void threads_of_host(struct arena *arena, struct thread_list *list)
{
	struct thread_list processes = {};

	processes_of_host(arena, &processes);
	vec_for_each(pid, &processes.tids)
		threads_of_process(arena, list, *pid);
}

static void add_listed(struct arena *arena, struct thread_list *list,
		       const char *path, const char *name)
{
	char *text = file_read(arena, arena_printf(arena, "%s/%s", path, name));
	DIR *folder = opendir(path);
	const struct dirent *entry;

	while (text) {
		pid_t tid = (pid_t)strtol(strsep(&text, "\n"), NULL, 10);

		if (tid > 0)
			vec_push(arena, &list->tids, tid);
	}
	if (!folder)
		return;
	while ((entry = readdir(folder)))
		if (entry->d_type == DT_DIR &&
		    strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			add_listed(arena, list,
				   arena_printf(arena, "%s/%s", path,
						entry->d_name),
				   name);
	closedir(folder);
}

void threads_of_cgroup(struct arena *arena, struct thread_list *list,
		       const char *path)
{
	add_listed(arena, list, path, "cgroup.threads");
}

void processes_of_cgroup(struct arena *arena, struct thread_list *list,
			 const char *path)
{
	add_listed(arena, list, path, "cgroup.procs");
}

static char *read_entry(struct arena *arena, pid_t tid, const char *name)
{
	return file_read(arena, arena_printf(arena, "/proc/%d/task/%d/%s", tid,
					     tid, name));
}

static bool parse_state(const char *stat, const char *status,
			struct thread_state *state)
{
	/* The thread's name comes before this, and may itself hold a ')'. */
	const char *field = stat ? strrchr(stat, ')') : NULL;
	const char *pid = status ? strstr(status, "\nTgid:") : NULL;

	if (!field || !pid || !field[1] || !field[2])
		return false;
	state->pid = (pid_t)strtol(pid + strlen("\nTgid:"), NULL, 10);
	state->blocked = strchr("SDITt", field[2]);
	for (int i = 0; field && i <= STATE_TO_FLAGS; i++)
		field = strchr(field + 1, ' ');
	state->is_kthread = field && strtoul(field, NULL, 10) & PF_KTHREAD;
	return true;
}

bool thread_state(pid_t tid, struct thread_state *state)
{
	struct arena arena = {};
	bool found = parse_state(read_entry(&arena, tid, "stat"),
				 read_entry(&arena, tid, "status"), state);

	arena_free(&arena);
	return found;
}

const char *thread_name(struct arena *arena, pid_t tid)
{
	struct arena scratch = {};
	const char *name = read_entry(&scratch, tid, "comm");

	name = name && *name ? arena_strndup(arena, name, strlen(name) - 1) :
			       NULL;
	arena_free(&scratch);
	return name;
}
