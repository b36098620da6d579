// SPDX-License-Identifier: GPL-2.0
/* sonde trace report: prints a file's events as text. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "trace/cmd/commands.h"
#include "trace/dat/isolate.h"
#include "trace/dat/parse.h"
#include "trace/dat/reader.h"
#include "trace/view/listing.h"
#include "trace/view/wakeups.h"

#define FILTER_SECONDS 30
#define BAD_FILTER "cannot filter by '%s': %s"
#define FILTER_HINT \
	"write EVENT or 'EVENT: FIELD == VALUE'; --events lists the events and their fields"

struct report {
	struct tool *tool;
	const char *path;
	string_vec filters;
	bool *cpus; /* the chosen ones, or NULL for all */
	int highest_cpu;
	bool wants_formats;
	bool wants_wakeups;

	struct reader *reader;
	VEC(struct tep_event_filter *) compiled;
	struct listing listing;
	struct wakeups *wakeups;
	struct tep_event *stack;
	bool *matched; /* by buffer and CPU: whether its stacks are shown */
	int name_width; /* of the instances' names, or 0 without any */
	uint64_t hidden_gaps;
};

static long read_cpu(char **at)
{
	return isdigit((unsigned char)**at) ? strtol(*at, at, 10) : -1;
}

static int choose_cpus(const struct option_use *use)
{
	char *at = arena_strdup(&use->tool->arena, use->value);
	struct report *r = use->target;

	if (!r->cpus)
		r->cpus = arena_array(&r->tool->arena, bool, DAT_MAX_CPUS);
	do {
		long first = read_cpu(&at), last = first;

		if (*at == '-') {
			at++;
			last = read_cpu(&at);
		}
		if (first < 0 || last < first || last >= DAT_MAX_CPUS ||
		    !strchr(",:", *at))
			return tool_error(r->tool, "write them as in 0,2-3",
					  "--cpu takes CPUs, not '%s'",
					  use->value);
		memset(r->cpus + first, true, last - first + 1);
		if (last > r->highest_cpu)
			r->highest_cpu = (int)last;
	} while (*at++);
	return 0;
}

static int choose_file(struct report *r, const char *path)
{
	if (r->path)
		return tool_error(r->tool, "report on each by itself",
				  "%s and %s cannot be merged", r->path, path);
	r->path = path;
	return 0;
}

static int take_input(const struct option_use *use)
{
	return choose_file(use->target, use->value);
}

static const struct option_spec options[] = {
	{ 'i', NULL, "FILE", "another way to name the file", .take = take_input,
	  .complete = COMPLETE_FILE },
	{ 'F', NULL, "FILTER",
	  "only EVENT, SYSTEM or 'EVENT: CONDITION'; may repeat",
	  STORE_LIST(struct report, filters) },
	{ 0, "cpu", "LIST", "only these CPUs, as in 0,2-3",
	  .take = choose_cpus },
	{ 'l', NULL, NULL, "show the flags for interrupts and preemption",
	  STORE_TRUE(struct report, listing.latency) },
	{ 't', NULL, NULL, "show times to the nanosecond",
	  STORE_TRUE(struct report, listing.nanoseconds) },
	{ 'R', NULL, NULL, "show each event's raw fields",
	  STORE_TRUE(struct report, listing.raw) },
	{ 'w', NULL, NULL, "show how long each woken task waited for a CPU",
	  STORE_TRUE(struct report, wants_wakeups) },
	{ 0, "events", NULL, "print the formats of the file's events instead",
	  STORE_TRUE(struct report, wants_formats) },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace report",
	.usage =
		"Usage: sonde trace report [FLAGS] [FILE]\n"
		"Print the events of FILE, or of trace.dat, in order of time.\n",
	.examples = "Examples:\n"
		    "  sonde trace report | less\n"
		    "  sonde trace report -l --cpu 2 slow.dat\n"
		    "  sonde trace report -F 'sched_switch: next_pid == 812'\n",
	.options = options,
	.most_operands = 1,
	.complete = COMPLETE_FILE,
	.is_subset = true,
};

/* libtraceevent turns a test of a field that the event lacks into "false". */
static bool can_match(const struct tep_event_filter *filter)
{
	for (int i = 0; i < filter->filters; i++) {
		const struct tep_filter_arg *arg =
			filter->event_filters[i].filter;

		if (arg->type != TEP_FILTER_ARG_BOOLEAN || arg->boolean.value)
			return true;
	}
	return false;
}

static int add_filter(struct report *r, const char *text)
{
	struct tep_event_filter *filter = tep_filter_alloc(r->listing.tep);
	char why[256] = "those events have no such field";
	enum tep_errno error;

	vec_push(&r->tool->arena, &r->compiled, filter);
	isolate_enter(FILTER_SECONDS, FILTER_HINT, BAD_FILTER, text,
		      "it is not complete");
	error = tep_filter_add_filter_str(filter, text);
	isolate_leave();
	if (error)
		tep_strerror(r->listing.tep, error, why, sizeof(why));
	else if (can_match(filter))
		return 0;
	return tool_error(r->tool, FILTER_HINT, BAD_FILTER, text, why);
}

/* As in trace-cmd, a CPU's stacks are shown from its first match on. */
static bool passes(struct report *r, struct tep_record *record)
{
	bool *matched;

	if (!r->filters.count)
		return true;
	matched =
		&r->matched[r->reader->buffer * r->reader->cpus + record->cpu];
	vec_for_each(filter, &r->compiled)
		if (tep_filter_match(*filter, record) ==
		    TEP_ERRNO__FILTER_MATCH)
			return *matched = true;
	return *matched && r->stack &&
	       tep_data_type(r->listing.tep, record) == r->stack->id;
}

