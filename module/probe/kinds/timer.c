// SPDX-License-Identifier: GPL-2.0
/* Timers. They fire in a hard interrupt, which may hand them to the worker. */
#include <asm/irq_regs.h>

#include "compat/compat.h"
#include "probe/hit.h"
#include "probe/kinds/kinds.h"
#include "probe/kinds/timer.h"
#include "runtime/helpers.h"

/* Ticks that wait for the worker are queued for at most this long. */
#define BACKLOG_NS (100 * NSEC_PER_MSEC)

struct timer_hook {
	struct sonde_hook hook;
	struct sonde_timer clock;
	struct sonde_worker *worker;
	struct sonde_job job;
};

static u64 period_of(const struct sonde_probe *probe)
{
	return probe->desc.value ?: TICK_NSEC;
}

/* An unprivileged user gets the registers of their own user code only. */
static struct pt_regs *interrupted(const struct sonde_probe *probe)
{
	struct pt_regs *regs = get_irq_regs();

	if (probe->run->unpriv &&
	    (probe->taskless || !regs || !user_mode(regs)))
		return NULL;
	return regs;
}

/* After the handlers, so that a slow one is not due again at once. */
static void forward(struct sonde_timer *clock, struct sonde_ctx *ctx)
{
	u64 period = period_of(clock->probe), jitter = clock->probe->desc.extra;
	u64 random, periods;

	if (jitter && ctx) {
		sonde_random(ctx, &random);
		period += random % (2 * jitter + 1) - jitter;
	}
	periods = hrtimer_forward_now(&clock->timer,
				      max_t(u64, period, SONDE_MIN_PERIOD_NS));
	if (periods > 1 && ctx)
		sonde_count(ctx, SONDE_COUNT_TIMER_LATE, periods - 1);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sonde_timer *clock =
		container_of(timer, struct sonde_timer, timer);
	struct sonde_probe *probe = clock->probe;
	struct sonde_hit hit;

	if (!sonde_enter(&hit, probe, NULL)) {
		forward(clock, NULL);
		return READ_ONCE(probe->run->running) ? HRTIMER_RESTART :
							HRTIMER_NORESTART;
	}
	hit.ctx->regs = interrupted(probe);
	sonde_handle_in_turn(hit.ctx, probe);
	forward(clock, hit.ctx);
	sonde_leave(&hit);
	return HRTIMER_RESTART;
}

static enum hrtimer_restart tick_in_order(struct hrtimer *timer)
{
	struct timer_hook *at =
		container_of(timer, struct timer_hook, clock.timer);
	struct sonde_run *run = at->hook.probe->run;
	enum hrtimer_restart restart;
	struct sonde_hit hit;
	enum sonde_turn turn;

	if (!READ_ONCE(run->running))
		return HRTIMER_NORESTART;
	turn = sonde_worker_take_turn(at->worker, &at->job);
	if (turn == SONDE_TURN_NOW) {
		restart = tick(timer);
		sonde_worker_end_turn(at->worker);
		return restart;
	}
	if (!sonde_borrow_context(&hit, run)) {
		forward(&at->clock, NULL);
		return HRTIMER_RESTART;
	}
	sonde_count(hit.ctx, SONDE_COUNT_TIMER_LATE, turn == SONDE_TURN_MISSED);
	forward(&at->clock, hit.ctx);
	sonde_leave(&hit);
	/*
	 * The overload guard is charged for the interrupt, though not for the
	 * handlers.
	 */
	sonde_charge_filtered(at->hook.probe);
	return HRTIMER_RESTART;
}

void sonde_timer_start(struct sonde_timer *clock, struct sonde_probe *probe,
		       enum hrtimer_mode mode)
{
	bool ordered = probe->desc.flags & SONDE_PROBE_ORDERED;

	clock->probe = probe;
	hrtimer_setup(&clock->timer, ordered ? tick_in_order : tick,
		      CLOCK_MONOTONIC, mode);
	hrtimer_start(&clock->timer, period_of(probe), mode);
}

const char *sonde_timer_problem(const struct sonde_program *program,
				const struct sonde_probe_desc *desc)
{
	if (desc->value < SONDE_MIN_PERIOD_NS || desc->value > KTIME_MAX / 4)
		return "a timer's period must be from 100 microseconds to 70 years";
	if (desc->extra > desc->value)
		return "a timer's jitter cannot be more than its period";
	if (desc->flags & SONDE_PROBE_THREADED &&
	    !(desc->flags & SONDE_PROBE_ORDERED))
		return "a threaded timer must be an ordered one";
	return NULL;
}

static int start_timer(struct sonde_group *group, void *data)
{
	struct timer_hook *timer = data;
	struct sonde_probe *probe = timer->hook.probe;

	timer->worker = &group->set->worker;
	timer->job.probe = probe;
	timer->job.most = max_t(u64, BACKLOG_NS / period_of(probe), 1);
	for (; probe; probe = probe->next)
		if (probe->desc.flags & SONDE_PROBE_THREADED)
			timer->job.threaded = true;
	sonde_timer_start(&timer->clock, timer->hook.probe,
			  HRTIMER_MODE_REL_HARD);
	return 0;
}

static int attach_timers(struct sonde_group *group)
{
	return sonde_attach_each(group, start_timer);
}

static void detach_timers(struct sonde_group *group)
{
	struct timer_hook *timer;

	sonde_for_each_hook(timer, group) if (timer->hook.attached)
		hrtimer_cancel(&timer->clock.timer);
}

const struct sonde_probe_kind_ops sonde_timer_ops = {
	.hook_bytes = sizeof(struct timer_hook),
	.frame = SONDE_REGS_INTERRUPT,
	.flags = SONDE_PROBE_ORDERED | SONDE_PROBE_THREADED,
	.after_begin = true,
	.most = SONDE_MAX_TIMERS,
	.hook_cost = { .steps = 20, .traps = 1 },
	.problem = sonde_timer_problem,
	.attach = attach_timers,
	.detach = detach_timers,
};
