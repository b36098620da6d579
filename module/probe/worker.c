// SPDX-License-Identifier: GPL-2.0
/* Runs a session's ordered timers and its long reports in a kernel thread. */
#include <linux/delay.h>
#include <linux/sched/clock.h>
#include <linux/sched/task.h>

#include "probe/hit.h"
#include "probe/inspect.h"
#include "probe/worker.h"
#include "runtime/cost/budget.h"
#include "runtime/cpu_block.h"
#include "runtime/helpers.h"

/*
 * Extra work for a step that runs out while it holds a spin lock, and so cannot
 * pause.
 */
#define OVERTIME_WORK (SONDE_WORK / 8)
/* The worker's share of a CPU is an average over this long. */
#define BURST_NS NSEC_PER_SEC
#define REST_MS 10
#define STALL_JIFFIES (2UL * HZ)
#define READER_POLL_MS 2
#define PREMERGE_JIFFIES (HZ / 10)
/* A merge that cannot take more than this is left to the hit. */
#define PREMERGE_WORK (SONDE_WORK / 16)

/* Its threads have a high priority, since a slow server's reports must be on time. */
static struct workqueue_struct *workqueue;

/*
 * For a CPU with no block. It always looks open, so records for it are counted
 * as dropped.
 */
static struct sonde_ring no_ring = { .since = 1 };

/**
 * struct steps - one run of the worker
 * @budget: the context's caller points to it
 * @hit: of the present step
 * @worker: the worker
 * @start: when the step began
 * @spent_before: the handler's work by then
 * @unmetered: the time of the steps that were not charged to the overload guard
 * @urgent: others may have waited for that step
 */
struct steps {
	struct sonde_budget_ops budget;
	struct sonde_hit hit;
	struct sonde_worker *worker;
	u64 start;
	long spent_before;
	u64 unmetered;
	bool urgent;
};

static u64 locks_of(const struct sonde_ctx *ctx)
{
	return ctx->caller.owned | ctx->caller.shared;
}

static void begin_step(struct steps *steps)
{
	struct sonde_run *run = steps->worker->run;
	struct sonde_ctx *local;

	sonde_enter_context(&steps->hit, run->control);
	WRITE_ONCE(run->store.paused, NULL);
	local = raw_cpu_read(*run->contexts);
	run->control->cpu_ring = local ? local->cpu_ring : &no_ring;
	steps->urgent = false;
	steps->start = sched_clock();
}

/*
 * The overload guard would end a session for one long report. So the worker
 * limits itself to the guard's part of a CPU, and sleeps when it has used more.
 * It sleeps between handlers, when it holds no lock and no ring.
 */
static void throttle(struct sonde_worker *worker, u64 ns)
{
	static atomic64_t all_unpriv;
	const struct sonde_run *run = worker->run;
	atomic64_t *paid_until = run->unpriv ? &all_unpriv :
					       &worker->paid_until;
	s64 old = atomic64_read(paid_until), until;

	if (run->unguarded)
		return;
	do
		until = max_t(s64, old, ktime_get_ns() - BURST_NS) +
			ns * 100 / READ_ONCE(sonde_overload_percent);
	while (!atomic64_try_cmpxchg(paid_until, &old, until));
	while (until > (s64)ktime_get_ns() + REST_MS * NSEC_PER_MSEC &&
	       READ_ONCE(run->running))
		msleep(REST_MS);
}

static void end_step(struct steps *steps)
{
	struct sonde_ctx *ctx = steps->hit.ctx;
	struct sonde_ctx *local = raw_cpu_read(*ctx->run->contexts);
	u64 ns = max_t(s64, sched_clock() - steps->start, 0);

	/* The next step may be on another CPU. */
	if (ctx->ring == ctx->cpu_ring) {
		sonde_output_close(ctx);
		ctx->time = 0;
	}
	if (steps->urgent && local)
		sonde_meter_since(local, ctx->probe, steps->start);
	else
		steps->unmetered += ns;
	ctx->pauses++;
	ctx->caller.waited = 0;
	ctx->run->store.paused_locks = locks_of(ctx);
	WRITE_ONCE(ctx->run->store.paused, current);
	sonde_leave(&steps->hit);
	cond_resched();
}