static int print_event(void *context, struct tep_record *record)
{
	struct report *r = context;
	struct tep_record *next = reader_peek(r->reader);

	if (r->cpus && !r->cpus[record->cpu])
		return 0;
	if (!passes(r, record)) {
		r->hidden_gaps += !!record->missed_events;
		return 0;
	}
	if (r->name_width) {
		const char *name =
			reader_buffer_name(r->reader, r->reader->buffer);

		text_printf(&r->listing.line, "%*s%c ", r->name_width, name,
			    *name ? ':' : ' ');
	}
	if (listing_add(&r->listing, record, next)) {
		r->hidden_gaps += !!next->missed_events;
		reader_skip(r->reader);
	}
	if (r->wakeups)
		wakeups_take(r->wakeups, record, &r->listing.line);
	listing_print(&r->listing);
	return ferror(stdout) ? -1 : 0;
}

static void warn_of_omissions(struct report *r)
{
	struct tool *tool = r->tool;

	fflush(stdout);
	if (r->highest_cpu >= r->reader->cpus && r->cpus)
		tool_warning(tool, NULL, "%s has no CPU %d", r->path,
			     r->highest_cpu);
	if (r->hidden_gaps)
		tool_warning(tool, "-R without -F shows every gap",
			     "gaps of lost events that are not shown: %" PRIu64,
			     r->hidden_gaps);
	if (r->listing.unknown)
		tool_warning(tool, NULL,
			     "%s is damaged, or lacks a format: %" PRIu64
			     " of its events are unknown",
			     r->path, r->listing.unknown);
}

static int prepare(struct report *r)
{
	struct tep_handle *tep = r->reader->tep;
	struct arena *arena = &r->tool->arena;
	const char *name;
	size_t count = 0;

	r->listing.tep = tep;
	r->listing.timebase = r->reader->layout.timebase;
	r->stack = tep_find_event_by_name(tep, "ftrace", "kernel_stack");
	if (r->wants_wakeups)
		r->wakeups = wakeups_new(arena, r->reader);
	for (; (name = reader_buffer_name(r->reader, (int)count)); count++)
		if ((int)strlen(name) > r->name_width)
			r->name_width = (int)strlen(name);
	r->matched = arena_array(arena, bool, count * r->reader->cpus);
	vec_for_each(filter, &r->filters)
		if (add_filter(r, *filter))
			return -1;
	return 0;
}

static int print_events(void *context, struct reader *reader)
{
	struct report *r = context;

	r->reader = reader;
	if (prepare(r))
		return -1;
	listing_open(&r->listing);
	printf("cpus=%d\n", r->reader->cpus);
	if (reader_each(r->reader, print_event, r))
		return -1;
	if (r->wakeups && !wakeups_print(r->wakeups)) {
		fflush(stdout);
		tool_warning(
			r->tool,
			"it needs both sched_wakeup and sched_switch to be shown",
			"-w found no wait to measure");
	}
	warn_of_omissions(r);
	return 0;
}

static int print_text(struct report *r, const struct layout *layout)
{
	struct text text = {};
	bool good;

	if (r->filters.count || r->cpus || r->wants_wakeups || r->listing.raw ||
	    r->listing.nanoseconds)
		return tool_error(r->tool, "leave out -F, --cpu, -w, -R and -t",
				  "%s has a latency tracer's text, not events",
				  r->path);
	good = layout_text(layout, &text);
	if (good) {
		printf("cpus=%d\n", layout->cpus);
		print_escaped(text.data, text.length);
		putchar('\n');
	}
	text_free(&text);
	return good ? 0 :
		      tool_error(r->tool, DAMAGE_HINT,
				 "%s is damaged: its text cannot be read",
				 r->path);
}

static uint64_t take_number(const struct dat_header *header, const char **at,
			    size_t size)
{
	*at += size;
	return dat_number(header, *at - size, size);
}

/* dat_read_file() has checked the sizes. ftrace's own events are left out. */
static int print_formats(struct report *r)
{
	struct dat_header header;
	const char *at;
	int cpus;

	if (dat_read_file(r->tool, r->path, &header, &cpus))
		return -1;
	at = header.tables.data + header.table_at[DAT_TABLE_SYSTEMS];
	for (uint64_t n = take_number(&header, &at, 4); n; n--) {
		fputs("\nsystem: ", stdout);
		print_escaped(at, strlen(at));
		putchar('\n');
		at += strlen(at) + 1;
		for (uint64_t left = take_number(&header, &at, 4); left;
		     left--) {
			uint64_t size = take_number(&header, &at, 8);

			print_escaped(at, size);
			putchar('\n');
			at += size;
		}
	}
	return 0;
}

static int print_file(struct report *r)
{
	struct layout layout;
	int result;

	if (layout_open(r->tool, r->path, &layout))
		return -1;
	if (r->wants_formats || layout.text_at) {
		result = r->wants_formats ? print_formats(r) :
					    print_text(r, &layout);
		close(layout.fd);
		return result;
	}
	result = reader_run_layout(r->tool, r->path, &layout, print_events, r);
	return result || layout.repairs.count ? -1 : 0;
}

int trace_report(struct tool *tool, int argc, char **argv)
{
	struct report report = { .tool = tool };
	struct command_line line =
		options_parse(tool, &syntax, &report, argc, argv);

	if (line.done)
		return line.status;
	if (report.wants_formats && (report.filters.count || report.cpus))
		return tool_error(tool, "leave out one of them",
				  "--events cannot be narrowed by -F or --cpu");
	if (line.count && choose_file(&report, line.operands[0]))
		return -1;
	report.path = report.path ?: DAT_DEFAULT_FILE;
	return print_file(&report);
}
