// SPDX-License-Identifier: GPL-2.0
/* sonde trace list: prints what this kernel can trace. */
#include <regex.h>
#include <string.h>

#include "trace/cmd/commands.h"
#include "trace/record/ftrace.h"

struct topic {
	int flag;
	const char *pattern; /* or NULL */
};

struct list_query {
	struct tool *tool;
	VEC(struct topic) topics;
	bool events, fields, full;
};

static void print_fields(const struct list_query *query, const char *event)
{
	struct arena *arena = &query->tool->arena;
	int length = (int)strcspn(event, ":");
	char *rest =
		ftrace_read(query->tool, NULL,
			    arena_printf(arena, "events/%.*s/%s/format", length,
					 event, event + length + 1));
	const char *line;

	printf("system: %.*s\n", length, event);
	while ((line = strsep(&rest, "\n"))) {
		if (!query->full && !strncmp(line, "print fmt:", 10))
			break;
		puts(line);
	}
	putchar('\n');
}

/* Also tries the event without its system, so that "^" works on either. */
static bool matches(const regex_t *regex, const char *line)
{
	const char *colon = strchr(line, ':');

	return !regexec(regex, line, 0, NULL, 0) ||
	       (colon && !regexec(regex, colon + 1, 0, NULL, 0));
}

static int compile(struct tool *tool, regex_t *regex, const char *pattern)
{
	int error = regcomp(regex, pattern ?: "",
			    REG_EXTENDED | REG_ICASE | REG_NOSUB);
	char reason[128];

	if (!error)
		return 0;
	regerror(error, regex, reason, sizeof(reason));
	return tool_error(tool, "it is not a glob: write '.*' for '*'",
			  "'%s' is not a regular expression: %s", pattern,
			  reason);
}

static int print_matches(const struct list_query *query,
			 const struct topic *topic)
{
	bool events = topic->flag == 'e', any = false;
	struct tool *tool = query->tool;
	char *rest, *line;
	regex_t regex;

	if (compile(tool, &regex, topic->pattern))
		return -1;
	rest = ftrace_read(tool, NULL,
			   events ? "available_events" :
				    "available_filter_functions");
	while ((line = strsep(&rest, "\n")) && *line) {
		if (topic->pattern && !matches(&regex, line))
			continue;
		any = true;
		if (events && query->fields)
			print_fields(query, line);
		else
			puts(line);
	}
	regfree(&regex);
	return any ? 0 :
		     tool_error(tool, NULL, "no %s matches '%s'",
				events ? "event" : "function",
				topic->pattern ?: ".*");
}

static int print_names(char **names)
{
	for (char **name = names; name && *name; name++)
		puts(*name);
	tracefs_list_free(names);
	return 0;
}

static int print_plugins(struct tool *tool)
{
	struct tep_handle *tep = tep_alloc();
	struct tep_plugin_list *plugins;
	struct trace_seq text;

	if (!tep)
		return tool_error(tool, NULL, "out of memory");
	plugins = tep_load_plugins(tep);
	trace_seq_init(&text);
	tep_print_plugins(&text, "", "\n", plugins);
	trace_seq_do_printf(&text);
	trace_seq_destroy(&text);
	tep_unload_plugins(plugins, tep);
	tep_free(tep);
	return 0;
}

static int print_topic(const struct list_query *query,
		       const struct topic *topic)
{
	struct tool *tool = query->tool;

	if (topic->flag == 'P')
		return print_plugins(tool);
	if (ftrace_check_access(tool))
		return -1;
	switch (topic->flag) {
	case 'e':
	case 'f':
		return print_matches(query, topic);
	case 's':
		return print_names(tracefs_event_systems(NULL));
	case 'B':
		return print_names(tracefs_instances(NULL));
	}
	puts(ftrace_read(tool, NULL,
			 topic->flag == 'o' ? "trace_options" :
			 topic->flag == 'C' ? "trace_clock" :
					      "available_tracers"));
	return 0;
}

static int print_defaults(const struct list_query *query)
{
	static const char *const titles[] = { "events", "tracers", "options" };

	if (ftrace_check_access(query->tool))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
		printf("%s%s:\n", i ? "\n" : "", titles[i]);
		if (print_topic(query, &(struct topic){ .flag = *titles[i] }))
			return -1;
	}
	return 0;
}

static int add_topic(const struct option_use *use)
{
	struct list_query *query = use->target;

	query->events |= use->spec->letter == 'e';
	vec_push(&use->tool->arena, &query->topics,
		 (struct topic){ use->spec->letter, use->value });
	return 0;
}

static const struct option_spec options[] = {
	{ 'e', NULL, "[REGEX]", "events, as SYSTEM:EVENT", .take = add_topic },
	{ 'F', NULL, NULL, "with -e: their fields, for filters",
	  STORE_TRUE(struct list_query, fields) },
	{ 0, "full", NULL, "with -F: their print formats too",
	  STORE_TRUE(struct list_query, full) },
	{ 's', NULL, NULL, "systems of events", .take = add_topic },
	{ 'f', NULL, "[REGEX]", "functions", .take = add_topic },
	{ 't', NULL, NULL, "", .take = add_topic },
	{ 'p', NULL, NULL, "tracers", .take = add_topic },
	{ 'o', NULL, NULL, "ftrace's options", .take = add_topic },
	{ 'C', NULL, NULL, "clocks", .take = add_topic },
	{ 'B', NULL, NULL, "instances", .take = add_topic },
	{ 'P', NULL, NULL,
	  "libtraceevent's plugins, which help to print events",
	  .take = add_topic },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace list",
	.usage =
		"Usage: sonde trace list [FLAGS]\n"
		"List what this kernel can trace: with no flag, its events, tracers and options.\n",
	.examples = "Examples:\n"
		    "  sonde trace list -e '^sched'\n"
		    "  sonde trace list -e irq_handler_entry -F\n"
		    "  sonde trace list -f '^vfs_'\n",
	.options = options,
	.is_subset = true,
};

int trace_list(struct tool *tool, int argc, char **argv)
{
	struct list_query query = { .tool = tool };
	struct command_line line =
		options_parse(tool, &syntax, &query, argc, argv);

	if (line.done)
		return line.status;
	if (query.fields && !query.events)
		return tool_error(tool, NULL, "-F needs -e");
	if (query.full && !query.fields)
		return tool_error(tool, NULL, "--full needs -F");
	vec_for_each(topic, &query.topics)
		if (print_topic(&query, topic))
			return -1;
	return query.topics.count ? 0 : print_defaults(&query);
}
