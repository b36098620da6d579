/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the scheduler's events, whichever kernel recorded them. */
#ifndef SONDE_TRACE_VIEW_SCHED_EVENTS_H
#define SONDE_TRACE_VIEW_SCHED_EVENTS_H

#include <event-parse.h>
#include <stdbool.h>

#define TASK_NAME_BYTES 17

struct sched_task {
	int pid;
	int priority;
	char name[TASK_NAME_BYTES]; /* any bytes, and a NUL */
};

/* One wake-up may come as two events. */
enum wake_stage {
	WAKE_NONE,
	WAKE_BEGUN, /* sched_waking */
	WAKE_DONE,
};

struct sched_event {
	enum {
		SCHED_NONE,
		SCHED_SWITCH, /* from @previous to @task */
		SCHED_WAKEUP, /* of @task */
	} kind;
	struct sched_task task;
	struct sched_task previous;
	bool preempted; /* @previous can still run */
	enum wake_stage stage;
};

struct sched_fields {
	struct tep_format_field *pid, *priority, *name;
};

/* Fields are NULL, and ids -1, for events that the file does not describe. */
struct sched_decoder {
	struct tep_handle *tep;
	int switch_id;
	struct sched_fields previous, next;
	struct tep_format_field *state;
	struct {
		int id;
		struct sched_fields task;
	} wakeups[3];
};

void sched_decoder_init(struct sched_decoder *sched_decoder,
			struct tep_handle *tep);
struct sched_event sched_decode(const struct sched_decoder *sched_decoder,
				struct tep_record *record);

/*
 * Whether @event is the second event of a wake-up that has reached @stage. If
 * it is a new wake-up, the task has run meanwhile, even if the file does not
 * show that.
 */
static inline bool wakeup_continues(enum wake_stage stage,
				    const struct sched_event *event)
{
	return stage == WAKE_BEGUN && event->stage == WAKE_DONE;
}

#endif
