/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's worker: a work item that runs what would take too long in a
 * timer's interrupt, above all a report.
 *
 * It runs a handler in steps. In a step interrupts are off, so the handler is
 * like any other to the store, the rings and the probes that it may set off.
 * Between steps they are on, and the thread can sleep or move. Running with
 * interrupts on throughout would need a second form of every spin lock.
 *
 * Hits on per-CPU arrays never wait for the worker. But hits that need a session
 * lock which it holds would spin while it slept. So then a step is as long as a
 * hit may be, which is enough for all but very long reports.
 *
 * A report and the timer that calls exit() are often due together. So a
 * session's ordered timers take turns, whether they run here or in an interrupt.
 */
#ifndef SONDE_PROBE_WORKER_H
#define SONDE_PROBE_WORKER_H

#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "runtime/context.h"

/**
 * struct sonde_job - the ticks of one timer
 * @link: in the worker's queue, while any are @due
 * @probe: the first probe of the timer's hook
 * @task: that the oldest of them interrupted; a reference, while any are @due
 * @due: ticks that wait for their turn
 * @most: that may be @due
 * @threaded: it never runs in the interrupt
 */
struct sonde_job {
	struct list_head link;
	struct sonde_probe *probe;
	struct task_struct *task;
	u32 due;
	u32 most;
	bool threaded;
};

/**
 * struct sonde_worker - see above
 * @run: the session
 * @lock: for @queue, @busy and the jobs
 * @queue: of jobs, oldest first
 * @busy: a job has its turn, here or in an interrupt
 * @paid_until: the time at which its work so far is within its part of a CPU
 * @overtime: the work of its handlers that ended after the session's stop
 * @stalled_at: the report ring's tail when its reader was last given up on
 * @work: empties @queue
 * @premerge: merges the arrays that have SONDE_ARRAY_PREMERGE, now and then
 */
struct sonde_worker {
	struct sonde_run *run;
	raw_spinlock_t lock;
	struct list_head queue;
	bool busy;
	atomic64_t paid_until;
	long overtime;
	u64 stalled_at;
	struct work_struct work;
	struct delayed_work premerge;
};

enum sonde_turn {
	SONDE_TURN_NOW, /* run the handlers, then call sonde_worker_end_turn() */
	SONDE_TURN_QUEUED,
	SONDE_TURN_MISSED, /* too many ticks are waiting */
};

/* In a hard interrupt, but not in a handler. */
enum sonde_turn sonde_worker_take_turn(struct sonde_worker *worker,
				       struct sonde_job *job);
void sonde_worker_end_turn(struct sonde_worker *worker);

/* The rest is for process context. */
void sonde_worker_init(struct sonde_worker *worker, struct sonde_run *run);
void sonde_worker_start(struct sonde_worker *worker);
/* Once the session has stopped and its timers are cancelled: wait for the jobs. */
void sonde_worker_stop(struct sonde_worker *worker);

int sonde_workers_init(void);
void sonde_workers_exit(void);

#endif
