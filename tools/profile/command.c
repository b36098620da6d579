// SPDX-License-Identifier: GPL-2.0
/* sonde profile: finds the target, runs the session, and writes the result. */
#include "profile/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "compiler/probes/points.h"
#include "host/kernel/cpus.h"
#include "host/process/cgroups.h"
#include "host/process/threads.h"
#include "run/launch.h"

#define SECOND 1000000000ull
#define PROGRESS_NS (SECOND / 4)
#define ERASE_LINE "\r\033[K"

static int find_process(struct profiler *p, pid_t pid)
{
	int fd = process_watch(pid);
	struct thread_state state;

	if (fd >= 0) {
		p->live.target_fd = fd;
		return 0;
	}
	if (!thread_state(pid, &state) || state.pid == pid)
		return tool_error(p->tool, NULL, "-p %d: %s", pid,
				  fd == -ESRCH ? "there is no such process" :
						 strerror(-fd));
	return tool_error(p->tool,
			  arena_printf(&p->tool->arena, "its process is %d",
				       state.pid),
			  "-p %d: that is a thread", pid);
}

static int fork_command(struct profiler *p)
{
	char **command = p->flags.command;

	if (!child_fork(&p->live.child, p->tool, command))
		return 0;
	if (!(*command)[strspn(*command, "0123456789")])
		diag_hint(&p->tool->diag, "a process id comes after -p");
	return -1;
}

static int find_target(struct profiler *p)
{
	if (p->flags.run.target)
		return find_process(p, p->flags.run.target);
	if (p->flags.run.cgroup) {
		p->flags.run.cgroup_id = cgroup_find(
			&p->tool->arena, &p->tool->diag, &p->flags.run.cgroup);
		p->live.cgroup = p->flags.run.cgroup_id;
		return p->flags.run.cgroup_id ? 0 : -1;
	}
	return p->flags.command ? fork_command(p) : 0;
}

static void add_target_name(const struct profiler *p, struct arena *arena,
			    struct buffer *title)
{
	const struct profile_flags *flags = &p->flags;
	pid_t pid = flags->run.target;
	char host[256] = "";

	if (pid) {
		buffer_printf(arena, title, " %s (pid %d)",
			      thread_name(arena, pid) ?: "a process", pid);
	} else if (flags->run.cgroup) {
		buffer_printf(arena, title, " cgroup %s", flags->run.cgroup);
	} else if (flags->command) {
		for (char **word = flags->command; *word; word++)
			buffer_printf(arena, title, " %s", *word);
	} else {
		gethostname(host, sizeof(host) - 1);
		buffer_printf(arena, title, " %s processes on %s",
			      p->unprivileged ? "your" : "all", host);
	}
}

static void add_cpus(const struct profiler *p, struct arena *arena,
		     struct buffer *title)
{
	const struct profile_flags *flags = &p->flags;
	const char *named = flags->run.settings.sample_cpus;
	const char *isolated = cpus_isolated(arena);

	if (named)
		buffer_printf(arena, title, ", CPUs %s", named);
	else if (isolated && !flags->run.target && !flags->run.cgroup &&
		 !flags->command)
		buffer_printf(arena, title, ", without the isolated CPUs %s",
			      isolated);
}

static void describe(struct profiler *p)
{
	const struct profile_flags *flags = &p->flags;
	struct profile *profile = &p->profile;
	struct arena *arena = &p->tool->arena;
	struct buffer title = {};

	if (flags->at) {
		profile->unit = PROFILE_HITS;
		buffer_printf(arena, &title, "Stacks at %s in", flags->at);
	} else if (flags->off_cpu) {
		profile->unit = PROFILE_MICROSECONDS;
		buffer_puts(arena, &title, "Blocked time of");
	} else {
		profile->hz = flags->hz;
		buffer_puts(arena, &title, "CPU time of");
	}
	add_target_name(p, arena, &title);
	if (profile->hz)
		add_cpus(p, arena, &title);
	if (p->unprivileged)
		buffer_puts(arena, &title, ", user frames only");
	profile->title = profile_clean(profile, title.data);
}

