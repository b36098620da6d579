// SPDX-License-Identifier: GPL-2.0
/* Configures a recording's buffer, tasks, functions and tracer. */
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/process/procfs.h"
#include "host/process/threads.h"
#include "trace/record/setup.h"

#define MASK_GROUP_DIGITS 8

static int log_undo(struct recording *recording, const char *file,
		    const char *undo)
{
	return recording->instance ?
		       0 :
		       lease_log_undo(&recording->lease, file, undo);
}

/* At the top level, whoever cleans up writes @undo to @file in the end. */
static int recording_set(struct recording *recording, const char *file,
			 const char *value, const char *undo)
{
	return log_undo(recording, file, undo) ?:
		       ftrace_set(recording->tool, recording->instance, file,
				  value);
}

static int set_option(struct recording *recording, const char *name, bool on)
{
	const char *off = arena_printf(&recording->tool->arena, "no%s", name);
	const char *wanted = on ? name : off, *other = on ? off : name;

	/* Either it is right already, or this kernel has no such thing. */
	if (!ftrace_has_word(recording_get(recording, "trace_options"), other))
		return 0;
	return recording_set(recording, "trace_options", wanted, other);
}

/* A new instance starts with whatever options the top level has. */
static int set_options(struct recording *recording)
{
	const struct request *request = recording->request;

	return set_option(recording, "record-cmd", true) ||
	       set_option(recording, "overwrite", true) ||
	       set_option(recording, "markers", true) ||
	       set_option(recording, "trace_printk", true) ||
	       set_option(recording, "userstacktrace", false) ||
	       set_option(recording, "stacktrace", request->stacks) ||
	       set_option(recording, "event-fork", request->children) ||
	       set_option(recording, "function-fork", request->children);
}

static int set_size(struct recording *recording)
{
	unsigned int kb = recording->request->buffer_kb;
	struct tool *tool = recording->tool;
	const char *old;

	if (!kb)
		return 0;
	/* A buffer that was never used says "7 (expanded: 1408)". */
	old = recording_get(recording, "buffer_size_kb");
	old = strchr(old, ':') ? strchr(old, ':') + 1 : old;
	if (log_undo(recording, "buffer_size_kb",
		     arena_printf(&tool->arena, "%ld", strtol(old, NULL, 10))))
		return -1;
	if (!ftrace_write(recording->instance, "buffer_size_kb",
			  arena_printf(&tool->arena, "%u", kb)))
		return 0;
	return tool_error(tool, "give a smaller -b",
			  "the kernel cannot spare %u KB for each CPU", kb);
}

static int set_clock(struct recording *recording)
{
	const char *clock = recording->request->clock;
	const char *known = recording_get(recording, "trace_clock");
	struct tool *tool = recording->tool;

	if (!clock)
		return 0;
	if (!ftrace_has_word(known, clock))
		return tool_error(
			tool, arena_printf(&tool->arena, "it has: %s", known),
			"this kernel has no clock '%s'", clock);
	return recording_set(recording, "trace_clock", clock,
			     ftrace_clock(tool, recording->instance));
}

/* @mask with the commas that the kernel wants, or "" if it names no CPU. */
static const char *mask_text(struct arena *arena, const char *mask)
{
	struct buffer text = {};
	size_t left = 0;

	if (!strncasecmp(mask, "0x", 2))
		mask += 2;
	mask += strspn(mask, "0,");
	for (const char *at = mask; *at; at++)
		left += *at != ',';
	for (; *mask; mask++) {
		if (*mask == ',')
			continue;
		if (!isxdigit((unsigned char)*mask))
			return "";
		buffer_putc(arena, &text, *mask);
		if (--left && left % MASK_GROUP_DIGITS == 0)
			buffer_putc(arena, &text, ',');
	}
	return buffer_text(&text);
}

static int set_cpus(struct recording *recording)
{
	const char *mask = recording->request->cpumask, *text;
	struct tool *tool = recording->tool;

	if (!mask || !strcmp(mask, "-1"))
		return 0;
	if (log_undo(recording, "tracing_cpumask",
		     recording_get(recording, "tracing_cpumask")))
		return -1;
	text = mask_text(&tool->arena, mask);
	if (*text &&
	    !ftrace_write(recording->instance, "tracing_cpumask", text))
		return 0;
	return tool_error(tool, "it is in hex: -M 5 is CPUs 0 and 2",
			  "-M %s is not a mask of this host's %d CPUs", mask,
			  recording->cpus);
}

