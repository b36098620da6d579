// SPDX-License-Identifier: GPL-2.0
/* Logs what a recording changes in the kernel, and undoes it. */
#include "trace/record/lease.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "host/kernel/recordings.h"
#include "host/process/child.h"
#include "trace/record/ftrace.h"

/* This mode bit marks a lease that outlives its recorder. */
#define PERSISTENT S_IXUSR
/* A symbolic link whose text is the original saved_cmdlines_size. */
#define OLD_CMDLINES_SIZE RECORDINGS_FOLDER "/.names"
#define LARGE_CMDLINES_SIZE "8192"

/* How long the guardian waits for the recorder's children to close tracefs. */
#define GUARDIAN_TRIES 100
#define RETRY_US 100000

static const char *path_of(struct tool *tool, const char *name)
{
	return arena_printf(&tool->arena, RECORDINGS_FOLDER "/%s", name);
}

const char *lease_top_level_owner(struct tool *tool)
{
	return file_read_link(&tool->arena, RECORDINGS_TOP_OWNER) ?: "";
}

static int lock_folder(void)
{
	int lock = open(RECORDINGS_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lock >= 0)
		TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
	return lock;
}

void leases_unlock(int lock)
{
	if (lock < 0)
		return;
	/* A forked command that waits to start shares the descriptor. */
	flock(lock, LOCK_UN);
	close(lock);
}

/* Replays the undo log backwards. It stops at a busy file, and can be rerun. */
static int restore_top(struct tool *tool, const char *name)
{
	char *lines = file_read(&tool->arena, path_of(tool, name));
	char *end = lines ? strrchr(lines, '\n') : NULL;

	while (end) {
		char *value, *file;

		*end = '\0';
		end = strrchr(lines, '\n');
		value = end ? end + 1 : lines;
		file = strsep(&value, "\t");
		if (value && ftrace_write(NULL, file, value) == -EBUSY)
			return -EBUSY;
	}
	return 0;
}

/* An instance that is held open cannot be removed, but can be made idle. */
static int remove_instance(const char *name)
{
	struct tracefs_instance *instance = tracefs_instance_alloc(NULL, name);
	int error;

	if (!instance)
		return 0;
	tracefs_trace_off(instance);
	error = ftrace_remove(instance);
	if (error) {
		ftrace_write(instance, "set_event", "");
		ftrace_write(instance, "current_tracer", "nop");
		ftrace_write(instance, "buffer_size_kb", "1");
	}
	tracefs_instance_free(instance);
	return error;
}

void leases_grow_names(struct tool *tool)
{
	const char *size = ftrace_read(tool, NULL, "saved_cmdlines_size");

	if (strtol(size, NULL, 10) < strtol(LARGE_CMDLINES_SIZE, NULL, 10) &&
	    !symlink(size, OLD_CMDLINES_SIZE))
		ftrace_write(NULL, "saved_cmdlines_size", LARGE_CMDLINES_SIZE);
}

/* A change of size empties the table, so it waits for the last lease. */
static void shrink_names(struct tool *tool)
{
	const char *size = file_read_link(&tool->arena, OLD_CMDLINES_SIZE);
	string_vec names = file_list(&tool->arena, RECORDINGS_FOLDER "/");

	vec_for_each(name, &names)
		if (is_recording_name(*name))
			return;
	if (size && names.count) {
		ftrace_write(NULL, "saved_cmdlines_size", size);
		unlink(OLD_CMDLINES_SIZE);
	}
}

/* Needs the folder's lock. On failure, keeps the lease and returns -errno. */
static int release(struct tool *tool, const char *name)
{
	bool borrowed = !strcmp(lease_top_level_owner(tool), name);
	const char *path = path_of(tool, name);
	int error = remove_instance(name);

	if (borrowed) {
		tracefs_trace_off(NULL);
		ftrace_write(NULL, "set_event", "");
	}
	error = restore_top(tool, name) ?: error;
	if (error)
		return error;
	if (borrowed)
		unlink(RECORDINGS_TOP_OWNER);
	unlink(path);
	shrink_names(tool);
	return 0;
}

static bool needs_release(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && status.st_nlink &&
	       !(status.st_mode & PERSISTENT);
}