/* Hits may be waiting for its locks, or would print in the middle of its lines. */
static bool is_urgent(const struct sonde_ctx *ctx)
{
	return locks_of(ctx) & ctx->run->hit_locks ||
	       ctx->ring == ctx->cpu_ring;
}

static int refill(struct sonde_caller *caller, bool may_pause)
{
	struct steps *steps =
		container_of(caller->budget, struct steps, budget);
	long spent = sonde_work_spent(caller) - steps->spent_before;

	if (READ_ONCE(caller->store->stop_cause) == SONDE_STOP_OVERLOAD)
		return SONDE_END_CANCELLED;
	steps->urgent |= is_urgent(steps->hit.ctx);
	if (may_pause && (!steps->urgent || spent >= SONDE_WORK)) {
		end_step(steps);
		begin_step(steps);
		/*
		 * The running function's prepaid work counts towards the new
		 * step.
		 */
		steps->spent_before += spent - steps->hit.ctx->prepaid;
	} else if (spent >= SONDE_WORK + OVERTIME_WORK) {
		return SONDE_END_BUSY;
	}
	return sonde_grant_step(caller);
}

/* What was due before the session ended still runs, unless it failed. */
static bool may_run(const struct sonde_worker *worker)
{
	const struct sonde_run *run = worker->run;
	const struct sonde_probe *exit = READ_ONCE(run->exit_probe);
	u32 cause = READ_ONCE(run->store.stop_cause);

	/* An ordered timer's exit() came before all that are waiting. */
	if (exit && exit->desc.flags & SONDE_PROBE_ORDERED)
		return false;
	return cause <= SONDE_STOP_TIME &&
	       !(atomic_read(&run->store.requests) & SONDE_REQUEST_ABORT);
}

static void run_in_steps(struct sonde_worker *worker, struct sonde_probe *probe)
{
	struct steps steps = { .budget.refill = refill, .worker = worker };
	struct sonde_ctx *ctx = worker->run->control;

	/*
	 * After a stop nothing throttles the worker, so all remaining handlers
	 * share one budget.
	 */
	if (worker->overtime >= sonde_thread_work(worker->run)) {
		sonde_skip(probe, SONDE_SKIP_WORK, 1);
		return;
	}
	ctx->max_actions = worker->run->limits.maxaction;
	ctx->prepaid = probe->code.entry_work;
	ctx->caller.budget = &steps.budget;
	ctx->caller.abort_on = SONDE_REQUEST_ABORT;
	/* A stop must not cut it off between printing rows and deleting them. */
	ctx->caller.exiting = true;
	ctx->caller.needs_cleanup = true;
	begin_step(&steps);
	sonde_run_handler(ctx, probe);
	end_step(&steps);
	ctx->caller.budget = NULL;
	atomic64_add(steps.unmetered, &probe->time);
	if (!READ_ONCE(worker->run->running))
		worker->overtime += sonde_work_spent(&ctx->caller);
	throttle(worker, steps.unmetered);
}

/*
 * The report ring is sized for one report. A late report loses nothing, so the
 * next waits until the last has been read, unless the reader has stalled.
 */
static void wait_for_reader(struct sonde_worker *worker)
{
	const struct sonde_run *run = worker->run;
	const struct sonde_ring *ring = &run->report;
	unsigned long deadline = jiffies + STALL_JIFFIES;
	u64 tail = READ_ONCE(ring->header->tail);

	while (sonde_ring_used(ring) > ring->size / 16 &&
	       tail != worker->stalled_at && !READ_ONCE(run->unread) &&
	       READ_ONCE(run->running)) {
		u64 before = tail;

		msleep(READER_POLL_MS);
		tail = READ_ONCE(ring->header->tail);
		if (tail != before)
			deadline = jiffies + STALL_JIFFIES;
		else if (time_after(jiffies, deadline))
			worker->stalled_at = tail;
	}
}

/* Gives a reference in *@task. With no job left, it ends the worker's turn. */
static struct sonde_probe *next_tick(struct sonde_worker *worker,
				     struct task_struct **task)
{
	struct sonde_job *job;

	raw_spin_lock_irq(&worker->lock);
	job = list_first_entry_or_null(&worker->queue, struct sonde_job, link);
	if (!job) {
		worker->busy = false;
	} else if (--job->due && READ_ONCE(worker->run->running)) {
		*task = get_task_struct(job->task);
		list_move_tail(&job->link, &worker->queue);
	} else {
		/* A stop waits for one tick of each timer, and for no backlog. */
		sonde_count(worker->run->control, SONDE_COUNT_TIMER_LATE,
			    job->due);
		job->due = 0;
		*task = job->task;
		list_del(&job->link);
	}
	raw_spin_unlock_irq(&worker->lock);
	return job ? job->probe : NULL;
}

