// SPDX-License-Identifier: GPL-2.0
/*
 * Who ran and who waited. A filter or a full buffer can take any event away, so
 * a span reaches only as far as the events that bear it out.
 */
#include <sys/param.h>

#include "trace/view/timeline.h"

static struct view_task *task_of(struct view *v, int pid)
{
	struct arena *arena = &v->tool->arena;
	struct view_task **slot = (struct view_task **)map_slot(
		arena, &v->by_pid, &pid, sizeof(pid));
	struct view_task *task = *slot;

	if (task)
		return task;
	*slot = task = arena_new(arena, struct view_task);
	task->number = v->tasks.count;
	task->pid = pid;
	snprintf(task->name, sizeof(task->name), "%s",
		 tep_data_comm_from_pid(v->schedule.tep, pid));
	vec_push(arena, &v->tasks, task);
	return task;
}

static struct view_task *named_task(struct view *v,
				    const struct sched_task *about)
{
	struct view_task *task = task_of(v, about->pid);

	if (task->pid && *about->name)
		memcpy(task->name, about->name, sizeof(task->name));
	return task;
}

static struct view_cpu *cpu_of(struct view *v, int number)
{
	while (v->cpus.count <= (size_t)number) {
		struct view_cpu *cpu =
			arena_new(&v->tool->arena, struct view_cpu);

		cpu->number = (int)v->cpus.count;
		cpu->latest = v->start;
		vec_push(&v->tool->arena, &v->cpus, cpu);
	}
	return v->cpus.items[number];
}

static void end_run(struct view *v, struct view_cpu *cpu, bool switched_out)
{
	struct view_span span = {
		.kind = cpu->switched_in && switched_out ? SPAN_RUN : SPAN_SEEN,
		.from = cpu->since,
		.to = cpu->latest,
		.cpu = cpu->number,
		.task = cpu->task,
	};

	if (!cpu->task)
		return;
	if (cpu->task->pid && span.to > span.from)
		v->format->span(v, &span);
	cpu->task->cpu = NULL;
	cpu->task = NULL;
}

static void begin_run(struct view *v, struct view_cpu *cpu,
		      struct view_task *task, bool switched_in)
{
	if (task->cpu)
		end_run(v, task->cpu, false);
	/* Every CPU has an idle task, and they share a pid. */
	task->cpu = task->pid ? cpu : NULL;
	task->waiting = false;
	cpu->task = task;
	cpu->since = v->now;
	cpu->switched_in = switched_in;
}

/* An event shows that @task has @cpu now. */
static void see_running(struct view *v, struct view_cpu *cpu,
			struct view_task *task)
{
	if (cpu->task != task) {
		cpu->patchy |= !!cpu->task;
		end_run(v, cpu, false);
		begin_run(v, cpu, task, false);
	}
	cpu->leaving = NULL;
	cpu->latest = v->now;
}

static bool is_waiting(const struct view *v, const struct view_task *task)
{
	/* It may have run while events were lost. */
	return task->waiting && task->epoch == v->epoch;
}

static void begin_wait(struct view *v, struct view_task *task, bool preempted)
{
	/* One that is woken before it has left its CPU never waits. */
	if (!task->pid || task->cpu || is_waiting(v, task))
		return;
	task->waiting = true;
	task->preempted = preempted;
	task->since = v->now;
	task->epoch = v->epoch;
}

static void take_wakeup(struct view *v, struct view_task *task,
			const struct sched_event *event)
{
	if (!task->preempted && !wakeup_goes_on(task->stage, event))
		task->waiting = false;
	begin_wait(v, task, false);
	task->stage = event->stage;
}

