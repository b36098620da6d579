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

/*
 * setns() on a mount namespace resets the root and the working directory, so
 * all three are saved.
 */
struct saved_context {
	int mounts, root, folder;
};

/*
 * tracefs is made a slave mount, so that these mounts do not propagate to the
 * host.
 */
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

	diag_warning(&tool->diag, NOWHERE,
		     "the command's markers will not be recorded: %s",
		     strerror(errno));
	diag_hint(&tool->diag, "let it write them to %s",
		  ftrace_path(tool, recording->instance, "trace_marker"));
}

static int fork_command(struct recording *recording)
{
	char **command = recording->request->command;
	struct tool *tool = recording->tool;
	int error = child_fork(&recording->child, &tool->arena, command);

	return error ? tool_error(tool, NULL, "cannot run '%s': %s", *command,
				  strerror(-error)) :
		       0;
}

static int fork_in_namespace(struct recording *recording,
			     const struct saved_context *saved)
{
	int result;

	if (saved->mounts < 0 || saved->root < 0 || saved->folder < 0 ||
	    unshare(CLONE_NEWNS)) {
		warn_of_markers(recording);
		return fork_command(recording);
	}
	if (bind_markers(recording, tracefs_tracing_dir()) ||
	    bind_markers(recording, OLD_TRACEFS))
		warn_of_markers(recording);
	result = fork_command(recording);
	if (setns(saved->mounts, CLONE_NEWNS) || fchdir(saved->root) ||
	    chroot(".") || fchdir(saved->folder))
		return tool_error(recording->tool, NULL,
				  "cannot leave the command's mounts: %s",
				  strerror(errno));
	return result;
}

int recording_fork_command(struct recording *recording)
{
	bool gets_markers =
		!recording->instance ||
		!ftrace_write(recording->instance, COPY_OPTION, "1");
	struct saved_context saved;
	int result;

	if (!recording->request->command)
		return 0;
	if (gets_markers)
		return fork_command(recording);
	saved.mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	saved.root = open("/", O_PATH | O_CLOEXEC);
	saved.folder = open(".", O_PATH | O_CLOEXEC);
	result = fork_in_namespace(recording, &saved);
	close(saved.mounts);
	close(saved.root);
	close(saved.folder);
	return result;
}