static int set_tasks(struct recording *recording)
{
	const struct request *request = recording->request;
	struct tool *tool = recording->tool;
	struct thread_list tasks = {};
	struct buffer list = {};

	if (request->only_command)
		vec_push(&tool->arena, &tasks.tids, recording->child.pid);
	vec_for_each(pid, &request->pids) {
		if (kill(*pid, 0) && errno == ESRCH)
			return tool_error(tool, NULL, "there is no process %d",
					  *pid);
		vec_push(&tool->arena, &tasks.tids, *pid);
		if (request->children)
			threads_of_process(&tool->arena, &tasks, *pid);
	}
	if (!tasks.tids.count)
		return 0;
	if (in_container())
		return tool_error(
			tool, "run it on the host",
			"-F and -P cannot work in a pid namespace, since ftrace knows only the host's pids");
	vec_for_each(tid, &tasks.tids)
		buffer_printf(&tool->arena, &list, "%d ", *tid);
	return recording_set(recording, "set_event_pid", list.data, "") ||
	       (!request_has_tracer(request, "nop") &&
		recording_set(recording, "set_ftrace_pid", list.data, ""));
}

/* Reading the buffer calls kernel functions, whose events need more reading. */
static int hide_own_calls(struct recording *recording)
{
	const struct request *request = recording->request;

	if (!recording_traces_recorder(recording) ||
	    !(request_has_tracer(request, "function") ||
	      request_has_tracer(request, "function_graph")))
		return 0;
	return recording_set(
		recording, "set_ftrace_notrace_pid",
		arena_printf(&recording->tool->arena, "%d ", getpid()), "");
}

/*
 * Whether the kernel can take the pattern as a glob; otherwise it is a regex.
 * The kernel would take what follows a colon as a command, so only ":mod:" is
 * allowed.
 */
static bool is_glob(const char *pattern)
{
	const char *module = strstr(pattern, ":mod:");

	for (const char *at = pattern; *at; at++) {
		if (at == module)
			at += strlen(":mod");
		else if (!isalnum((unsigned char)*at) && !strchr("_*?.", *at))
			return false;
	}
	/* The kernel would take a number as an index into its functions. */
	return *pattern && !isdigit((unsigned char)*pattern);
}

static int add_glob(struct tool *tool, struct tracefs_instance *instance,
		    const char *file, const char *glob)
{
	/* Without the newline, the kernel acts at close(), and hides failure. */
	return ftrace_append(instance, file,
			     arena_printf(&tool->arena, "%s\n", glob));
}

static int no_function(struct tool *tool, const char *flag, const char *pattern)
{
	return tool_error(tool, "'sonde trace list -f REGEX' lists them",
			  "%s '%s' matches no function that can be traced",
			  flag, pattern);
}

static int add_functions(struct recording *recording, const char *pattern,
			 bool wanted)
{
	const char *file = wanted ? "set_ftrace_filter" : "set_ftrace_notrace";
	struct tracefs_instance *instance = recording->instance;
	int error;

	if (log_undo(recording, file, ""))
		return -1;
	if (is_glob(pattern))
		error = add_glob(recording->tool, instance, file, pattern);
	else if (!*pattern)
		error = -1;
	else if (wanted)
		error = tracefs_function_filter(instance, pattern, NULL, 0);
	else
		error = tracefs_function_notrace(instance, pattern, NULL, 0);
	return error ? no_function(recording->tool, wanted ? "-l" : "-n",
				   pattern) :
		       0;
}

static int set_functions(struct recording *recording)
{
	vec_for_each(pattern, &recording->request->functions)
		if (add_functions(recording, *pattern, true))
			return -1;
	vec_for_each(pattern, &recording->request->excluded)
		if (add_functions(recording, *pattern, false))
			return -1;
	return 0;
}

/* Only the top level has these files, even where an instance can graph. */
static int set_graphs(struct recording *recording)
{
	const struct request *request = recording->request;
	struct tool *tool = recording->tool;

	vec_for_each(glob, &request->graphs) {
		if (!is_glob(*glob))
			return tool_error(tool, NULL,
					  "-g takes a name or a glob, not '%s'",
					  *glob);
		if (lease_log_undo(&recording->lease, "set_graph_function", ""))
			return -1;
		if (add_glob(tool, NULL, "set_graph_function", *glob))
			return no_function(tool, "-g", *glob);
	}
	if (!request->max_graph_depth)
		return 0;
	return lease_log_undo(&recording->lease, "max_graph_depth", "0") ||
	       ftrace_set(tool, NULL, "max_graph_depth",
			  arena_printf(&tool->arena, "%u",
				       request->max_graph_depth));
}

int recording_configure(struct recording *recording)
{
	const char *tracer = recording->request->tracer;

	if (set_options(recording) || set_size(recording) ||
	    set_clock(recording) || set_cpus(recording) ||
	    set_tasks(recording) || hide_own_calls(recording) ||
	    set_functions(recording) || set_graphs(recording))
		return -1;
	/* Set last and so undone first, it never runs without its filters. */
	return tracer ? recording_set(recording, "current_tracer", tracer,
				      "nop") :
			0;
}
