// SPDX-License-Identifier: GPL-2.0
/*
 * Times a sample of uprobe traps, and charges what a hook takes beyond the
 * model.
 */
#include <linux/hash.h>
#include <linux/kdebug.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>

#include "probe/hit.h"
#include "probe/hook_timing.h"

/* The part of a uprobe's modelled cost that comes before its handlers. */
#define ARRIVAL_COST ((struct sonde_hook_cost){ .steps = 15, .locks = 10 })

enum stage {
	ARRIVING,
	HANDLING,
	SINGLE_STEPPING,
};

/**
 * struct stopwatch - a CPU's timed trap
 * @countdown: traps before the next one
 * @stage: how far it has got
 * @start: of that stage
 * @sp: the process's, which tells this trap from a later system call
 * @switches: of the task; time that it did not run is no cost to the CPU
 */
struct stopwatch {
	int countdown;
	enum stage stage;
	u64 start;
	unsigned long sp;
	unsigned long switches;
};

DEFINE_PER_CPU(struct task_struct *, sonde_timed_task);
static DEFINE_PER_CPU(struct stopwatch, stopwatches) = {
	.countdown = SONDE_HOOKS_PER_SAMPLE / 2,
};

static DEFINE_MUTEX(users_lock);
static unsigned int users;

static unsigned long switches(void)
{
	return current->nvcsw + current->nivcsw;
}

static bool is_running(const struct stopwatch *stopwatch)
{
	return raw_cpu_read(sonde_timed_task) == current &&
	       stopwatch->switches == switches();
}

static noinline void start(struct stopwatch *stopwatch, struct pt_regs *regs)
{
	if (!user_mode(regs))
		return;
	raw_cpu_write(sonde_timed_task, current);
	stopwatch->countdown = sonde_hook_stride();
	stopwatch->stage = ARRIVING;
	stopwatch->sp = user_stack_pointer(regs);
	stopwatch->switches = switches();
	stopwatch->start = sched_clock();
}

/* Moves the estimate towards the median, since an interrupt gives an outlier. */
static noinline void end_single_step(struct stopwatch *stopwatch)
{
	u32 ns = READ_ONCE(sonde_calibration.single_step_ns);

	if (stopwatch->stage != SINGLE_STEPPING || !is_running(stopwatch))
		return;
	if (sched_clock() - stopwatch->start < ns)
		ns -= ns / 8;
	else if (ns < NSEC_PER_MSEC)
		ns += ns / 8 + 32;
	WRITE_ONCE(sonde_calibration.single_step_ns, ns);
}

static int trapped(struct notifier_block *block, unsigned long trap, void *data)
{
	struct stopwatch *stopwatch = raw_cpu_ptr(&stopwatches);

	if (unlikely(raw_cpu_read(sonde_timed_task))) {
		if (trap == SONDE_DIE_SINGLE_STEP)
			end_single_step(stopwatch);
		raw_cpu_write(sonde_timed_task, NULL);
	}
	if (trap == SONDE_DIE_BREAKPOINT &&
	    unlikely(--stopwatch->countdown < 0))
		start(stopwatch, ((struct die_args *)data)->regs);
	return NOTIFY_DONE;
}

/*
 * A single step ends by taking this lock, where it cannot be timed. So time the
 * same wait here.
 */
static void wait_for_siglock(void)
{
	spinlock_t *lock = &unrcu_pointer(current->sighand)->siglock;

	spin_lock_irq(lock);
	spin_unlock_irq(lock);
}

/*
 * Only the first probe on an instruction is charged, since later ones also wait
 * for its handlers.
 */
void sonde_time_arrival(struct sonde_probe *probe, struct pt_regs *regs)
{
	struct stopwatch *stopwatch;

	if (probe->single_steps)
		wait_for_siglock();
	stopwatch = get_cpu_ptr(&stopwatches);
	if (is_running(stopwatch) && stopwatch->stage == ARRIVING &&
	    stopwatch->sp == user_stack_pointer(regs)) {
		stopwatch->stage = HANDLING;
		sonde_charge_hook(probe, sched_clock() - stopwatch->start,
				  ARRIVAL_COST, 1);
	}
	put_cpu_ptr(&stopwatches);
}

/*
 * All sessions use one estimate of a single step, so unprivileged ones must not
 * influence it. The timer restarts after each handler on the instruction.
 */
void sonde_time_single_step(const struct sonde_probe *probe)
{
	struct stopwatch *stopwatch = get_cpu_ptr(&stopwatches);

	if (is_running(stopwatch)) {
		if (probe->single_steps && !probe->run->unpriv)
			stopwatch->stage = SINGLE_STEPPING;
		stopwatch->start = sched_clock();
	}
	put_cpu_ptr(&stopwatches);
}

/*
 * The stride varies, so that it cannot stay in step with probes that fire in
 * turn.
 */
int sonde_hook_stride(void)
{
	return SONDE_HOOKS_PER_SAMPLE / 2 - 1 +
	       hash_64(sched_clock(), 16) % (SONDE_HOOKS_PER_SAMPLE + 1);
}

void sonde_charge_hook(struct sonde_probe *probe, s64 ns,
		       struct sonde_hook_cost modelled, u32 times)
{
	struct sonde_hit hit;

	ns -= sonde_hook_ns(modelled) + sonde_calibration.clock_ns;
	if (ns <= 0 || !READ_ONCE(probe->run->running) ||
	    !sonde_borrow_context(&hit, probe->run))
		return;
	sonde_meter_excess(hit.ctx, probe, ns * times * SONDE_HOOKS_PER_SAMPLE);
	sonde_leave(&hit);
}

static struct notifier_block notifier = {
	.notifier_call = trapped,
	/* Run before uprobes' own notifier, which ends the chain. */
	.priority = INT_MAX,
};

void sonde_trap_timing_get(void)
{
	mutex_lock(&users_lock);
	if (!users++)
		register_die_notifier(&notifier);
	mutex_unlock(&users_lock);
}

void sonde_trap_timing_put(void)
{
	mutex_lock(&users_lock);
	if (!--users)
		unregister_die_notifier(&notifier);
	mutex_unlock(&users_lock);
}
