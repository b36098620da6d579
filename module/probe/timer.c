// SPDX-License-Identifier: GPL-2.0
/* Timers. They fire in a hard interrupt. */
#include <linux/sched/clock.h>
#include <asm/irq_regs.h>

#include "compat/compat.h"
#include "probe/hit.h"
#include "probe/probe.h"
#include "probe/timer.h"
#include "runtime/helpers.h"

/* What each nanosecond outside the handlers gives back to their budget. */
#define WORK_PER_PAUSE_NS 64

struct timer_place {
	struct sonde_place place;
	struct sonde_timer clock;
};

static u64 period_of(const struct sonde_probe *probe)
{
	return probe->desc.value ?: TICK_NSEC;
}

/* One interrupt runs all the timers that are due, so those share a budget too. */
static void handle_in_turn(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	u64 pause = min_t(u64, sched_clock() - ctx->timer_ended, NSEC_PER_SEC);
	long spent = ctx->timer_spent - (long)pause * WORK_PER_PAUSE_NS;

	ctx->timer_spent = sonde_handle_within(ctx, probe, max(spent, 0L));
	ctx->timer_ended = sched_clock();
}

/* A member gets the registers of their own code, and of no other. */
static struct pt_regs *interrupted(const struct sonde_probe *probe)
{
	struct pt_regs *regs = get_irq_regs();

	if (probe->run->member && (probe->blind || !regs || !user_mode(regs)))
		return NULL;
	return regs;
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sonde_probe *probe =
		container_of(timer, struct sonde_timer, timer)->probe;
	u64 period = period_of(probe), jitter = probe->desc.extra, random;
	struct sonde_hit hit;

	if (!sonde_enter(&hit, probe, NULL)) {
		hrtimer_forward_now(timer, period);
		return READ_ONCE(probe->run->running) ? HRTIMER_RESTART :
							HRTIMER_NORESTART;
	}
	hit.ctx->regs = interrupted(probe);
	handle_in_turn(hit.ctx, probe);
	if (jitter) {
		sonde_random(hit.ctx, &random);
		period += random % (2 * jitter + 1) - jitter;
	}
	/* After the handlers, so that a slow one is not due again at once. */
	period = max_t(u64, period, SONDE_MIN_PERIOD_NS);
	sonde_count(hit.ctx, SONDE_COUNT_TIMER_LATE,
		    max_t(u64, hrtimer_forward_now(timer, period), 1) - 1);
	sonde_leave(&hit);
	return HRTIMER_RESTART;
}

void sonde_timer_start(struct sonde_timer *clock, struct sonde_probe *probe,
		       enum hrtimer_mode mode)
{
	clock->probe = probe;
	hrtimer_setup(&clock->timer, tick, CLOCK_MONOTONIC, mode);
	hrtimer_start(&clock->timer, period_of(probe), mode);
}

const char *sonde_timer_problem(const struct sonde_program *program,
				const struct sonde_probe_desc *desc)
{
	if (desc->value < SONDE_MIN_PERIOD_NS || desc->value > KTIME_MAX / 4)
		return "a timer's period must be from 100 microseconds to 70 years";
	if (desc->extra > desc->value)
		return "a timer's jitter cannot be more than its period";
	return NULL;
}

static int start_timer(struct sonde_group *group, void *data)
{
	struct timer_place *timer = data;

	sonde_timer_start(&timer->clock, timer->place.probe,
			  HRTIMER_MODE_REL_HARD);
	return 0;
}

static int attach_timers(struct sonde_group *group)
{
	return sonde_attach_each(group, start_timer);
}

static void detach_timers(struct sonde_group *group)
{
	struct timer_place *timer;

	sonde_for_each_place(timer, group)
		if (timer->place.attached)
			hrtimer_cancel(&timer->clock.timer);
}

const struct sonde_probe_kind_ops sonde_timer_ops = {
	.place_bytes = sizeof(struct timer_place),
	.frame = SONDE_FRAME_INTERRUPT,
	.clocked = true,
	.most = SONDE_MAX_TIMERS,
	.hook_cost = { .steps = 20, .traps = 1 },
	.problem = sonde_timer_problem,
	.attach = attach_timers,
	.detach = detach_timers,
};
