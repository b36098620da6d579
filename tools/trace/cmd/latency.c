// SPDX-License-Identifier: GPL-2.0
/*
 * sonde trace latency: the time from a task's wake-up until it runs.
 *
 * The first reading measures the waits and finds the worst. The second looks at
 * what had the CPU during just those, so no history has to be kept.
 */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/vec.h"
#include "trace/dat/reader.h"
#include "trace/dat/timebase.h"
#include "trace/view/sched_events.h"

#define USUAL_TASKS 20
#define USUAL_WORST 5
#define SHOWN_RIVALS 5

static const char help[] =
	"Usage: sonde trace latency [-n TASKS] [-w CASES] [-P PID] [[-i] FILE]\n"
	"Show how long each task waited from its wake-up until it ran, and what had the\n"
	"CPU during the longest waits. FILE is trace.dat unless it is given.\n"
	"\n"
	"  -i FILE   the recording; it needs sched_switch and a wake-up event\n"
	"  -n TASKS  show so many, by their longest wait (20); 0 for all\n"
	"  -w CASES  show so many of the longest waits (5)\n"
	"  -P PID    look at this thread alone\n"
	"\n"
	"Examples:\n"
	"  sonde trace record -e sched_switch -e 'sched_wak*' sleep 5\n"
	"  sonde trace latency -w 10\n";

struct task {
	struct sched_task about;
	uint64_t epoch; /* the reader's, in which the next three hold */
	bool running;
	enum wake_stage stage; /* WAKE_NONE unless it is waiting */
	uint64_t woken;
	uint64_t total;
	VEC(uint64_t) waits;
};

struct rival {
	struct sched_task about;
	uint64_t time;
};

struct wait {
	struct sched_task about;
	uint64_t from, to;
	int cpu;
	uint64_t counted; /* its time up to here is in @rivals */
	VEC(struct rival) rivals;
};

struct study {
	struct tool *tool;
	const char *path;
	struct reader *reader;
	const struct timebase *timebase;
	struct schedule schedule;
	int only_pid;
	size_t most_tasks, most_worst;
	struct map by_pid;
	VEC(struct task *) tasks;
	VEC(struct wait) worst; /* the longest first */
	uint64_t switches, wakeups, gaps;
};

static struct task *task_of(struct study *s, const struct sched_task *about)
{
	struct arena *arena = &s->tool->arena;
	struct task **task = (struct task **)map_slot(
		arena, &s->by_pid, &about->pid, sizeof(about->pid));

	if (!*task) {
		*task = arena_new(arena, struct task);
		vec_push(arena, &s->tasks, *task);
	}
	/* It may have run in a gap. */
	if ((*task)->epoch != reader_epoch(s->reader)) {
		(*task)->epoch = reader_epoch(s->reader);
		(*task)->running = false;
		(*task)->stage = WAKE_NONE;
	}
	(*task)->about = *about;
	return *task;
}

static uint64_t length_of(const struct wait *wait)
{
	return wait->to - wait->from;
}

static void note_wait(struct study *s, struct task *task, struct wait wait)
{
	size_t at;

	vec_push(&s->tool->arena, &task->waits, length_of(&wait));
	task->total += length_of(&wait);
	if (s->worst.count < s->most_worst)
		vec_add(&s->tool->arena, &s->worst);
	else if (!s->worst.count ||
		 length_of(&s->worst.items[s->worst.count - 1]) >=
			 length_of(&wait))
		return;
	for (at = s->worst.count - 1;
	     at && length_of(&s->worst.items[at - 1]) < length_of(&wait); at--)
		s->worst.items[at] = s->worst.items[at - 1];
	s->worst.items[at] = wait;
}

static void take_switch(struct study *s, const struct sched_event *event,
			const struct tep_record *record)
{
	struct task *previous = task_of(s, &event->previous);
	struct task *next = task_of(s, &event->task);

	s->switches++;
	previous->running = false;
	previous->stage = WAKE_NONE;
	if (next->stage && next->about.pid && record->ts >= next->woken &&
	    (!s->only_pid || s->only_pid == next->about.pid))
		note_wait(s, next,
			  (struct wait){ .about = next->about,
					 .from = next->woken,
					 .to = record->ts,
					 .cpu = record->cpu,
					 .counted = next->woken });
	next->running = true;
	next->stage = WAKE_NONE;
}

static int measure(void *context, struct tep_record *record)
{
	struct study *s = context;
	struct sched_event event = schedule_read(&s->schedule, record);
	struct task *task;

	s->gaps += record->missed_events != 0;
	if (event.kind == SCHED_SWITCH)
		take_switch(s, &event, record);
	if (event.kind != SCHED_WAKEUP)
		return 0;
	s->wakeups++;
	task = task_of(s, &event.task);
	/* One that is woken before it has left its CPU never waits. */
	if (task->running)
		return 0;
	if (!wakeup_goes_on(task->stage, &event))
		task->woken = record->ts;
	task->stage = event.stage;
	return 0;
}

static void add_rival(struct study *s, struct wait *wait,
		      const struct sched_task *about, uint64_t until)
{
	struct rival *rival = NULL;

	vec_for_each(known, &wait->rivals)
		if (known->about.pid == about->pid)
			rival = known;
	rival = rival ?: vec_add(&s->tool->arena, &wait->rivals);
	rival->about = *about;
	rival->time += until - wait->counted;
	wait->counted = until;
}

static int find_rivals(void *context, struct tep_record *record)
{
	struct study *s = context;
	struct sched_event event = schedule_read(&s->schedule, record);

	vec_for_each(wait, &s->worst)
		if (event.kind == SCHED_SWITCH && record->cpu == wait->cpu &&
		    record->ts > wait->counted && record->ts <= wait->to)
			add_rival(s, wait, &event.previous, record->ts);
	return 0;
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* The least wait that so many in a hundred do not exceed. */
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
				   (a->about.pid > b->about.pid) -
			       (a->about.pid < b->about.pid);
}