static void run_jobs(struct work_struct *work)
{
	struct sonde_worker *worker =
		container_of(work, struct sonde_worker, work);
	struct sonde_ctx *ctx = worker->run->control;
	struct sonde_probe *probe;

	while ((probe = next_tick(worker, &ctx->task))) {
		wait_for_reader(worker);
		for (; probe && may_run(worker); probe = probe->next)
			run_in_steps(worker, probe);
		put_task_struct(ctx->task);
	}
}

enum sonde_turn sonde_worker_take_turn(struct sonde_worker *worker,
				       struct sonde_job *job)
{
	enum sonde_turn turn = SONDE_TURN_QUEUED;
	bool was_busy;

	raw_spin_lock(&worker->lock);
	was_busy = worker->busy;
	worker->busy = true;
	if (!was_busy && !job->threaded) {
		turn = SONDE_TURN_NOW;
	} else if (job->due == job->most) {
		turn = SONDE_TURN_MISSED;
	} else if (!job->due++) {
		job->task = get_task_struct(current);
		list_add_tail(&job->link, &worker->queue);
	}
	raw_spin_unlock(&worker->lock);
	if (!was_busy && job->threaded)
		queue_work(workqueue, &worker->work);
	return turn;
}

void sonde_worker_end_turn(struct sonde_worker *worker)
{
	bool more;

	raw_spin_lock(&worker->lock);
	more = !list_empty(&worker->queue);
	worker->busy = more;
	raw_spin_unlock(&worker->lock);
	if (more)
		queue_work(workqueue, &worker->work);
}

static bool wants_premerge(const struct sonde_array *array, u32 rows,
			   u32 cpu_blocks)
{
	return array->flags & SONDE_ARRAY_PREMERGE &&
	       sonde_array_merge_work(array, rows, cpu_blocks) > PREMERGE_WORK;
}

/*
 * Merges in the background, so that a hit's own merge has only recent values to
 * move.
 */
static void premerge(struct work_struct *work)
{
	struct sonde_worker *worker =
		container_of(work, struct sonde_worker, premerge.work);
	struct sonde_run *run = worker->run;
	u64 start = ktime_get_ns();
	u32 i;

	for (i = 0; i < run->array_count; i++) {
		struct sonde_array *array = &run->arrays[i];
		struct sonde_merge at = {};

		if (!wants_premerge(array, READ_ONCE(array->highest),
				    sonde_cpu_block_count(run)))
			continue;
		while (READ_ONCE(run->running) &&
		       sonde_inspect_merge(run, array, &at) == -EAGAIN)
			cond_resched();
	}
	throttle(worker, ktime_get_ns() - start);
	queue_delayed_work(workqueue, &worker->premerge, PREMERGE_JIFFIES);
}

void sonde_worker_init(struct sonde_worker *worker, struct sonde_run *run)
{
	worker->run = run;
	worker->stalled_at = U64_MAX;
	raw_spin_lock_init(&worker->lock);
	INIT_LIST_HEAD(&worker->queue);
	INIT_WORK(&worker->work, run_jobs);
	INIT_DELAYED_WORK(&worker->premerge, premerge);
}

void sonde_worker_start(struct sonde_worker *worker)
{
	const struct sonde_run *run = worker->run;
	bool wanted = false;
	u32 i;

	for (i = 0; i < run->array_count; i++)
		wanted |= wants_premerge(&run->arrays[i],
					 run->arrays[i].capacity, nr_cpu_ids);
	if (wanted)
		queue_delayed_work(workqueue, &worker->premerge,
				   PREMERGE_JIFFIES);
}

void sonde_worker_stop(struct sonde_worker *worker)
{
	cancel_delayed_work_sync(&worker->premerge);
	flush_work(&worker->work);
}

int __init sonde_workers_init(void)
{
	workqueue = alloc_workqueue("sonde", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return workqueue ? 0 : -ENOMEM;
}

void sonde_workers_exit(void)
{
	destroy_workqueue(workqueue);
}
