// SPDX-License-Identifier: GPL-2.0
/* The life cycle of a recording: open, start, stop and close. */
#include "trace/record/recording.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host/kernel/recordings.h"
#include "trace/record/script.h"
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

static int open_tracing_on(struct recording *recording)
{
	int fd = tracefs_instance_file_open(recording->instance, "tracing_on",
					    O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return tool_error(recording->tool, NULL,
				  "cannot open tracing_on: %s",
				  strerror(errno));
	recording->tracing_on_fd = fd;
	return 0;
}

static int set_up(struct recording *recording)
{
	int lock = leases_lock(recording->tool);
	bool failed;

	if (lock < 0)
		return -1;
	failed = recording_claim_instance(recording) ||
		 recording_fork_command(recording) ||
		 recording_choose_events(recording) ||
		 recording_configure(recording);
	leases_unlock(lock);
	if (failed || open_tracing_on(recording))
		return -1;
	watch_processes(recording);
	if (!recording->request->script)
		return 0;
	recording->script = script_load(recording);
	return recording->script ? 0 : -1;
}

int recording_open(struct tool *tool, const struct request *request,
		   struct recording *recording)
{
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
	if (!set_up(recording))
		return 0;
	recording_close(recording);
	return -1;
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
	/*
	 * The script stops first, so that the output of its end probes is in
	 * the trace.
	 */
	if (recording->script)
		script_stop(recording->script);
	recording->script = NULL;
	if (recording->tracing_on_fd || !recording->request)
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
	*child = (struct child){};
}

void recording_close(struct recording *recording)
{
	if (!recording->request)
		return;
	recording_stop(recording);
	close_command(recording);
	if (recording->tracing_on_fd)
		close(recording->tracing_on_fd);
	recording->tracing_on_fd = 0;
	vec_for_each(fd, &recording->watches)
		if (*fd >= 0)
			close(*fd);
	recording->watches.count = 0;
	tracefs_instance_free(recording->instance);
	recording->instance = NULL;
	lease_end(&recording->lease);
}

void recording_detach(struct recording *recording)
{
	/* If it stayed open, 'reset' could not remove the instance. */
	close(recording->tracing_on_fd);
	recording->tracing_on_fd = 0;
	while (recording->child.pid && !interrupted &&
	       !child_ended(&recording->child))
		usleep(POLL_US);
	close_command(recording);
}

int recording_try_find(struct tool *tool, struct recording *recording)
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
	int found = recording_try_find(tool, recording);

	if (!found)
		return tool_error(tool,
				  "'sonde trace start -e EVENT' begins one",
				  "there is no recording");
	return found < 0 ? -1 : 0;
}

bool recording_has_latency_tracer(struct recording *recording)
{
	return ftrace_has_word(
		"wakeup wakeup_rt wakeup_dl irqsoff preemptoff preemptirqsoff",
		ftrace_read(recording->tool, recording->instance,
			    "current_tracer"));
}
