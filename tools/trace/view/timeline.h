/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as a timeline: its events, and the spans of time between them. */
#ifndef SONDE_TRACE_VIEW_TIMELINE_H
#define SONDE_TRACE_VIEW_TIMELINE_H

#include "base/map.h"
#include "trace/dat/reader.h"
#include "trace/view/sched_events.h"

struct timeline_task {
	uint32_t number; /* its index in the timeline's tasks; idle is 0 */
	int pid;
	char name[TASK_NAME_BYTES]; /* the latest; any bytes */
	struct timeline_cpu *cpu; /* NULL unless it is running */
	bool waiting, preempted;
	uint64_t since; /* of the wait */
	uint64_t epoch; /* the reader's, when the wait began */
	enum wake_stage stage; /* of the wake-up that began it */
};

struct timeline_cpu {
	int number;
	struct timeline_task *task; /* NULL if that is not known */
	struct timeline_task *leaving; /* switched out, but still has events */
	bool switched_in; /* false if @task was only seen in an event */
	bool lacks_switches; /* some are not in the file */
	uint64_t since, latest;
};

/* The strings are any bytes, and last until the next event. */
struct timeline_event {
	uint64_t time;
	int cpu;
	const struct timeline_task *task;
	const struct timeline_task *subject; /* woken or switched to, or @task */
	const char *name, *flags, *text;
};

/* page/data.js has these numbers too. */
enum span_kind {
	SPAN_RUN, /* from one switch to the next */
	SPAN_SEEN, /* the same, but a switch is missing at either end */
	SPAN_WOKEN, /* until it ran on @cpu */
	SPAN_PREEMPTED,
	SPAN_LOST,
};

/* A task's spans come in order, and so do a CPU's runs and its losses. */
struct timeline_span {
	enum span_kind kind;
	uint64_t from, to;
	int cpu;
	const struct timeline_task *task;
	uint64_t lost; /* how many events; 0 if that is not known */
};

struct timeline;

struct timeline_format {
	bool needs_seconds; /* it cannot show a time in other units */
	void (*begin)(struct timeline *timeline);
	void (*event)(struct timeline *timeline,
		      const struct timeline_event *event);
	void (*span)(struct timeline *timeline,
		     const struct timeline_span *span);
	/* Also called after a failure. Reports its errors, and returns -1. */
	int (*end)(struct timeline *timeline);
};

extern const struct timeline_format timeline_html, timeline_json;

/* Set the first four members and zero the rest. */
struct timeline {
	struct tool *tool;
	struct reader *reader;
	const struct timeline_format *format;
	FILE *out;

	void *writer; /* the format's own */
	struct sched_decoder sched_decoder;
	struct trace_seq flags, text;
	struct map by_pid;
	VEC(struct timeline_task *) tasks;
	VEC(struct timeline_cpu *) cpus;
	/* Times are in nanoseconds, or in ticks if the clock's rate is unknown. */
	uint64_t start, now; /* of the first event and the latest */
	uint64_t epoch; /* the reader's, at the latest */
	uint64_t events, switches, gaps;
	uint64_t early; /* events whose timestamp is before the previous one's */
};

/* Passes the whole file to the format. Reports an error and returns -1. */
int timeline_write(struct timeline *timeline);

static inline bool span_is_wait(const struct timeline_span *span)
{
	return span->kind == SPAN_WOKEN || span->kind == SPAN_PREEMPTED;
}

#endif
