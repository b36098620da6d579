// SPDX-License-Identifier: GPL-2.0
/* sonde trace stat: prints the state of ftrace's top level and instances. */
#include <stdlib.h>
#include <string.h>

#include "host/kernel/recordings.h"
#include "trace/cmd/commands.h"
#include "trace/record/ftrace.h"
#include "trace/record/lease.h"

/* A longer list, such as the functions of a glob, is cut short. */
#define MAX_LINES 40

static const struct setting {
	const char *label, *file, *unset;
} settings[] = {
	{ "Tracer:", "current_tracer", "nop" },
	{ "Functions:", "set_ftrace_filter", "" },
	{ "Excluded:", "set_ftrace_notrace", "" },
	{ "Graphed:", "set_graph_function", "" },
	{ "Depth:", "max_graph_depth", "0" },
	{ "Tasks:", "set_event_pid", "" },
	{ "Worst (us):", "tracing_max_latency", "0" },
	{ "CPU mask:", "tracing_cpumask", "" },
	{ "Probes:", "dynamic_events", "" },
};

struct status {
	struct tool *tool;
	struct tracefs_instance *instance;
	bool all;
};

static char *read_file(const struct status *status, const char *file)
{
	return ftrace_read(status->tool, status->instance, file);
}

static void print_line(const char *label, const char *text)
{
	printf("  %-12s%s\n", label, text);
}

static const char *with_filter(const struct status *status, const char *event)
{
	struct arena *arena = &status->tool->arena;
	char *file = arena_printf(arena, "events/%s/filter", event);
	const char *filter;

	file[strcspn(file, ":")] = '/';
	filter = read_file(status, file);
	if (!*filter || !strcmp(filter, "none") || strchr(filter, '\n'))
		return event;
	return arena_printf(arena, "%s if %s", event, filter);
}

static void print_list(const struct status *status, const char *label,
		       char *text, bool events)
{
	size_t count = 0;
	const char *line;

	while ((line = strsep(&text, "\n")) && *line) {
		if (status->all || count < MAX_LINES)
			print_line(count ? "" : label,
				   events ? with_filter(status, line) : line);
		count++;
	}
	if (!status->all && count > MAX_LINES)
		print_line("", arena_printf(&status->tool->arena,
					    "and %zu more", count - MAX_LINES));
}

static const char *state_of(const struct status *status, const char *events)
{
	if (!*events && !strcmp(read_file(status, "current_tracer"), "nop"))
		return "idle";
	return tracefs_trace_is_on(status->instance) > 0 ? "tracing" :
							   "stopped";
}

static void print_status(const struct status *status, const char *title,
			 const char *owner)
{
	char *events = read_file(status, "set_event");

	printf("%s: %s", title, state_of(status, events));
	if (!strcmp(owner, RECORDING_NAME))
		printf(", for 'sonde trace start'");
	else if (is_recording_name(owner))
		printf(", for sonde's recorder (pid %s)",
		       strchr(owner, '-') + 1);
	putchar('\n');
	print_list(status, "Events:", events, true);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		char *value = read_file(status, settings[i].file);

		if (strcmp(value, settings[i].unset) != 0)
			print_list(status, settings[i].label, value, false);
	}
	print_line("Clock:", ftrace_clock(status->tool, status->instance));
	printf("  %-12s%ld KB for each CPU; holds %llu events, overwrote %llu\n",
	       "Buffer:", strtol(read_file(status, "buffer_size_kb"), NULL, 10),
	       ftrace_sum_statistic(status->tool, status->instance, "entries"),
	       ftrace_sum_statistic(status->tool, status->instance, "overrun"));
	if (is_recording_name(owner))
		print_line("Markers:",
			   ftrace_path(status->tool, status->instance,
				       "trace_marker"));
	if (status->all)
		print_list(status,
			   "Options:", read_file(status, "trace_options"),
			   false);
}

static void print_instances(struct status *status)
{
	char **names = tracefs_instances(NULL);

	for (char **name = names; name && *name; name++) {
		status->instance = tracefs_instance_alloc(NULL, *name);
		if (!status->instance)
			continue;
		print_status(status,
			     arena_printf(&status->tool->arena, "\nInstance %s",
					  *name),
			     *name);
		tracefs_instance_free(status->instance);
	}
	tracefs_list_free(names);
}

static const struct option_spec options[] = {
	{ 'o', NULL, NULL, "show their options too, and long lists in full",
	  STORE_TRUE(struct status, all) },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace stat",
	.usage =
		"Usage: sonde trace stat [-o]\n"
		"Show what ftrace is doing, for sonde and for others: at the top level, and in\n"
		"each instance.\n",
	.examples = "Example:\n"
		    "  sonde trace start -e sched; sonde trace stat\n",
	.options = options,
	.is_subset = true,
};

int trace_stat(struct tool *tool, int argc, char **argv)
{
	struct status status = { .tool = tool };
	struct command_line line =
		options_parse(tool, &syntax, &status, argc, argv);
	int lock;

	if (line.done)
		return line.status;
	if (ftrace_check_access(tool))
		return -1;
	lock = leases_lock(tool);
	if (lock < 0)
		return -1;
	leases_unlock(lock);
	print_status(&status, "Top level", lease_top_level_owner(tool));
	print_instances(&status);
	return 0;
}
