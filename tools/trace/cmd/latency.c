// SPDX-License-Identifier: GPL-2.0
/*
 * sonde trace latency: the time from a task's wake-up until it runs.
 *
 * The first pass over the file measures the waits and finds the longest. The
 * second finds what had the CPU during just those, so no history has to be
 * kept.
 */
#include <inttypes.h>
#include <sys/param.h>

#include "base/map.h"
#include "trace/cmd/commands.h"
#include "trace/dat/reader.h"
#include "trace/view/sched_events.h"

#define DEFAULT_TASKS 20
#define DEFAULT_WORST 5
#define SHOWN_COMPETITORS 5

struct task {
	struct sched_task id;
	uint64_t epoch; /* the reader's epoch for which the next three are valid */
	bool running;
	enum wake_stage stage; /* WAKE_NONE unless it is waiting */
	uint64_t woken;
	uint64_t total;
	VEC(uint64_t) waits;
};

struct competitor {
	struct sched_task id;
	uint64_t time;
};

struct wait {
	struct sched_task id;
	uint64_t from, to;
	int cpu;
	uint64_t counted; /* @competitors covers the wait up to this time */
	VEC(struct competitor) competitors;
};

struct analysis {
	struct tool *tool;
	const char *path;
	struct reader *reader;
	const struct timebase *timebase;
	struct sched_decoder sched_decoder;
	int only_pid;
	size_t max_tasks, max_worst;
	struct map by_pid;
	VEC(struct task *) tasks;
	VEC(struct wait) worst; /* the longest first */
	uint64_t switches, wakeups, gaps;
};

static struct task *task_of(struct analysis *job, const struct sched_task *id)
{
	struct arena *arena = &job->tool->arena;
	void **slot = map_slot(arena, &job->by_pid, &id->pid, sizeof(id->pid));
	struct task *task = *slot;

	if (!task) {
		*slot = task = arena_new(arena, struct task);
		vec_push(arena, &job->tasks, task);
	}
	/* It may have run while events were being lost. */
	if (task->epoch != job->reader->epoch) {
		task->epoch = job->reader->epoch;
		task->running = false;
		task->stage = WAKE_NONE;
	}
	task->id = *id;
	return task;
}

static uint64_t length_of(const struct wait *wait)
{
	return wait->to - wait->from;
}

static void record_wait(struct analysis *job, struct task *task,
			struct wait wait)
{
	size_t at;

	vec_push(&job->tool->arena, &task->waits, length_of(&wait));
	task->total += length_of(&wait);
	if (job->worst.count < job->max_worst)
		vec_add(&job->tool->arena, &job->worst);
	else if (!job->worst.count ||
		 length_of(&job->worst.items[job->worst.count - 1]) >=
			 length_of(&wait))
		return;
	for (at = job->worst.count - 1;
	     at && length_of(&job->worst.items[at - 1]) < length_of(&wait);
	     at--)
		job->worst.items[at] = job->worst.items[at - 1];
	job->worst.items[at] = wait;
}

static void take_switch(struct analysis *job, const struct sched_event *event,
			const struct tep_record *record)
{
	struct task *previous = task_of(job, &event->previous);
	struct task *next = task_of(job, &event->task);

	job->switches++;
	previous->running = false;
	previous->stage = WAKE_NONE;
	if (next->stage && next->id.pid && record->ts >= next->woken &&
	    (!job->only_pid || job->only_pid == next->id.pid))
		record_wait(job, next,
			    (struct wait){ .id = next->id,
					   .from = next->woken,
					   .to = record->ts,
					   .cpu = record->cpu,
					   .counted = next->woken });
	next->running = true;
	next->stage = WAKE_NONE;
}

static int measure(void *context, struct tep_record *record)
{
	struct analysis *job = context;
	struct sched_event event = sched_decode(&job->sched_decoder, record);
	struct task *task;

	job->gaps += record->missed_events != 0;
	if (event.kind == SCHED_SWITCH)
		take_switch(job, &event, record);
	if (event.kind != SCHED_WAKEUP)
		return 0;
	job->wakeups++;
	task = task_of(job, &event.task);
	/* A task that is woken before it has left its CPU never waits. */
	if (task->running)
		return 0;
	if (!wakeup_continues(task->stage, &event))
		task->woken = record->ts;
	task->stage = event.stage;
	return 0;
}

