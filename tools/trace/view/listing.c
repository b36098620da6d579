// SPDX-License-Identifier: GPL-2.0
/* Formats events as lines of text. */
#include "trace/view/listing.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/printable.h"

#define NAME_WIDTH 20
#define DURATION_WIDTH 13
#define DEEPEST_CALL 1024
#define UNKNOWN "[UNKNOWN EVENT]"

void listing_open(struct listing *l)
{
	trace_seq_init(&l->seq);
	l->graph_entry =
		tep_find_event_by_name(l->tep, "ftrace", "funcgraph_entry");
	l->graph_exit =
		tep_find_event_by_name(l->tep, "ftrace", "funcgraph_exit");
}

void print_escaped(const char *string, size_t length)
{
	static struct text text;

	text.length = 0;
	text_printable(&text, string, length, "\n\t");
	fwrite(text.data, 1, text.length, stdout);
}

/* Has libtraceevent format a part of @record, valid until the next call. */
static const char *describe(struct listing *l, struct tep_record *record,
			    const char *what)
{
	trace_seq_reset(&l->seq);
	tep_print_event(l->tep, &l->seq, record, "%s", what);
	trace_seq_terminate(&l->seq);
	return l->seq.buffer;
}

static void add_gap(struct listing *l, const struct tep_record *record)
{
	if (record->missed_events > 0)
		text_printf(&l->line, "CPU:%d [%lld EVENTS DROPPED]\n",
			    record->cpu, record->missed_events);
	else if (record->missed_events)
		text_printf(&l->line, "CPU:%d [EVENTS DROPPED]\n", record->cpu);
}

static void pad(struct listing *l, char with, size_t length, size_t width)
{
	text_fill(&l->line, with, length < width ? width - length : 0);
}

/* printf() would take a third of the run time. Returns the number of digits. */
static size_t add_number(struct listing *l, unsigned long long value, char fill,
			 size_t width)
{
	char digits[20];
	size_t count = 0;

	do
		digits[sizeof(digits) - ++count] = (char)('0' + value % 10);
	while (value /= 10);
	pad(l, fill, count, width);
	text_add(&l->line, digits + sizeof(digits) - count, count);
	return count;
}

static void add_task(struct listing *l, struct tep_record *record)
{
	int pid = tep_data_pid(l->tep, record);
	const char *name = tep_data_comm_from_pid(l->tep, pid);
	size_t length = l->latency ? strnlen(name, 8) : strlen(name);

	pad(l, ' ', length, l->latency ? 8 : 16);
	text_add(&l->line, name, length);
	text_puts(&l->line, pid < 0 ? "--" : "-");
	pad(l, ' ', add_number(l, llabs(pid), ' ', 0) + (pid < 0), 5);
	text_puts(&l->line, l->latency ? " " : " [");
	add_number(l, record->cpu, l->latency ? ' ' : '0', 3);
	if (!l->latency)
		text_puts(&l->line, "]");
	else if (l->raw)
		text_printf(&l->line, "-0x%x", tep_data_flags(l->tep, record));
	else
		text_puts(&l->line, describe(l, record, TEP_PRINT_LATENCY));
}

static void add_time(struct listing *l, unsigned long long time)
{
	unsigned int second = l->nanoseconds ? 1000000000 : 1000000;

	if (l->timebase.in_seconds) {
		time = timebase_ns(&l->timebase, time);
		if (!l->nanoseconds)
			time = (time + 500) / 1000;
		text_puts(&l->line, " ");
		add_number(l, time / second, ' ', 5);
		text_puts(&l->line, ".");
		add_number(l, time % second, '0', l->nanoseconds ? 9 : 6);
	} else {
		add_number(l, time, ' ', 12);
	}
	text_puts(&l->line, ": ");
}

static void add_name(struct listing *l, const char *name)
{
	size_t length = strlen(name);

	text_add(&l->line, name, length);
	text_puts(&l->line, ": ");
	pad(l, ' ', length, NAME_WIDTH);
}

static unsigned long long field(struct tep_event *event, const char *name,
				struct tep_record *record)
{
	unsigned long long value = 0;

	tep_get_any_field_val(NULL, event, name, record, &value, false);
	return value;
}

static bool is_return(struct listing *l, struct tep_record *call,
		      struct tep_record *next)
{
	return next && l->graph_exit &&
	       tep_data_type(l->tep, next) == l->graph_exit->id &&
	       tep_data_pid(l->tep, next) == tep_data_pid(l->tep, call) &&
	       field(l->graph_exit, "func", next) ==
		       field(l->graph_entry, "func", call);
}

/* A leaf call and its return share one line, with the return's duration. */
static bool add_call(struct listing *l, struct tep_record *call,
		     struct tep_record *next)
{
	unsigned long long address = field(l->graph_entry, "func", call);
	unsigned long long depth = field(l->graph_entry, "depth", call);
	const char *name = tep_find_function(l->tep, address);
	bool leaf = is_return(l, call, next);

	if (leaf) {
		const char *end = describe(l, next, TEP_PRINT_INFO);

		text_add(&l->line, end, strcspn(end, "|"));
	} else {
		text_fill(&l->line, ' ', DURATION_WIDTH);
	}
	text_puts(&l->line, "|  ");
	text_fill(&l->line, ' ', depth < DEEPEST_CALL ? 2 * depth : 0);
	if (name)
		text_puts(&l->line, name);
	else
		text_printf(&l->line, "%llx", address);
	text_puts(&l->line, leaf ? "();" : "() {");
	return leaf;
}

static void add_fields(struct listing *l, struct tep_record *record)
{
	const char *text = describe(
		l, record, l->raw ? TEP_PRINT_INFO_RAW : TEP_PRINT_INFO);
	size_t length = strlen(text);

	text_add(&l->line, text, length - (length && text[length - 1] == '\n'));
}

bool listing_add(struct listing *l, struct tep_record *record,
		 struct tep_record *next)
{
	struct tep_event *event = tep_find_event_by_record(l->tep, record);

	add_gap(l, record);
	if (!event) {
		l->unknown++;
		text_printf(&l->line, "%s" UNKNOWN UNKNOWN " ",
			    l->latency ? UNKNOWN : "");
		add_name(l, "(NULL)");
		text_puts(&l->line, UNKNOWN);
		return false;
	}
	add_task(l, record);
	add_time(l, record->ts);
	add_name(l, event->name);
	if (event == l->graph_entry && !l->raw)
		return add_call(l, record, next);
	add_fields(l, record);
	return false;
}

void listing_print(struct listing *l)
{
	text_add(&l->line, "\n", 1);
	print_escaped(l->line.data, l->line.length);
	l->line.length = 0;
}
