// SPDX-License-Identifier: GPL-2.0
/* The head that a recorder sends. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "trace/net/remote.h"

#define OPTION_CLOCK 4
#define PID_LIMIT (4 << 20)
#define NAME_LENGTH 15
#define FIRST_PID_NAMESPACE 0xeffffffc

struct names {
	struct arena *arena;
	struct buffer text;
	bool *known; /* by pid */
};

/* The first name of a pid holds. */
static void add_name(struct names *names, long pid, const char *name)
{
	int length = (int)strcspn(name, "\n");

	if (pid <= 0 || pid >= PID_LIMIT || names->known[pid] || !length)
		return;
	names->known[pid] = true;
	buffer_printf(names->arena, &names->text, "%ld %.*s\n", pid,
		      length < NAME_LENGTH ? length : NAME_LENGTH, name);
}

static void add_running(struct names *names, const struct child *command)
{
	struct stat space;
	glob_t tasks;

	/* Elsewhere, pids are not those in the events. */
	if (stat("/proc/self/ns/pid", &space) ||
	    space.st_ino != FIRST_PID_NAMESPACE)
		return;
	if (command->pid)
		add_name(names, command->pid, basename(command->path));
	if (glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &tasks))
		return;
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		const char *task = tasks.gl_pathv[i];
		const char *path = arena_printf(names->arena, "%s/comm", task);

		add_name(names, strtol(basename(task), NULL, 10),
			 file_read(names->arena, path) ?: "");
	}
	globfree(&tasks);
}

void remote_name_tasks(struct recording *recording, struct dat_head *head)
{
	struct arena scratch = {}, *arena = &recording->tool->arena;
	struct names names = { .arena = &scratch,
			       .known =
				       arena_array(&scratch, bool, PID_LIMIT) };
	char *saved = arena_strdup(&scratch, dat_task_names(&scratch)), *line;
	struct buffer *tables = &head->tables;

	add_running(&names, &recording->child);
	while ((line = strsep(&saved, "\n"))) {
		long pid = strtol(line, &line, 10);

		if (*line == ' ')
			add_name(&names, pid, line + 1);
	}
	/* Only trace_printk()'s formats stand between the symbols and the names. */
	tables->length = head->symbols_end + 4 +
			 dat_number(head, tables->data + head->symbols_end, 4);
	dat_add_number(arena, head, tables, names.text.length, 8);
	buffer_add(arena, tables, names.text.data, names.text.length);
	arena_free(&scratch);
}

struct buffer remote_head_end(struct arena *arena, const struct dat_head *head,
			      int cpus)
{
	struct buffer end = {};

	dat_add_number(arena, head, &end, cpus, 4);
	buffer_add(arena, &end, "options  ", sizeof("options  "));
	buffer_add(arena, &end, head->options.data, head->options.length);
	dat_add_number(arena, head, &end, OPTION_CLOCK, 2);
	dat_add_number(arena, head, &end, strlen(head->clock) + 1, 4);
	buffer_add(arena, &end, head->clock, strlen(head->clock) + 1);
	dat_add_number(arena, head, &end, 0, 2);
	return end;
}
