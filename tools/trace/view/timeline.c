// SPDX-License-Identifier: GPL-2.0
/*
 * Works out from the events which task ran and which waited. A filter or a full
 * buffer can remove any event, so a span extends only as far as events confirm
 * it.
 */
#include <sys/param.h>

#include "trace/view/timeline.h"

static struct timeline_task *task_of(struct timeline *t, int pid)
{
	struct arena *arena = &t->tool->arena;
	void **slot = map_slot(arena, &t->by_pid, &pid, sizeof(pid));
	struct timeline_task *task = *slot;

	if (task)
		return task;
	*slot = task = arena_new(arena, struct timeline_task);
	task->number = t->tasks.count;
	task->pid = pid;
	snprintf(task->name, sizeof(task->name), "%s",
		 tep_data_comm_from_pid(t->reader->tep, pid));
	vec_push(arena, &t->tasks, task);
	return task;
}

static struct timeline_task *named_task(struct timeline *t,
					const struct sched_task *about)
{
	struct timeline_task *task = task_of(t, about->pid);

	if (task->pid && *about->name)
		memcpy(task->name, about->name, sizeof(task->name));
	return task;
}

static struct timeline_cpu *cpu_of(struct timeline *t, int number)
{
	while (t->cpus.count <= (size_t)number) {
		struct timeline_cpu *cpu =
			arena_new(&t->tool->arena, struct timeline_cpu);

		cpu->number = (int)t->cpus.count;
		cpu->latest = t->start;
		vec_push(&t->tool->arena, &t->cpus, cpu);
	}
	return t->cpus.items[number];
}

static void end_run(struct timeline *t, struct timeline_cpu *cpu,
		    bool switched_out)
{
	struct timeline_span span = {
		.kind = cpu->switched_in && switched_out ? SPAN_RUN : SPAN_SEEN,
		.from = cpu->since,
		.to = cpu->latest,
		.cpu = cpu->number,
		.task = cpu->task,
	};

	if (!cpu->task)
		return;
	if (cpu->task->pid && span.to > span.from)
		t->format->span(t, &span);
	cpu->task->cpu = NULL;
	cpu->task = NULL;
}

static void begin_run(struct timeline *t, struct timeline_cpu *cpu,
		      struct timeline_task *task, bool switched_in)
{
	if (task->cpu)
		end_run(t, task->cpu, false);
	/* Every CPU has an idle task, and they share a pid. */
	task->cpu = task->pid ? cpu : NULL;
	task->waiting = false;
	cpu->task = task;
	cpu->since = t->now;
	cpu->switched_in = switched_in;
}

/* An event shows that @task has @cpu now. */
static void see_running(struct timeline *t, struct timeline_cpu *cpu,
			struct timeline_task *task)
{
	if (cpu->task != task) {
		cpu->lacks_switches |= !!cpu->task;
		end_run(t, cpu, false);
		begin_run(t, cpu, task, false);
	}
	cpu->leaving = NULL;
	cpu->latest = t->now;
}

static bool is_waiting(const struct timeline *t,
		       const struct timeline_task *task)
{
	/* It may have run while events were lost. */
	return task->waiting && task->epoch == t->epoch;
}

static void begin_wait(struct timeline *t, struct timeline_task *task,
		       bool preempted)
{
	/* A task that is woken before it has left its CPU never waits. */
	if (!task->pid || task->cpu || is_waiting(t, task))
		return;
	task->waiting = true;
	task->preempted = preempted;
	task->since = t->now;
	task->epoch = t->epoch;
}

static void take_wakeup(struct timeline *t, struct timeline_task *task,
			const struct sched_event *event)
{
	if (!task->preempted && !wakeup_continues(task->stage, event))
		task->waiting = false;
	begin_wait(t, task, false);
	task->stage = event->stage;
}

static void take_switch(struct timeline *t, struct timeline_cpu *cpu,
			const struct sched_event *event,
			struct timeline_task *next)
{
	struct timeline_task *previous = named_task(t, &event->previous);
	struct timeline_span wait = {
		.kind = next->preempted ? SPAN_PREEMPTED : SPAN_WOKEN,
		.from = next->since,
		.to = t->now,
		.cpu = cpu->number,
		.task = next,
	};

