// SPDX-License-Identifier: GPL-2.0
/* Writes a timeline in the trace-event format, which Perfetto opens. */
#include <inttypes.h>

#include "base/json.h"
#include "trace/view/timeline.h"

/* The format has only processes and threads, so CPUs get unused ids. */
#define CPUS_PID 9000000
#define TASKS_PID 9000001
#define FIRST_CPU_TID 10000000

struct track {
	int pid, tid;
};

static struct track cpu_track(int cpu)
{
	return (struct track){ CPUS_PID, FIRST_CPU_TID + cpu };
}

static struct track task_track(const struct timeline_task *task)
{
	return (struct track){ TASKS_PID, task->pid };
}

static void open_item(FILE *out, char phase, struct track track,
		      const char *name)
{
	fprintf(out, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":", phase,
		track.pid, track.tid);
	json_write_visible(out, name);
}

static void write_time(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000,
		ns % 1000);
}

static void write_process(FILE *out, int pid, const char *name)
{
	fprintf(out,
		"\n{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"%s\"}}",
		pid, name);
}

static void begin(struct timeline *t)
{
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", t->out);
	write_process(t->out, CPUS_PID, "CPUs");
	fputc(',', t->out);
	write_process(t->out, TASKS_PID, "Tasks");
}

static void write_event(struct timeline *t, const struct timeline_event *event)
{
	open_item(t->out, 'i',
		  event->task->pid ? task_track(event->task) :
				     cpu_track(event->cpu),
		  event->name);
	write_time(t->out, "ts", event->time);
	fprintf(t->out,
		",\"s\":\"t\",\"cat\":\"event\",\"args\":{\"cpu\":%d,\"flags\":",
		event->cpu);
	json_write_visible(t->out, event->flags);
	fputs(",\"text\":", t->out);
	json_write_visible(t->out, event->text);
	fputs("}}", t->out);
}

static void write_slice(FILE *out, const struct timeline_span *span,
			struct track track, const char *name)
{
	static const char *const categories[] = {
		[SPAN_RUN] = "run",    [SPAN_SEEN] = "seen",
		[SPAN_WOKEN] = "wait", [SPAN_PREEMPTED] = "wait",
		[SPAN_LOST] = "lost",
	};

	open_item(out, 'X', track, name);
	write_time(out, "ts", span->from);
	write_time(out, "dur", span->to - span->from);
	fprintf(out, ",\"cat\":\"%s\",\"args\":{\"cpu\":%d",
		categories[span->kind], span->cpu);
	if (span->kind != SPAN_LOST)
		fprintf(out, ",\"pid\":%d", span->task->pid);
	else if (span->lost)
		fprintf(out, ",\"events\":%" PRIu64, span->lost);
	fputs("}}", out);
}

static void write_span(struct timeline *t, const struct timeline_span *span)
{
	char name[32];

	if (span->kind == SPAN_LOST) {
		write_slice(t->out, span, cpu_track(span->cpu), "events lost");
	} else if (span_is_wait(span)) {
		write_slice(t->out, span, task_track(span->task),
			    span->kind == SPAN_WOKEN ? "woken" : "preempted");
	} else {
		snprintf(name, sizeof(name), "CPU %d", span->cpu);
		write_slice(t->out, span, cpu_track(span->cpu),
			    span->task->name);
		write_slice(t->out, span, task_track(span->task), name);
	}
}

static void name_track(FILE *out, struct track track, const char *name)
{
	open_item(out, 'M', track, "thread_name");
	fputs(",\"args\":{\"name\":", out);
	json_write_visible(out, name);
	fputs("}}", out);
}

static int end(struct timeline *t)
{
	char name[32];

	vec_for_each(cpu, &t->cpus) {
		snprintf(name, sizeof(name), "CPU %d", (*cpu)->number);
		name_track(t->out, cpu_track((*cpu)->number), name);
	}
	vec_for_each(task, &t->tasks)
		if ((*task)->pid)
			name_track(t->out, task_track(*task), (*task)->name);
	fputs("\n]}\n", t->out);
	return 0;
}

const struct timeline_format timeline_json = { true, begin, write_event,
					       write_span, end };
