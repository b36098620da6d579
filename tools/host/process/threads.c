// SPDX-License-Identifier: GPL-2.0
/* Lists threads and processes, and reads a thread's state. */
#include "host/process/threads.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define PF_KTHREAD 0x200000
#define TGID "\nTgid:"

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

const char *stat_field(const char *stat, int number)
{
	/* The thread's name comes before the state, and may itself hold a ')'. */
	const char *at = strrchr(stat ?: "", ')');

	for (int i = STAT_STATE; at && i <= number; i++)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : "";
}

bool thread_state(pid_t tid, struct thread_state *state)
{
	struct arena arena = {};
	const char *stat = read_entry(&arena, tid, "stat");
	const char *pid = strstr(read_entry(&arena, tid, "status") ?: "", TGID);
	unsigned long flags = strtoul(stat_field(stat, STAT_FLAGS), NULL, 10);
	char letter = *stat_field(stat, STAT_STATE);

	if (pid && letter) {
		state->pid = (pid_t)strtol(pid + strlen(TGID), NULL, 10);
		state->blocked = strchr("SDITt", letter);
		state->is_kthread = flags & PF_KTHREAD;
	}
	arena_free(&arena);
	return pid && letter;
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