	t->switches++;
	see_running(t, cpu, previous);
	end_run(t, cpu, true);
	if (is_waiting(t, next) && wait.to > wait.from)
		t->format->span(t, &wait);
	if (event->preempted)
		begin_wait(t, previous, true);
	begin_run(t, cpu, next, true);
	cpu->leaving = previous;
}

static void take_gap(struct timeline *t, struct timeline_cpu *cpu,
		     long long lost)
{
	struct timeline_span span = { .kind = SPAN_LOST,
				      .from = cpu->latest,
				      .to = t->now,
				      .cpu = cpu->number,
				      .task = t->tasks.items[0],
				      .lost = MAX(lost, 0) };

	end_run(t, cpu, false);
	cpu->leaving = NULL;
	t->gaps++;
	t->format->span(t, &span);
}

static const char *print_part(struct timeline *t, struct trace_seq *seq,
			      struct tep_record *record, const char *part)
{
	trace_seq_reset(seq);
	tep_print_event(t->reader->tep, seq, record, "%s", part);
	while (seq->len && seq->buffer[seq->len - 1] == '\n')
		seq->len--;
	trace_seq_terminate(seq);
	return seq->buffer + strspn(seq->buffer, " ");
}

static void emit_event(struct timeline *t, struct tep_record *record,
		       const struct timeline_task *task,
		       const struct timeline_task *subject)
{
	struct tep_event *type =
		tep_find_event_by_record(t->reader->tep, record);
	struct timeline_event event = {
		.time = t->now,
		.cpu = record->cpu,
		.task = task,
		.subject = subject,
		.name = type ? type->name : "(unknown)",
		.flags = print_part(t, &t->flags, record, TEP_PRINT_LATENCY),
		.text = print_part(t, &t->text, record, TEP_PRINT_INFO),
	};

	t->format->event(t, &event);
	t->events++;
}

static int take_record(void *context, struct tep_record *record)
{
	struct timeline *t = context;
	struct sched_event event = sched_decode(&t->sched_decoder, record);
	struct timeline_task *task, *subject;
	uint64_t time = timebase_ns(&t->reader->layout.timebase, record->ts);
	struct timeline_cpu *cpu;

	if (!t->events)
		t->start = time;
	t->early += time < t->now;
	t->now = MAX(t->now, time);
	t->epoch = t->reader->epoch;
	cpu = cpu_of(t, record->cpu);
	task = task_of(t, tep_data_pid(t->reader->tep, record));
	subject = event.kind == SCHED_NONE ? task : named_task(t, &event.task);
	if (record->missed_events)
		take_gap(t, cpu, record->missed_events);
	if (event.kind == SCHED_SWITCH)
		take_switch(t, cpu, &event, subject);
	else if (task != cpu->leaving)
		see_running(t, cpu, task);
	if (event.kind == SCHED_WAKEUP)
		take_wakeup(t, subject, &event);
	cpu->latest = t->now;
	emit_event(t, record, task, subject);
	/* The caller reports a write error. */
	return ferror(t->out);
}

static void end_runs(struct timeline *t)
{
	bool truncated = t->reader->epoch != t->epoch;

	vec_for_each(item, &t->cpus) {
		struct timeline_cpu *cpu = *item;

		/* With no switch missing, the task ran to the file's end. */
		if (cpu->switched_in && !cpu->lacks_switches && !truncated)
			cpu->latest = t->now;
		end_run(t, cpu, false);
	}
}

int timeline_write(struct timeline *t)
{
	int error;

	sched_decoder_init(&t->sched_decoder, t->reader->tep);
	trace_seq_init(&t->flags);
	trace_seq_init(&t->text);
	task_of(t, 0);
	t->format->begin(t);
	error = reader_each(t->reader, take_record, t) < 0 ? -1 : 0;
	end_runs(t);
	trace_seq_destroy(&t->flags);
	trace_seq_destroy(&t->text);
	return t->format->end(t) ?: error;
}
