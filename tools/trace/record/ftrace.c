// SPDX-License-Identifier: GPL-2.0
/* Reads and writes the files of tracefs. */
#include "trace/record/ftrace.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "trace/dat/dat.h"
#include "trace/record/setup.h"

int ftrace_check_access(struct tool *tool)
{
	tracefs_set_loglevel(TEP_LOG_NONE);
	if (tracefs_tracing_dir() &&
	    !access(ftrace_path(tool, NULL, "available_tracers"), R_OK))
		return 0;
	if (geteuid())
		return tool_error(tool, "run it with sudo",
				  "only root can use the kernel's tracing");
	return tool_error(
		tool, "try 'mount -t tracefs nodev /sys/kernel/tracing'",
		"tracefs is not mounted, or this kernel or container has none");
}

const char *ftrace_path(struct tool *tool, struct tracefs_instance *instance,
			const char *file)
{
	if (!instance)
		return arena_printf(&tool->arena, "%s/%s",
				    tracefs_tracing_dir(), file);
	return arena_printf(&tool->arena, "%s/instances/%s/%s",
			    tracefs_tracing_dir(),
			    tracefs_instance_get_name(instance), file);
}

char *ftrace_read(struct tool *tool, struct tracefs_instance *instance,
		  const char *file)
{
	char *rest = file_read(&tool->arena, ftrace_path(tool, instance, file));
	struct buffer text = {};
	const char *line;

	while ((line = strsep(&rest, "\n")))
		if (*line && *line != '#')
			buffer_printf(&tool->arena, &text, "%s%s",
				      text.length ? "\n" : "", line);
	return text.data ?: arena_strdup(&tool->arena, "");
}

/* libtracefs's functions lose errno, and write only a list's first word. */
static int put(struct tracefs_instance *instance, const char *file,
	       const char *value, int mode)
{
	int fd = tracefs_instance_file_open(instance, file,
					    O_WRONLY | O_CLOEXEC | mode);
	int error = 0;

	if (fd < 0)
		return -errno;
	boost_begin();
	while (*value && !error) {
		ssize_t size = write(fd, value, strlen(value));

		if (size > 0)
			value += size;
		else
			error = size ? -errno : -EIO;
	}
	close(fd);
	boost_end();
	return error;
}

int ftrace_remove(struct tracefs_instance *instance)
{
	int error;

	boost_begin();
	error = tracefs_instance_destroy(instance) ? -errno : 0;
	boost_end();
	return error;
}

int ftrace_write(struct tracefs_instance *instance, const char *file,
		 const char *value)
{
	return put(instance, file, value, O_TRUNC);
}

int ftrace_append(struct tracefs_instance *instance, const char *file,
		  const char *value)
{
	return put(instance, file, value, O_APPEND);
}

int ftrace_set(struct tool *tool, struct tracefs_instance *instance,
	       const char *file, const char *value)
{
	int error = ftrace_write(instance, file, value);

	if (!error)
		return 0;
	return tool_error(tool,
			  error == -EBUSY ?
				  "another program has this buffer open" :
			  error == -EACCES ? "run it with sudo" :
					     NULL,
			  "cannot write '%s' to %s: %s", value,
			  ftrace_path(tool, instance, file), strerror(-error));
}

int ftrace_cpus(struct tool *tool)
{
	int cpus = 0;

	while (tracefs_dir_exists(NULL, arena_printf(&tool->arena,
						     "per_cpu/cpu%d", cpus)))
		cpus++;
	return cpus;
}

unsigned long long ftrace_sum_statistic(struct tool *tool,
					struct tracefs_instance *instance,
					const char *figure)
{
	struct arena *arena = &tool->arena;
	const char *label = arena_printf(arena, "\n%s: ", figure);
	unsigned long long sum = 0;

	for (int cpu = ftrace_cpus(tool) - 1; cpu >= 0; cpu--) {
		const char *stats = ftrace_read(
			tool, instance,
			arena_printf(arena, "per_cpu/cpu%d/stats", cpu));

		sum += dat_statistic(arena_printf(arena, "\n%s", stats), label);
	}
	return sum;
}

const char *ftrace_clock(struct tool *tool, struct tracefs_instance *instance)
{
	char *rest = ftrace_read(tool, instance, "trace_clock");

	strsep(&rest, "[");
	return strsep(&rest, "]") ?: "local";
}

bool ftrace_has_word(const char *list, const char *word)
{
	static const char gaps[] = " \n[]";

	while (*(list += strspn(list, gaps))) {
		size_t length = strcspn(list, gaps);

		if (length == strlen(word) && !strncmp(list, word, length))
			return true;
		list += length;
	}
	return false;
}