static void add_competitor(struct analysis *job, struct wait *wait,
			   const struct sched_task *id, uint64_t until)
{
	struct competitor *competitor = NULL;

	vec_for_each(known, &wait->competitors)
		if (known->id.pid == id->pid)
			competitor = known;
	competitor = competitor ?:
				  vec_add(&job->tool->arena, &wait->competitors);
	competitor->id = *id;
	competitor->time += until - wait->counted;
	wait->counted = until;
}

static int find_competitors(void *context, struct tep_record *record)
{
	struct analysis *job = context;
	struct sched_event event = sched_decode(&job->sched_decoder, record);

	vec_for_each(wait, &job->worst)
		if (event.kind == SCHED_SWITCH && record->cpu == wait->cpu &&
		    record->ts > wait->counted && record->ts <= wait->to)
			add_competitor(job, wait, &event.previous, record->ts);
	return 0;
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* The shortest wait that @percent of the task's waits do not exceed. */
static uint64_t percentile(const struct task *task, unsigned int percent)
{
	size_t count = task->waits.count;

	return count ? task->waits.items[howmany(count * percent, 100) - 1] : 0;
}

static int longest_first(const void *left, const void *right)
{
	const struct task *a = *(struct task *const *)left;
	const struct task *b = *(struct task *const *)right;
	uint64_t x = percentile(a, 100), y = percentile(b, 100);

	return ascending(&y, &x) ?:
		       (a->id.pid > b->id.pid) - (a->id.pid < b->id.pid);
}

static int most_cpu_first(const void *left, const void *right)
{
	const struct competitor *a = left, *b = right;

	return ascending(&b->time, &a->time);
}

/* A process chooses its own name, so make it safe for the terminal. */
static const char *name_of(struct analysis *job, const struct sched_task *task)
{
	char *name = arena_printf(&job->tool->arena, "%s:%d",
				  task->pid ? task->name : "<idle>", task->pid);

	for (char *c = name; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	return name;
}

/* In microseconds, if the clock's rate is known. */
static const char *mean_text(struct analysis *job, uint64_t ticks,
			     uint64_t count)
{
	uint64_t ns = timebase_ns(job->timebase, ticks) / count;

	if (!job->timebase->hz)
		return arena_printf(&job->tool->arena, "%" PRIu64,
				    ticks / count);
	return arena_printf(&job->tool->arena, "%" PRIu64 ".%03" PRIu64,
			    ns / 1000, ns % 1000);
}

static const char *length_text(struct analysis *job, uint64_t ticks)
{
	return mean_text(job, ticks, 1);
}

/* Formats a timestamp as 'report -t' does. */
static const char *time_text(struct analysis *job, uint64_t ticks)
{
	uint64_t ns = timebase_ns(job->timebase, ticks);

	if (!job->timebase->in_seconds)
		return arena_printf(&job->tool->arena, "%" PRIu64, ticks);
	return arena_printf(&job->tool->arena, "%llu.%09llu", ns / SECOND,
			    ns % SECOND);
}

static void print_heading(const struct analysis *job)
{
	const struct timebase *base = job->timebase;

	fputs("From wake-up to running, in ", stdout);
	if (!base->hz)
		printf("%s of the clock %s", timebase_unit(base), base->name);
	else if (base->hz < SECOND / 1000)
		printf("microseconds, by a clock that steps by %" PRIu64,
		       timebase_ns(base, 1) / 1000);
	else
		fputs("microseconds", stdout);
	printf(":\n\n%-24s %8s %11s %11s %11s %11s %11s\n", "TASK", "WAKE-UPS",
	       "MEAN", "50%", "90%", "99%", "LONGEST");
}

static void print_tasks(struct analysis *job)
{
	static const unsigned int percents[] = { 50, 90, 99, 100 };
	size_t waited = 0;

	vec_for_each(task, &job->tasks)
		vec_sort(&(*task)->waits, ascending);
	vec_sort(&job->tasks, longest_first);
	print_heading(job);
	vec_for_each(item, &job->tasks) {
		const struct task *task = *item;

		if (!task->waits.count || ++waited > job->max_tasks)
			continue;
		printf("%-24s %8zu %11s", name_of(job, &task->id),
		       task->waits.count,
		       mean_text(job, task->total, task->waits.count));
		for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
			printf(" %11s",
			       length_text(job, percentile(task, percents[i])));
		putchar('\n');
	}
	if (waited > job->max_tasks)
		printf("... and %zu more; -n 0 shows them\n",
		       waited - job->max_tasks);
}

static void print_wait(struct analysis *job, struct wait *wait)
{
	const char *unit = job->timebase->hz ? "us" :
					       timebase_unit(job->timebase);
	uint64_t rest = 0;

	printf("\n%s waited %s %s from %s, and ran on CPU %d after:\n",
	       name_of(job, &wait->id), length_text(job, length_of(wait)), unit,
	       time_text(job, wait->from), wait->cpu);
	vec_sort(&wait->competitors, most_cpu_first);
	vec_for_each(competitor, &wait->competitors) {
		if (competitor < wait->competitors.items + SHOWN_COMPETITORS)
			printf("  %14s %s  %s\n",
			       length_text(job, competitor->time), unit,
			       name_of(job, &competitor->id));
		else
			rest += competitor->time;
	}
	if (rest)
		printf("  %14s %s  %zu others\n", length_text(job, rest), unit,
		       wait->competitors.count - SHOWN_COMPETITORS);
}

static int analyze(void *context, struct reader *reader)
{
	struct analysis *job = context;

	sched_decoder_init(&job->sched_decoder, reader->tep);
	job->reader = reader;
	job->timebase = &reader->layout.timebase;
	if (reader_find_gaps(reader) || reader_each(reader, measure, job))
		return -1;
	if (!job->switches || !job->wakeups)
		return tool_error(job->tool,
				  "record with -e sched_switch -e 'sched_wak*'",
				  "%s has no %s events", job->path,
				  job->switches ? "wake-up" : "sched_switch");
	if (job->worst.count && reader_each(reader, find_competitors, job))
		return -1;
	print_tasks(job);
	vec_for_each(wait, &job->worst)
		print_wait(job, wait);
	fflush(stdout);
	if (job->gaps)
		tool_warning(
			job->tool, NULL,
			"events were lost %" PRIu64
			" time%s, and the waits in or across that time are left out",
			job->gaps, job->gaps == 1 ? "" : "s");
	return 0;
}

static const struct option_spec options[] = {
	{ 'i', NULL, "FILE",
	  "the recording; it needs sched_switch and a wake-up event",
	  STORE_PATH(struct analysis, path) },
	{ 'n', NULL, "TASKS",
	  "show this many tasks, longest wait first (20); 0 for all",
	  STORE_NUMBER(struct analysis, max_tasks, 0, INT32_MAX) },
	{ 'w', NULL, "CASES", "show this many of the longest waits (5)",
	  STORE_NUMBER(struct analysis, max_worst, 0, 1000) },
	{ 'P', NULL, "PID", "look only at this thread",
	  STORE_NUMBER(struct analysis, only_pid, 1, INT32_MAX),
	  .complete = COMPLETE_PID },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace latency",
	.usage =
		"Usage: sonde trace latency [-n TASKS] [-w CASES] [-P PID] [[-i] FILE]\n"
		"Show how long each task waited from its wake-up until it ran, and what had the\n"
		"CPU during the longest waits. FILE is trace.dat by default.\n",
	.examples =
		"Examples:\n"
		"  sonde trace record -e sched_switch -e 'sched_wak*' sleep 5\n"
		"  sonde trace latency -w 10\n",
	.options = options,
	.most_operands = 1,
	.complete = COMPLETE_FILE,
	.is_subset = true,
};

int trace_latency(struct tool *tool, int argc, char **argv)
{
	struct analysis job = { .tool = tool,
				.path = DAT_DEFAULT_FILE,
				.max_tasks = DEFAULT_TASKS,
				.max_worst = DEFAULT_WORST };
	struct command_line line =
		options_parse(tool, &syntax, &job, argc, argv);

	if (line.done)
		return line.status;
	job.path = line.operands[0] ?: job.path;
	job.max_tasks = job.max_tasks ?: SIZE_MAX;
	return reader_run(tool, job.path, analyze, &job);
}
