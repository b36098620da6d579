// SPDX-License-Identifier: GPL-2.0
/* sonde trace stat */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "host/kernel/recordings.h"
#include "trace/record/ftrace.h"
#include "trace/record/lease.h"

/* Of a list, such as the functions of a glob. */
#define MOST_LINES 40

static const struct usage usage = {
	.help = "Usage: sonde trace stat [-o]\n"
		"Show what ftrace is doing, for sonde and for others: at the top level, and in\n"
		"each instance.\n\n"
		"  -o   with their options, and lists in full\n\n"
		"Example:\n"
		"  sonde trace start -e sched; sonde trace stat\n",
	.letters = "o",
};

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

struct sight {
	struct tool *tool;
	struct tracefs_instance *instance;
	bool all;
};

static char *read_file(const struct sight *sight, const char *file)
{
	return ftrace_read(sight->tool, sight->instance, file);
}

static void print_line(const char *label, const char *text)
{
	printf("  %-12s%s\n", label, text);
}

static const char *with_filter(const struct sight *sight, const char *event)
{
	struct arena *arena = &sight->tool->arena;
	char *file = arena_printf(arena, "events/%s/filter", event);
	const char *filter;

	file[strcspn(file, ":")] = '/';
	filter = read_file(sight, file);
	if (!*filter || !strcmp(filter, "none") || strchr(filter, '\n'))
		return event;
	return arena_printf(arena, "%s if %s", event, filter);
}

static void print_list(const struct sight *sight, const char *label, char *text,
		       bool events)
{
	size_t count = 0;
	const char *line;

	while ((line = strsep(&text, "\n")) && *line) {
		if (sight->all || count < MOST_LINES)
			print_line(count ? "" : label,
				   events ? with_filter(sight, line) : line);
		count++;
	}
	if (!sight->all && count > MOST_LINES)
		print_line("", arena_printf(&sight->tool->arena, "and %zu more",
					    count - MOST_LINES));
}

static void print_buffer(const struct sight *sight)
{
	struct tool *tool = sight->tool;

	print_line(
		"Buffer:",
		arena_printf(
			&tool->arena,
			"%ld KB for each CPU; holds %llu events, overwrote %llu",
			strtol(read_file(sight, "buffer_size_kb"), NULL, 10),
			ftrace_count(tool, sight->instance, "entries"),
			ftrace_count(tool, sight->instance, "overrun")));
}

static const char *state_of(const struct sight *sight, const char *events)
{
	if (!*events && !strcmp(read_file(sight, "current_tracer"), "nop"))
		return "idle";
	return tracefs_trace_is_on(sight->instance) > 0 ? "tracing" : "stopped";
}

static const char *owner_of(struct arena *arena, const char *name)
{
	if (!is_recording_name(name))
		return "";
	if (!strcmp(name, RECORDING_NAME))
		return ", for 'sonde trace start'";
	return arena_printf(arena, ", for sonde's recorder (pid %s)",
			    strchr(name, '-') + 1);
}

static void print_sight(const struct sight *sight, const char *title,
			const char *owner)
{
	char *events = read_file(sight, "set_event");

	printf("%s: %s%s\n", title, state_of(sight, events),
	       owner_of(&sight->tool->arena, owner));
	print_list(sight, "Events:", events, true);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		char *value = read_file(sight, settings[i].file);

		if (strcmp(value, settings[i].unset) != 0)
			print_list(sight, settings[i].label, value, false);
	}
	print_line("Clock:", ftrace_clock(sight->tool, sight->instance));
	print_buffer(sight);
	if (is_recording_name(owner))
		print_line("Markers:", ftrace_path(sight->tool, sight->instance,
						   "trace_marker"));
	if (sight->all)
		print_list(sight, "Options:", read_file(sight, "trace_options"),
			   false);
}

static void print_instances(struct sight *sight)
{
	char **names = tracefs_instances(NULL);

	for (char **name = names; name && *name; name++) {
		sight->instance = tracefs_instance_alloc(NULL, *name);
		if (!sight->instance)
			continue;
		print_sight(sight,
			    arena_printf(&sight->tool->arena, "\nInstance %s",
					 *name),
			    *name);
		tracefs_instance_free(sight->instance);
	}
	tracefs_list_free(names);
}

int trace_stat(struct tool *tool, int argc, char **argv)
{
	struct sight sight = { .tool = tool };
	int lock;

	while (next_flag(tool, &usage, argc, argv) != FLAG_END)
		sight.all = true;
	if (no_more_words(tool, argc, argv) || ftrace_reach(tool))
		return EXIT_FAILURE;
	lock = leases_lock(tool);
	if (lock < 0)
		return EXIT_FAILURE;
	leases_unlock(lock);
	print_sight(&sight, "Top level", lease_borrower(tool));
	print_instances(&sight);
	return EXIT_SUCCESS;
}