static void take_switch(struct view *v, struct view_cpu *cpu,
			const struct sched_event *event, struct view_task *next)
{
	struct view_task *previous = named_task(v, &event->previous);
	struct view_span wait = {
		.kind = next->preempted ? SPAN_PREEMPTED : SPAN_WOKEN,
		.from = next->since,
		.to = v->now,
		.cpu = cpu->number,
		.task = next,
	};

	v->switches++;
	see_running(v, cpu, previous);
	end_run(v, cpu, true);
	if (is_waiting(v, next) && wait.to > wait.from)
		v->format->span(v, &wait);
	if (event->preempted)
		begin_wait(v, previous, true);
	begin_run(v, cpu, next, true);
	cpu->leaving = previous;
}

static void take_gap(struct view *v, struct view_cpu *cpu, long long lost)
{
	struct view_span span = { .kind = SPAN_LOST,
				  .from = cpu->latest,
				  .to = v->now,
				  .cpu = cpu->number,
				  .task = v->tasks.items[0],
				  .lost = MAX(lost, 0) };

	end_run(v, cpu, false);
	cpu->leaving = NULL;
	v->gaps++;
	v->format->span(v, &span);
}

static const char *print_part(struct view *v, struct trace_seq *seq,
			      struct tep_record *record, const char *part)
{
	trace_seq_reset(seq);
	tep_print_event(v->schedule.tep, seq, record, "%s", part);
	while (seq->len && seq->buffer[seq->len - 1] == '\n')
		seq->len--;
	trace_seq_terminate(seq);
	return seq->buffer + strspn(seq->buffer, " ");
}

static void pass_event(struct view *v, struct tep_record *record,
		       const struct view_task *task,
		       const struct view_task *subject)
{
	struct tep_event *type =
		tep_find_event_by_record(v->schedule.tep, record);
	struct view_event event = {
		.time = v->now,
		.cpu = record->cpu,
		.task = task,
		.subject = subject,
		.name = type ? type->name : "(unknown)",
		.flags = print_part(v, &v->flags, record, TEP_PRINT_LATENCY),
		.text = print_part(v, &v->text, record, TEP_PRINT_INFO),
	};

	v->format->event(v, &event);
	v->events++;
}

static int take(void *context, struct tep_record *record)
{
	struct view *v = context;
	struct sched_event event = schedule_read(&v->schedule, record);
	struct view_task *task, *subject;
	uint64_t time = timebase_ns(reader_timebase(v->reader), record->ts);
	struct view_cpu *cpu;

	if (!v->events)
		v->start = time;
	v->early += time < v->now;
	v->now = MAX(v->now, time);
	v->epoch = reader_epoch(v->reader);
	cpu = cpu_of(v, record->cpu);
	task = task_of(v, tep_data_pid(v->schedule.tep, record));
	subject = event.kind == SCHED_NONE ? task : named_task(v, &event.task);
	if (record->missed_events)
		take_gap(v, cpu, record->missed_events);
	if (event.kind == SCHED_SWITCH)
		take_switch(v, cpu, &event, subject);
	else if (task != cpu->leaving)
		see_running(v, cpu, task);
	if (event.kind == SCHED_WAKEUP)
		take_wakeup(v, subject, &event);
	cpu->latest = v->now;
	pass_event(v, record, task, subject);
	/* The caller tells of a full disk. */
	return ferror(v->out);
}

static void end_runs(struct view *v)
{
	bool truncated = reader_epoch(v->reader) != v->epoch;

	vec_for_each(item, &v->cpus) {
		struct view_cpu *cpu = *item;

		/* Had it left, the file would say so. */
		if (cpu->switched_in && !cpu->patchy && !truncated)
			cpu->latest = v->now;
		end_run(v, cpu, false);
	}
}

int view_walk(struct view *v)
{
	int error;

	schedule_init(&v->schedule, reader_tep(v->reader));
	trace_seq_init(&v->flags);
	trace_seq_init(&v->text);
	task_of(v, 0);
	v->format->begin(v);
	error = reader_each(v->reader, take, v) < 0 ? -1 : 0;
	end_runs(v);
	trace_seq_destroy(&v->flags);
	trace_seq_destroy(&v->text);
	return v->format->end(v) ?: error;
}
