// SPDX-License-Identifier: GPL-2.0
/* sonde trace list */
#include <getopt.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "trace/record/ftrace.h"

#define FULL 256

static const struct option words[] = {
	{ "full", no_argument, NULL, FULL },
	{},
};

static const struct usage usage = {
	.help = "Usage: sonde trace list [FLAGS]\n"
		"List what this kernel can trace: with no flag, its events, tracers and options.\n\n"
		"  -e [REGEX]   events, as SYSTEM:EVENT\n"
		"  -F           with -e: their fields, for filters\n"
		"  --full       with -F: their print formats too\n"
		"  -s           systems of events\n"
		"  -f [REGEX]   functions\n"
		"  -t, -p       tracers\n"
		"  -o           ftrace's options\n"
		"  -C           clocks\n"
		"  -B           instances\n"
		"  -P           libtraceevent's plugins, which help to print events\n\n"
		"Examples:\n"
		"  sonde trace list -e '^sched'\n"
		"  sonde trace list -e irq_handler_entry -F\n"
		"  sonde trace list -f '^vfs_'\n",
	.letters = "+e::f::FstpoCBP",
	.words = words,
};

struct topic {
	int flag;
	const char *pattern; /* or NULL */
};

struct listing {
	struct tool *tool;
	VEC(struct topic) topics;
	bool fields, full;
};

static void print_fields(const struct listing *listing, const char *event)
{
	struct arena *arena = &listing->tool->arena;
	int length = (int)strcspn(event, ":");
	char *rest =
		ftrace_read(listing->tool, NULL,
			    arena_printf(arena, "events/%.*s/%s/format", length,
					 event, event + length + 1));
	const char *line;

	printf("system: %.*s\n", length, event);
	while ((line = strsep(&rest, "\n"))) {
		if (!listing->full && !strncmp(line, "print fmt:", 10))
			break;
		puts(line);
	}
	putchar('\n');
}

/* "^" and "$" hold for an event's name alone too. */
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
	return trace_fail(tool, "it is not a glob: write '.*' for '*'",
			  "'%s' is no regular expression: %s", pattern, reason);
}

static int print_matches(const struct listing *listing,
			 const struct topic *topic)
{
	bool events = topic->flag == 'e', any = false;
	struct tool *tool = listing->tool;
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
		if (events && listing->fields)
			print_fields(listing, line);
		else
			puts(line);
	}
	regfree(&regex);
	return any ? 0 :
		     trace_fail(tool, NULL, "no %s matches '%s'",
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
		return trace_fail(tool, NULL, "out of memory");
	plugins = tep_load_plugins(tep);
	trace_seq_init(&text);
	tep_print_plugins(&text, "", "\n", plugins);
	trace_seq_do_printf(&text);
	trace_seq_destroy(&text);
	tep_unload_plugins(plugins, tep);
	tep_free(tep);
	return 0;
}

static int print_file(struct tool *tool, const char *file)
{
	puts(ftrace_read(tool, NULL, file));
	return 0;
}

static int print_topic(const struct listing *listing, const struct topic *topic)
{
	struct tool *tool = listing->tool;

	if (topic->flag == 'P')
		return print_plugins(tool);
	if (ftrace_reach(tool))
		return -1;
	switch (topic->flag) {
	case 'e':
	case 'f':
		return print_matches(listing, topic);
	case 's':
		return print_names(tracefs_event_systems(NULL));
	case 'B':
		return print_names(tracefs_instances(NULL));
	case 'o':
		return print_file(tool, "trace_options");
	case 'C':
		return print_file(tool, "trace_clock");
	default:
		return print_file(tool, "available_tracers");
	}
}

static int print_usual(const struct listing *listing)
{
	static const char *const titles[] = { "events", "tracers", "options" };

	if (ftrace_reach(listing->tool))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
		printf("%s%s:\n", i ? "\n" : "", titles[i]);
		if (print_topic(listing, &(struct topic){ .flag = *titles[i] }))
			return -1;
	}
	return 0;
}

static int parse(struct listing *listing, int argc, char **argv)
{
	struct tool *tool = listing->tool;
	bool events = false;
	int flag;

	while ((flag = next_flag(tool, &usage, argc, argv)) != FLAG_END) {
		struct topic topic = { flag, optarg };

		/* getopt() sees an optional value only in the flag's own word. */
		if ((flag == 'e' || flag == 'f') && !optarg && optind < argc &&
		    *argv[optind] != '-')
			topic.pattern = argv[optind++];
		events |= flag == 'e';
		if (flag == 'F')
			listing->fields = true;
		else if (flag == FULL)
			listing->full = true;
		else
			vec_push(&tool->arena, &listing->topics, topic);
	}
	if (listing->fields && !events)
		return trace_fail(tool, NULL, "-F needs -e");
	if (listing->full && !listing->fields)
		return trace_fail(tool, NULL, "--full needs -F");
	return no_more_words(tool, argc, argv);
}

int trace_list(struct tool *tool, int argc, char **argv)
{
	struct listing listing = { .tool = tool };

	if (parse(&listing, argc, argv) ||
	    (!listing.topics.count && print_usual(&listing)))
		return EXIT_FAILURE;
	vec_for_each(topic, &listing.topics)
		if (print_topic(&listing, topic))
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