static int greediest_first(const void *left, const void *right)
{
	const struct rival *a = left, *b = right;

	return ascending(&b->time, &a->time);
}

/* Any process can choose its name, so none may reach the terminal raw. */
static const char *name_of(struct study *s, const struct sched_task *task)
{
	char *name = arena_printf(&s->tool->arena, "%s:%d",
				  task->pid ? task->name : "<idle>", task->pid);

	for (char *c = name; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	return name;
}

/* In microseconds, if the clock's rate is known. */
static const char *mean_text(struct study *s, uint64_t ticks, uint64_t count)
{
	uint64_t ns = timebase_ns(s->timebase, ticks) / count;

	if (!s->timebase->hz)
		return arena_printf(&s->tool->arena, "%" PRIu64, ticks / count);
	return arena_printf(&s->tool->arena, "%" PRIu64 ".%03" PRIu64,
			    ns / 1000, ns % 1000);
}

static const char *length_text(struct study *s, uint64_t ticks)
{
	return mean_text(s, ticks, 1);
}

/* As 'report -t' shows it. */
static const char *time_text(struct study *s, uint64_t ticks)
{
	uint64_t ns = timebase_ns(s->timebase, ticks);

	if (!s->timebase->in_seconds)
		return arena_printf(&s->tool->arena, "%" PRIu64, ticks);
	return arena_printf(&s->tool->arena, "%llu.%09llu", ns / SECOND,
			    ns % SECOND);
}

static void print_heading(const struct study *s)
{
	const struct timebase *base = s->timebase;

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

static void print_tasks(struct study *s)
{
	static const unsigned int percents[] = { 50, 90, 99, 100 };
	size_t waited = 0;

	vec_for_each(task, &s->tasks)
		if ((*task)->waits.count)
			qsort((*task)->waits.items, (*task)->waits.count,
			      sizeof(uint64_t), ascending);
	qsort(s->tasks.items, s->tasks.count, sizeof(struct task *),
	      longest_first);
	print_heading(s);
	vec_for_each(item, &s->tasks) {
		const struct task *task = *item;

		if (!task->waits.count || ++waited > s->most_tasks)
			continue;
		printf("%-24s %8zu %11s", name_of(s, &task->about),
		       task->waits.count,
		       mean_text(s, task->total, task->waits.count));
		for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
			printf(" %11s",
			       length_text(s, percentile(task, percents[i])));
		putchar('\n');
	}
	if (waited > s->most_tasks)
		printf("... and %zu more; -n 0 shows them\n",
		       waited - s->most_tasks);
}

static void print_wait(struct study *s, struct wait *wait)
{
	const char *unit = s->timebase->hz ? "us" : timebase_unit(s->timebase);
	uint64_t rest = 0;

	printf("\n%s waited %s %s from %s, and ran on CPU %d after:\n",
	       name_of(s, &wait->about), length_text(s, length_of(wait)), unit,
	       time_text(s, wait->from), wait->cpu);
	if (wait->rivals.count)
		qsort(wait->rivals.items, wait->rivals.count,
		      sizeof(struct rival), greediest_first);
	vec_for_each(rival, &wait->rivals) {
		if (rival < wait->rivals.items + SHOWN_RIVALS)
			printf("  %14s %s  %s\n", length_text(s, rival->time),
			       unit, name_of(s, &rival->about));
		else
			rest += rival->time;
	}
	if (rest)
		printf("  %14s %s  %zu others\n", length_text(s, rest), unit,
		       wait->rivals.count - SHOWN_RIVALS);
}

static int analyze(void *context, struct reader *reader)
{
	struct study *s = context;

	schedule_init(&s->schedule, reader_tep(reader));
	s->reader = reader;
	s->timebase = reader_timebase(reader);
	if (reader_find_gaps(reader) || reader_each(reader, measure, s))
		return -1;
	if (!s->switches || !s->wakeups)
		return trace_fail(s->tool,
				  "record with -e sched_switch -e 'sched_wak*'",
				  "%s has no %s events", s->path,
				  s->switches ? "wake-up" : "sched_switch");
	if (s->worst.count && reader_each(reader, find_rivals, s))
		return -1;
	print_tasks(s);
	vec_for_each(wait, &s->worst)
		print_wait(s, wait);
	fflush(stdout);
	if (s->gaps)
		diag_warning(
			&s->tool->diag, NOWHERE,
			"events were lost %" PRIu64
			" time%s, and the waits in or across that time are left out",
			s->gaps, s->gaps == 1 ? "" : "s");
	return 0;
}

int trace_latency(struct tool *tool, int argc, char **argv)
{
	static const struct usage usage = { .help = help,
					    .letters = "i:n:w:P:" };
	struct study s = { .tool = tool,
			   .most_tasks = USUAL_TASKS,
			   .most_worst = USUAL_WORST };
	const char *path = USUAL_FILE;
	int flag;

	while ((flag = next_flag(tool, &usage, argc, argv)) != FLAG_END) {
		if (flag == 'i')
			path = optarg;
		else if (flag == 'n')
			s.most_tasks = flag_number(tool, "-n", 0, INT32_MAX) ?:
					       INT32_MAX;
		else if (flag == 'w')
			s.most_worst = flag_number(tool, "-w", 0, 1000);
		else
			s.only_pid = (int)flag_number(tool, "-P", 1, INT32_MAX);
	}
	s.path = last_word(tool, argc, argv, path);
	return reader_run(tool, s.path, analyze, &s) ? EXIT_FAILURE : EXIT_SUCCESS;
}