/* A command owns the terminal, so its output is not written over. */
static void show_progress(struct profiler *p)
{
	uint64_t limit = p->flags.run.timeout_ms;

	if (p->ended_ns - p->shown_ns < PROGRESS_NS ||
	    (p->flags.command && p->shown_ns) ||
	    tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	p->shown_ns = p->ended_ns;
	if (p->flags.command) {
		fputs("Profiling until the command ends; Ctrl-C stops sooner.\n",
		      stderr);
		return;
	}
	fprintf(stderr, ERASE_LINE "Profiling: %.1f s",
		(double)(p->ended_ns - p->began_ns) / SECOND);
	if (limit)
		fprintf(stderr, " of %g", (double)limit / 1000);
	fputs("; Ctrl-C stops and reports ", stderr);
	fflush(stderr);
}

static void tick(struct live *live)
{
	struct profiler *p = live->context;

	p->ended_ns = live->session.status.horizon;
	if (!p->began_ns) {
		p->profile.start_ns = clock_ns(CLOCK_REALTIME);
		p->began_ns = p->ended_ns;
		if (p->flags.off_cpu)
			profile_find_sleepers(p);
		if (live->options->verbose)
			fputs("The profile has started.\n", stderr);
	}
	show_progress(p);
}

static int collect(struct live *live)
{
	struct profiler *p = live->context;
	int error;

	if (p->shown_ns && !p->flags.command) {
		fputs(ERASE_LINE, stderr);
		fflush(stderr);
	}
	p->profile.duration_ns = p->ended_ns - p->began_ns;
	error = profile_collect(p);
	p->collected = !error;
	if (!error)
		return 0;
	return tool_error(p->tool, NULL, "cannot read the profile: %s",
			  strerror(-error));
}

static int open_session(struct profiler *p)
{
	struct tool *tool = p->tool;

	if (session_open(&p->live.session, &tool->diag, tool->home))
		return -1;
	p->unprivileged = p->live.session.info.unprivileged;
	if (!p->flags.off_cpu || !p->unprivileged)
		return 0;
	return tool_error(
		tool,
		"run sonde as root, or count the calls that block: --at syscall.futex",
		"--off-cpu probes the scheduler, which only root can do");
}

static int record(struct profiler *p)
{
	struct live *live = &p->live;
	struct environment env = launch_environment(p->tool, live);
	const struct program *program = NULL;
	int status = EXIT_FAILURE;

	if (!open_session(p)) {
		describe(p);
		program = profile_compile(p, &env);
	}
	if (program) {
		settings_take_defaults(&p->flags.run.settings,
				       &live->session.info);
		if (!live_load(live, program))
			status = live_run(live);
	}
	live_close(live);
	points_free(env.points);
	return status;
}

/* As a shell would give it. */
static int status_of_command(const struct live *live)
{
	int status = live->child.status;

	if (!live->command_ended || signals_caught())
		return 0;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run(struct profiler *p)
{
	int status;

	if (profile_check_outputs(p->tool, &p->flags) || find_target(p))
		return EXIT_FAILURE;
	status = record(p);
	if (!p->collected)
		return status;
	if (!p->profile.total)
		diag_warning(
			&p->tool->diag, NOWHERE, "the profile is empty: %s",
			p->flags.at ?
				"the probe was never hit" :
			p->flags.off_cpu ?
				"nothing blocked" :
			p->unprivileged ?
				"no sample found a process of yours running" :
				"no sample found the target running; --off-cpu shows where it waits");
	if (profile_write_outputs(p))
		return EXIT_FAILURE;
	return status_of_command(&p->live) ?: status;
}

int command_profile(struct tool *tool, int argc, char **argv)
{
	struct profiler p = { .tool = tool };
	struct command_line line = profile_parse(tool, &p.flags, argc, argv);
	int status;

	if (line.done)
		return line.status;
	p.live = (struct live){ .diag = &tool->diag,
				.options = &p.flags.run,
				.kernel = kernel_new(NULL),
				.tick = tick,
				.take = profile_take_record,
				.collect = collect,
				.context = &p };
	profile_init(&p.profile);
	status = run(&p);
	profile_free(&p.profile);
	kernel_free(p.live.kernel);
	return status;
}
