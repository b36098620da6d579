// SPDX-License-Identifier: GPL-2.0
/* Measures wake-up latency for 'report -w'. */
#include "trace/view/wakeups.h"

#include "base/map.h"
#include "trace/dat/timebase.h"
#include "trace/view/sched_events.h"

#define FIRST_FAIR_PRIORITY 100

struct wait {
	unsigned long long length, end;
};

struct waits {
	unsigned long long count, total;
	struct wait longest, shortest;
};

struct sleeper {
	bool woken;
	unsigned long long time;
	uint64_t epoch;
};

struct wakeups {
	struct arena *arena;
	struct reader *reader;
	const struct timebase *timebase;
	struct sched_decoder sched_decoder;
	struct map sleepers; /* by pid */
	struct waits all, realtime;
};

struct wakeups *wakeups_new(struct arena *arena, struct reader *reader)
{
	struct wakeups *w = arena_new(arena, struct wakeups);

	w->arena = arena;
	w->reader = reader;
	w->timebase = &reader->layout.timebase;
	sched_decoder_init(&w->sched_decoder, reader->tep);
	return w;
}

static struct sleeper *sleeper_of(struct wakeups *w, int pid)
{
	void **slot = map_slot(w->arena, &w->sleepers, &pid, sizeof(pid));

	if (!*slot)
		*slot = arena_new(w->arena, struct sleeper);
	return *slot;
}

static void count(struct waits *waits, struct wait wait)
{
	if (!waits->count || wait.length > waits->longest.length)
		waits->longest = wait;
	if (!waits->count || wait.length < waits->shortest.length)
		waits->shortest = wait;
	waits->count++;
	waits->total += wait.length;
}

static void add_length(const struct wakeups *w, struct text *line,
		       unsigned long long ticks)
{
	unsigned long long ns = timebase_ns(w->timebase, ticks);

	if (w->timebase->hz)
		text_printf(line, "%llu.%03llu usecs", ns / 1000, ns % 1000);
	else
		text_printf(line, "%llu %s", ticks, timebase_unit(w->timebase));
}

void wakeups_take(struct wakeups *w, struct tep_record *record,
		  struct text *line)
{
	struct sched_event event = sched_decode(&w->sched_decoder, record);
	struct sleeper *sleeper;
	struct wait wait;

	if (event.kind == SCHED_NONE || event.stage == WAKE_BEGUN)
		return;
	sleeper = sleeper_of(w, event.task.pid);
	if (event.kind == SCHED_WAKEUP) {
		*sleeper =
			(struct sleeper){ true, record->ts, w->reader->epoch };
		return;
	}
	if (!sleeper->woken || sleeper->epoch != w->reader->epoch)
		return;
	sleeper->woken = false;
	wait = (struct wait){ record->ts - sleeper->time, record->ts };
	count(&w->all, wait);
	if (event.task.priority < FIRST_FAIR_PRIORITY)
		count(&w->realtime, wait);
	text_puts(line, " Latency: ");
	add_length(w, line, wait.length);
}

static void add_wait(const struct wakeups *w, struct text *text,
		     const char *which, struct wait wait)
{
	unsigned long long us =
		(timebase_ns(w->timebase, wait.end) + 500) / 1000;

	text_printf(text, "\n%s Latency: ", which);
	add_length(w, text, wait.length);
	text_puts(text, " at timestamp: ");
	if (w->timebase->in_seconds)
		text_printf(text, "%llu.%06llu", us / 1000000, us % 1000000);
	else
		text_printf(text, "%llu", wait.end);
}

static void print_waits(const struct wakeups *w, const struct waits *waits)
{
	struct text text = {};

	text_puts(&text, "\nAverage wakeup latency: ");
	add_length(w, &text, waits->total / waits->count);
	add_wait(w, &text, "Maximum", waits->longest);
	add_wait(w, &text, "Minimum", waits->shortest);
	text_puts(&text, "\n\n");
	fwrite(text.data, 1, text.length, stdout);
	text_free(&text);
}

bool wakeups_print(const struct wakeups *w)
{
	if (w->all.count)
		print_waits(w, &w->all);
	if (w->realtime.count) {
		puts("RT task timings:");
		print_waits(w, &w->realtime);
	}
	return w->all.count;
}