static void release_orphans(struct tool *tool)
{
	string_vec names = file_list(&tool->arena, RECORDINGS_FOLDER "/");

	vec_for_each(name, &names) {
		int fd;

		if (!is_recording_name(*name))
			continue;
		fd = open(path_of(tool, *name), O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			continue;
		if (needs_release(fd) && !flock(fd, LOCK_EX | LOCK_NB) &&
		    !release(tool, *name))
			tool_note(
				tool,
				"removed '%s', which an earlier recorder left",
				*name);
		close(fd);
	}
}

int leases_lock(struct tool *tool)
{
	int lock = -1;

	if (!mkdir(RECORDINGS_FOLDER, 0700) || errno == EEXIST)
		lock = lock_folder();
	if (lock < 0)
		return tool_perror(tool, geteuid() ? "run it with sudo" : NULL,
				   "cannot use " RECORDINGS_FOLDER);
	release_orphans(tool);
	return lock;
}

static int lock_and_release(struct lease *lease)
{
	int lock = lock_folder();
	int error = needs_release(lease->fd) ?
			    release(lease->tool, lease->name) :
			    0;

	leases_unlock(lock);
	return error;
}

/* Waits for the recorder to die, holding none of its files or folders. */
static _Noreturn void run_guardian(struct lease *lease, int recorder)
{
	struct pollfd watch = { .fd = recorder, .events = POLLIN };
	int last = lease->fd > recorder ? lease->fd : recorder;

	prctl(PR_SET_NAME, "sonde-guardian");
	for (int fd = 0; fd < last; fd++)
		if (fd != lease->fd && fd != recorder)
			close(fd);
	closefrom(last + 1);
	(void)!chdir("/");
	TEMP_FAILURE_RETRY(poll(&watch, 1, -1));
	for (int i = 0; i < GUARDIAN_TRIES && needs_release(lease->fd); i++)
		if (lock_and_release(lease))
			usleep(RETRY_US);
	_exit(EXIT_SUCCESS);
}

/* The guardian is a daemon in its own session, with all signals blocked. */
static int start_guardian(struct lease *lease)
{
	int recorder = process_watch(getpid()), status = -1;
	sigset_t all;
	pid_t pid;

	if (recorder < 0)
		return -1;
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (!pid) {
		sigfillset(&all);
		sigprocmask(SIG_BLOCK, &all, NULL);
		setsid();
		pid = fork();
		if (!pid)
			run_guardian(lease, recorder);
		_exit(pid < 0);
	}
	if (pid > 0)
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	close(recorder);
	return status ? -1 : 0;
}

static int cannot_write(struct tool *tool, const char *name)
{
	return tool_perror(tool, NULL, "cannot write %s", path_of(tool, name));
}

int lease_take(struct tool *tool, const char *name, struct lease *lease)
{
	int fd = open(path_of(tool, name),
		      O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return cannot_write(tool, name);
	flock(fd, LOCK_EX);
	*lease = (struct lease){ .tool = tool, .name = name, .fd = fd };
	if (start_guardian(lease))
		return tool_error(tool, "the host may be out of processes",
				  "cannot start the recording's guardian");
	return 0;
}

int lease_borrow_top(struct lease *lease)
{
	if (symlink(lease->name, RECORDINGS_TOP_OWNER))
		return cannot_write(lease->tool, lease->name);
	return 0;
}

int lease_log_undo(struct lease *lease, const char *file, const char *undo)
{
	if (dprintf(lease->fd, "%s\t%s\n", file, undo) < 0)
		return cannot_write(lease->tool, lease->name);
	return 0;
}

int lease_make_persistent(struct lease *lease)
{
	if (fchmod(lease->fd, 0600 | PERSISTENT))
		return cannot_write(lease->tool, lease->name);
	return 0;
}

/* If the instance is still held open, the guardian removes it later. */
void lease_end(struct lease *lease)
{
	if (!lease->fd)
		return;
	lock_and_release(lease);
	close(lease->fd);
}

int lease_revoke(struct tool *tool, const char *name)
{
	int lock = leases_lock(tool), error;

	if (lock < 0)
		return -1;
	error = release(tool, name);
	leases_unlock(lock);
	if (!error)
		return 0;
	return tool_error(
		tool,
		"end the program that has its files open, and reset again",
		"tracing is off, but the buffer cannot be freed: %s",
		strerror(-error));
}
