// SPDX-License-Identifier: GPL-2.0
/* Gets a recording an instance or the top level, without disturbing others. */
#include <string.h>

#include "host/kernel/recordings.h"
#include "trace/record/setup.h"

static int check_tracer(struct tool *tool, const char *tracer)
{
	const char *known = ftrace_read(tool, NULL, "available_tracers");
	const char *hint = arena_printf(&tool->arena, "it has: %s", known);

	if (!tracer || ftrace_has_word(known, tracer))
		return 0;
	if (!strncmp(tracer, "wakeup", strlen("wakeup")))
		hint = "that needs CONFIG_SCHED_TRACER; 'sonde trace record -e sched' and 'sonde trace latency' measure wake-ups without it";
	return tool_error(tool, hint, "this kernel has no tracer '%s'", tracer);
}

/* The first of @files that holds a setting, or NULL. */
static const char *first_set(struct tool *tool, const char *const *files)
{
	static const char unset[] = "nop 0";

	for (; *files; files++) {
		const char *value = ftrace_read(tool, NULL, *files);

		if (*value && !ftrace_has_word(unset, value) &&
		    strcmp(value, "no pid") != 0)
			return *files;
	}
	return NULL;
}

/* The file that shows the top level to be in use, or NULL. */
static const char *top_level_in_use(struct tool *tool)
{
	static const char *const files[] = { "current_tracer",
					     "set_event",
					     "set_event_pid",
					     "set_event_notrace_pid",
					     "set_ftrace_filter",
					     "set_ftrace_notrace",
					     "set_ftrace_pid",
					     "set_ftrace_notrace_pid",
					     "function_profile_enabled",
					     NULL };
	const char *file = first_set(tool, files);

	if (file)
		return file;
	if (ftrace_sum_statistic(tool, NULL, "entries"))
		return "trace";
	return *ftrace_read(tool, NULL, "snapshot") ? "snapshot" : NULL;
}

static int report_busy(struct recording *recording, const char *what,
		       const char *path)
{
	struct tool *tool = recording->tool;

	return tool_error(
		tool,
		arena_printf(
			&tool->arena,
			"see %s, and 'sonde trace stat'; if that is only left over, clear it, as 'trace-cmd reset' does",
			path),
		"%s needs %s, which someone else is using",
		recording->request->tracer, what);
}

static const char *graphing_instance(struct tool *tool)
{
	char **names = tracefs_instances(NULL);
	const char *found = NULL;

	for (char **name = names; name && *name && !found; name++) {
		const char *file = arena_printf(
			&tool->arena, "instances/%s/current_tracer", *name);

		if (!strcmp(ftrace_read(tool, NULL, file), "function_graph"))
			found = file;
	}
	tracefs_list_free(names);
	return found;
}

/* These settings are global, so only one user at a time can have them. */
static int check_graph_settings(struct recording *recording)
{
	static const char *const files[] = { "set_graph_function",
					     "set_graph_notrace",
					     "max_graph_depth", NULL };
	const struct request *request = recording->request;
	struct tool *tool = recording->tool;
	const char *file = first_set(tool, files);

	if (!file && (request->graphs.count || request->max_graph_depth))
		file = strcmp(ftrace_read(tool, NULL, "current_tracer"),
			      "function_graph") != 0 ?
			       graphing_instance(tool) :
			       "current_tracer";
	return file ? report_busy(recording,
				  "the kernel's one set of graph settings",
				  ftrace_path(tool, NULL, file)) :
		      0;
}

static int borrow_top_level(struct recording *recording)
{
	struct tool *tool = recording->tool;
	const char *file = *lease_top_level_owner(tool) ?
				   "current_tracer" :
				   top_level_in_use(tool);
	struct lease *lease = &recording->lease;

	ftrace_remove(recording->instance);
	tracefs_instance_free(recording->instance);
	recording->instance = NULL;
	if (file)
		return report_busy(recording, "the top-level buffer",
				   ftrace_path(tool, NULL, file));
	if (lease_log_undo(lease, "tracing_on",
			   ftrace_read(tool, NULL, "tracing_on")) ||
	    lease_log_undo(lease, "trace", "") ||
	    lease_log_undo(lease, "snapshot", "0"))
		return -1;
	return lease_borrow_top(lease);
}

/*
 * The kernel saves only 128 task names by default. Growing that global table
 * empties it, so it is done only if nobody else is tracing.
 */
static void make_room_for_names(struct tool *tool)
{
	char **instances = tracefs_instances(NULL);

	if (!(instances && *instances) && !top_level_in_use(tool))
		leases_grow_names(tool);
	tracefs_list_free(instances);
}

static int check_name(struct tool *tool, const char *name)
{
	if (!tracefs_instance_exists(name) &&
	    strcmp(lease_top_level_owner(tool), name) != 0)
		return 0;
	if (strcmp(name, RECORDING_NAME) != 0)
		return tool_error(tool, "try again",
				  "the instance '%s' exists already", name);
	return tool_error(
		tool,
		"'sonde trace extract' saves it, and 'sonde trace reset' ends it",
		"the recording of an earlier 'sonde trace start' is still there");
}

int recording_claim_instance(struct recording *recording)
{
	const struct request *request = recording->request;
	struct tool *tool = recording->tool;

	if (check_tracer(tool, request->tracer) ||
	    check_name(tool, recording->name) ||
	    (request_has_tracer(request, "function_graph") &&
	     check_graph_settings(recording)) ||
	    lease_take(tool, recording->name, &recording->lease))
		return -1;
	make_room_for_names(tool);
	recording->instance = tracefs_instance_create(recording->name);
	if (!recording->instance)
		return tool_perror(tool, NULL, "cannot make the instance %s",
				   recording->name);
	if (request->tracer &&
	    !ftrace_has_word(recording_get(recording, "available_tracers"),
			     request->tracer) &&
	    borrow_top_level(recording))
		return -1;
	return ftrace_set(tool, recording->instance, "tracing_on", "0");
}
