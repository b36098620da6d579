// SPDX-License-Identifier: GPL-2.0
/* Decodes sched_switch and the wake-up events. */
#include "trace/view/sched_events.h"

#include <stdio.h>

#include "base/arena.h"

/* Above these, prev_state only marks a preemption. */
#define SLEEP_STATES 0xff

static struct tep_format_field *find(struct tep_event *event,
				     const char *prefix, const char *name)
{
	char whole[32];

	snprintf(whole, sizeof(whole), "%s%s", prefix, name);
	return event ? tep_find_field(event, whole) : NULL;
}

static struct sched_fields task_fields(struct tep_event *event,
				       const char *prefix)
{
	return (struct sched_fields){ find(event, prefix, "pid"),
				      find(event, prefix, "prio"),
				      find(event, prefix, "comm") };
}

void sched_decoder_init(struct sched_decoder *s, struct tep_handle *tep)
{
	static const char *const wakeups[] = { "sched_waking", "sched_wakeup",
					       "sched_wakeup_new" };
	struct tep_event *event =
		tep_find_event_by_name(tep, "sched", "sched_switch");

	*s = (struct sched_decoder){ .tep = tep,
				     .switch_id = event ? event->id : -1,
				     .previous = task_fields(event, "prev_"),
				     .next = task_fields(event, "next_"),
				     .state = find(event, "prev_", "state") };
	for (size_t i = 0; i < ARRAY_SIZE(wakeups); i++) {
		event = tep_find_event_by_name(tep, "sched", wakeups[i]);
		s->wakeups[i].id = event ? event->id : -1;
		s->wakeups[i].task = task_fields(event, "");
	}
}

static bool lies_within(const struct tep_record *record, long offset, long size)
{
	return offset >= 0 && size >= 0 && offset + size <= record->size;
}

static unsigned long long number(struct tep_format_field *field,
				 const struct tep_record *record)
{
	unsigned long long value = 0;

	if (field && lies_within(record, field->offset, field->size))
		tep_read_number_field(field, record->data, &value);
	return value;
}

static struct sched_task read_task(const struct sched_fields *fields,
				   const struct tep_record *record)
{
	struct sched_task task = { (int)number(fields->pid, record),
				   (int)number(fields->priority, record), "" };
	long offset, size;

	if (!fields->name)
		return task;
	offset = fields->name->offset;
	size = fields->name->size;
	/* Newer kernels store the name as a dynamic array. */
	if (fields->name->flags & TEP_FIELD_IS_DYNAMIC) {
		offset = (long)(number(fields->name, record) & 0xffff);
		size = (long)(number(fields->name, record) >> 16 & 0xffff);
	}
	if (lies_within(record, offset, size))
		snprintf(task.name, sizeof(task.name), "%.*s", (int)size,
			 (const char *)record->data + offset);
	return task;
}

struct sched_event sched_decode(const struct sched_decoder *s,
				struct tep_record *record)
{
	int id = tep_data_type(s->tep, record);
	struct sched_event event = {};

	if (id < 0)
		return event;
	if (id == s->switch_id) {
		event.kind = SCHED_SWITCH;
		event.task = read_task(&s->next, record);
		event.previous = read_task(&s->previous, record);
		event.preempted = !(number(s->state, record) & SLEEP_STATES);
	}
	for (size_t i = 0; i < ARRAY_SIZE(s->wakeups); i++) {
		if (id == s->wakeups[i].id) {
			event.kind = SCHED_WAKEUP;
			event.stage = i ? WAKE_DONE : WAKE_BEGUN;
			event.task = read_task(&s->wakeups[i].task, record);
		}
	}
	return event;
}
