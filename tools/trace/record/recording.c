// SPDX-License-Identifier: GPL-2.0
/* The life cycle of a recording: open, start, stop and close. */
#include "trace/record/recording.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host/kernel/recordings.h"
#include "trace/record/setup.h"

#define POLL_US 20000

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	(void)number;
	interrupted = true;
}

static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = interrupt,
				    .sa_flags = SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* Under nohup, SIGHUP stays ignored. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

/* Once the processes of -P have ended, nothing more can come. */
static void watch_processes(struct recording *recording)
{
	const struct request *request = recording->request;

	if (request->command || request->children)
		return;
	/* A thread has no pidfd, and so counts as still running. */
	vec_for_each(pid, &request->pids)
		vec_push(&recording->tool->arena, &recording->watches,
			 process_watch(*pid));
}

static bool processes_ended(const struct recording *recording)
{
	vec_for_each(fd, &recording->watches)
		if (!process_ended(*fd))
			return false;
	return recording->watches.count;
}

int recording_open(struct tool *tool, const struct request *request,
		   struct recording *recording)
{
	int lock, fd;
	bool failed;

	*recording = (struct recording){
		.tool = tool,
		.request = request,
		.name = request->mode == MODE_START ?
				RECORDING_NAME :
				arena_printf(&tool->arena, RECORDING_NAME "-%d",
					     getpid()),
	};
	if (ftrace_check_access(tool))
		return -1;
	recording->cpus = ftrace_cpus(tool);
	lock = leases_lock(tool);
	if (lock < 0)
		return -1;
	failed = recording_claim_instance(recording) ||
		 recording_fork_command(recording) ||
		 recording_choose_events(recording) ||
		 recording_configure(recording);
	leases_unlock(lock);
	if (failed)
		return -1;
	fd = tracefs_instance_file_open(recording->instance, "tracing_on",
					O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return tool_perror(tool, NULL, "cannot open tracing_on");
	recording->tracing_on_fd = fd;
	watch_processes(recording);
	return request->script ? script_load(recording) : 0;
}

int recording_start(struct recording *recording)
{
	catch_signals();
	if (ftrace_set(recording->tool, recording->instance, "tracing_on",
		       "1") ||
	    (recording->script && script_start(recording->script)))
		return -1;
	child_release(&recording->child);
	return 0;
}

static bool is_on(const struct recording *recording)
{
	char state;

	return pread(recording->tracing_on_fd, &state, 1, 0) == 1 &&
	       state == '1';
}

bool recording_is_over(struct recording *recording)
{
	return interrupted || child_ended(&recording->child) ||
	       !is_on(recording) || processes_ended(recording) ||
	       (recording->script && script_is_over(recording->script));
}

void recording_stop(struct recording *recording)
{
	/* The script stops first, so that its end probes' output is traced. */
	if (recording->script)
		script_stop(recording->script);
	recording->script = NULL;
	if (recording->tracing_on_fd)
		tracefs_trace_off(recording->instance);
}

static void close_command(struct recording *recording)
{
	struct child *child = &recording->child;
	struct diag *diag = &recording->tool->diag;

	if (!child_close(child))
		diag_note(diag, NOWHERE, "'%s' (pid %d) is still running",
			  child->argv[0], child->pid);
	else if (child->exec_error)
		diag_error(diag, NOWHERE, "cannot run '%s': %s", child->argv[0],
			   strerror(child->exec_error));
}

void recording_close(struct recording *recording)
{
	recording_stop(recording);
	close_command(recording);
	if (recording->tracing_on_fd)
		close(recording->tracing_on_fd);
	vec_for_each(fd, &recording->watches)
		if (*fd >= 0)
			close(*fd);
	tracefs_instance_free(recording->instance);
	lease_end(&recording->lease);
}

void recording_detach(struct recording *recording)
{
	/* If it stayed open, 'reset' could not remove the instance. */
	close(recording->tracing_on_fd);
	while (recording->child.pid && !interrupted &&
	       !child_ended(&recording->child))
		usleep(POLL_US);
	close_command(recording);
}

/* Returns 1 if 'start' has left a recording, 0 if not, or -1. */
static int try_find(struct tool *tool, struct recording *recording)
{
	int lock;
	bool borrowed;

	*recording = (struct recording){ .tool = tool, .name = RECORDING_NAME };
	if (ftrace_check_access(tool))
		return -1;
	lock = leases_lock(tool);
	if (lock < 0)
		return -1;
	recording->cpus = ftrace_cpus(tool);
	borrowed = !strcmp(lease_top_level_owner(tool), recording->name);
	if (!borrowed)
		recording->instance =
			tracefs_instance_alloc(NULL, recording->name);
	leases_unlock(lock);
	return borrowed || recording->instance;
}

int recording_find(struct tool *tool, struct recording *recording)
{
	int found = try_find(tool, recording);

	if (!found)
		return tool_error(tool,
				  "'sonde trace start -e EVENT' begins one",
				  "there is no recording");
	return found < 0 ? -1 : 0;
}

int recording_reset(struct tool *tool)
{
	struct recording recording;
	int found = try_find(tool, &recording);

	if (found > 0)
		script_reset(&recording);
	return found < 0 ? -1 : lease_revoke(tool, recording.name);
}

char *recording_get(struct recording *recording, const char *file)
{
	return ftrace_read(recording->tool, recording->instance, file);
}

bool recording_has_latency_tracer(struct recording *recording)
{
	return ftrace_has_word(
		"wakeup wakeup_rt wakeup_dl irqsoff preemptoff preemptirqsoff",
		recording_get(recording, "current_tracer"));
}
