// SPDX-License-Identifier: GPL-2.0
/* Enables the events of -e, with the filters of -f. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "trace/record/setup.h"

/* In common_flags: within an interrupt, a softirq or an NMI. */
#define INTERRUPT_FLAGS 0x58

struct event {
	const char *system, *name;
	bool chosen;
	const char *filter; /* or NULL */
};

NAMED_VEC(events, struct event);

static struct events list_events(struct tool *tool)
{
	char *rest = ftrace_read(tool, NULL, "available_events"), *line;
	struct events events = {};

	while ((line = strsep(&rest, "\n"))) {
		const char *system = strsep(&line, ":");

		if (line)
			vec_push(&tool->arena, &events,
				 (struct event){ .system = system,
						 .name = line });
	}
	return events;
}

static bool matches(const char *glob, const char *name)
{
	return !*glob || !fnmatch(glob, name, 0);
}

/* Without @name, the pattern's one part may be a system or an event. */
static bool is_named(const struct event *event, const char *system,
		     const char *name)
{
	if (name)
		return matches(system, event->system) &&
		       matches(name, event->name);
	return *system &&
	       (!strcmp(system, "all") || matches(system, event->system) ||
		matches(system, event->name));
}

static const char *file_of(struct tool *tool, const struct event *event,
			   const char *file)
{
	return arena_printf(&tool->arena, "events/%s/%s/%s", event->system,
			    event->name, file);
}

static bool has_field(struct arena *arena, const char *format, const char *name)
{
	return ftrace_has_word("cpu CPU common_cpu comm COMM", name) ||
	       strstr(format, arena_printf(arena, " %s;\toffset", name)) ||
	       strstr(format, arena_printf(arena, " %s[", name));
}

/* Returns the start of the filter's next comparison. */
static const char *skip_comparison(const char *at)
{
	for (char quote = '\0'; *at; at++) {
		if (*at == quote)
			quote = '\0';
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
		else if (!quote && strchr("&|", *at) && at[1] == *at)
			return at + 2;
	}
	return at;
}

/* Checked here, since a filter that the kernel rejects costs a grace period. */
static bool has_fields(struct tool *tool, const struct event *event,
		       const char *filter)
{
	const char *format =
		ftrace_read(tool, NULL, file_of(tool, event, "format"));

	for (; *filter; filter = skip_comparison(filter)) {
		size_t length = 0;

		filter += strspn(filter, " \t\n(!");
		while (isalnum((unsigned char)filter[length]) ||
		       filter[length] == '_')
			length++;
		if (!has_field(&tool->arena, format,
			       arena_strndup(&tool->arena, filter, length)))
			return false;
	}
	return true;
}

static int no_event(struct tool *tool, const struct events *events,
		    const char *pattern, const char *word)
{
	struct suggestion near = { .wanted = word };
	const char *hint = "'sonde trace list -e REGEX' lists them";

	vec_for_each(event, events) {
		suggest(&near, event->system);
		suggest(&near, event->name);
	}
	if (near.best && strcmp(near.best, word) != 0)
		hint = did_you_mean(&tool->arena, &near);
	return tool_error(tool, hint, "-e '%s' matches no event", pattern);
}

/* An event that is named twice is recorded if it passes either filter. */
static void add_filter(struct arena *arena, struct event *event,
		       const char *filter)
{
	event->filter = event->filter ? arena_printf(arena, "(%s) || (%s)",
						     event->filter, filter) :
					filter;
}

static int choose(struct tool *tool, struct events *events,
		  const struct event_choice *choice)
{
	char *name = arena_strdup(&tool->arena, choice->pattern);
	const char *system = strsep(&name, ":/");
	size_t chosen = 0, filtered = 0;
	struct event *last = NULL;

	vec_for_each(event, events) {
		if (!is_named(event, system, name))
			continue;
		event->chosen = true;
		last = event;
		chosen++;
		if (choice->filter && has_fields(tool, event, choice->filter)) {
			add_filter(&tool->arena, event, choice->filter);
			filtered++;
		}
	}
	if (!last)
		return no_event(tool, events, choice->pattern, name ?: system);
	/* If the filter fits no event, let the kernel explain why. */
	if (choice->filter && !filtered)
		add_filter(&tool->arena, last, choice->filter);
	else if (choice->filter && filtered < chosen)
		tool_note(
			tool,
			"'%s' filters %zu of the %zu events of '%s'; the others lack its fields, and are not filtered",
			choice->filter, filtered, chosen, choice->pattern);
	return 0;
}

static int bad_filter(struct recording *recording, const struct event *event)
{
	struct tool *tool = recording->tool;
	const char *file = file_of(tool, event, "filter"), *reason;

	/* Write only the user's filter, for the kernel's caret to point at. */
	ftrace_write(recording->instance, file, event->filter);
	reason = recording_get(recording, file);
	return tool_error(
		tool,
		arena_printf(&tool->arena,
			     "'sonde trace list -e %s:%s -F' shows its fields",
			     event->system, event->name),
		"the kernel refuses the filter of %s:%s:\n%s", event->system,
		event->name,
		strstr(reason, "parse_error") ? reason : event->filter);
}

/*
 * Adds a filter that hides the recorder's own events. set_event_notrace_pid
 * would also hide the interrupts that land on it. The scheduler's events
 * concern other tasks too, so they stay.
 */
static const char *whole_filter(struct recording *recording,
				const struct event *event)
{
	struct arena *arena = &recording->tool->arena;
	const char *others;

	if (!recording_traces_recorder(recording) ||
	    !strcmp(event->system, "sched"))
		return event->filter;
	others = arena_printf(arena, "common_pid != %d || common_flags & %d",
			      getpid(), INTERRUPT_FLAGS);
	return event->filter ? arena_printf(arena, "(%s) && (%s)",
					    event->filter, others) :
			       others;
}

static int set_filter(struct recording *recording, const struct event *event)
{
	const char *filter = whole_filter(recording, event);
	struct tool *tool = recording->tool;
	const char *file = file_of(tool, event, "filter");

	if (!recording->instance) {
		const char *old = ftrace_read(tool, NULL, file);
		bool had_one = strcmp(old, "none") != 0 && !strchr(old, '\n');

		if (had_one && !filter)
			filter = "0";
		if (filter && lease_log_undo(&recording->lease, file,
					     had_one ? old : "0"))
			return -1;
	}
	if (!filter)
		return 0;
	if (!event->filter)
		return ftrace_set(tool, recording->instance, file, filter);
	return ftrace_write(recording->instance, file, filter) ?
		       bad_filter(recording, event) :
		       0;
}

int recording_choose_events(struct recording *recording)
{
	struct tool *tool = recording->tool;
	struct events events;

	if (!recording->request->events.count)
		return 0;
	events = list_events(tool);
	vec_for_each(choice, &recording->request->events)
		if (choose(tool, &events, choice))
			return -1;
	vec_for_each(event, &events)
		if (event->chosen &&
		    (set_filter(recording, event) ||
		     ftrace_set(tool, recording->instance,
				file_of(tool, event, "enable"), "1")))
			return -1;
	return 0;
}
