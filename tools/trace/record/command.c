// SPDX-License-Identifier: GPL-2.0
/*
 * Forks the traced command, so that its markers reach the recording.
 *
 * Programs write their markers to the top level, which an instance does not
 * see. Newer kernels can copy them. On the others the command gets a mount
 * namespace in which those files are the instance's.
 */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "trace/record/setup.h"

#define COPY_OPTION "options/copy_trace_marker"
#define OLD_TRACEFS "/sys/kernel/debug/tracing"

/* tracefs becomes a slave mount, so that these mounts do not reach the host. */
static int bind_markers(struct recording *recording, const char *top)
{
	static const char *const files[] = { "trace_marker",
					     "trace_marker_raw" };
	struct tool *tool = recording->tool;

	if (access(arena_printf(&tool->arena, "%s/%s", top, files[0]), F_OK))
		return 0;
	if (mount(NULL, top, NULL, MS_SLAVE, NULL))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (mount(ftrace_path(tool, recording->instance, files[i]),
			  arena_printf(&tool->arena, "%s/%s", top, files[i]),
			  NULL, MS_BIND, NULL))
			return -1;
	return 0;
}

static void warn_of_markers(struct recording *recording)
{
	struct tool *tool = recording->tool;

	tool_warning(tool, NULL,
		     "the command's markers will not be recorded: %s",
		     strerror(errno));
	diag_hint(&tool->diag, "let it write them to %s",
		  ftrace_path(tool, recording->instance, "trace_marker"));
}

static int fork_in_namespace(struct recording *recording)
{
	/* Returning to a mount namespace resets the root and the folder too. */
	int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	int root = open("/", O_PATH | O_CLOEXEC);
	int folder = open(".", O_PATH | O_CLOEXEC);
	bool entered = mounts >= 0 && root >= 0 && folder >= 0 &&
		       !unshare(CLONE_NEWNS);
	int result;

	if (!entered || bind_markers(recording, tracefs_tracing_dir()) ||
	    bind_markers(recording, OLD_TRACEFS))
		warn_of_markers(recording);
	result = child_fork(&recording->child, recording->tool,
			    recording->request->command);
	if (entered && (setns(mounts, CLONE_NEWNS) || fchdir(root) ||
			chroot(".") || fchdir(folder)))
		result = tool_perror(recording->tool, NULL,
				     "cannot leave the command's mounts");
	close(mounts);
	close(root);
	close(folder);
	return result;
}

int recording_fork_command(struct recording *recording)
{
	char **command = recording->request->command;
	bool gets_markers =
		!recording->instance ||
		!ftrace_write(recording->instance, COPY_OPTION, "1");

	if (!command)
		return 0;
	if (!gets_markers)
		return fork_in_namespace(recording);
	return child_fork(&recording->child, recording->tool, command);
}
