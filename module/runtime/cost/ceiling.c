// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up the work of all sessions on a CPU: for each period with interrupts
 * off, each event and each NMI.
 */
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched/clock.h>

#include "arch/arch.h"
#include "runtime/cost/ceiling.h"

/*
 * The end of a period is tracked only after this much work, so that
 * self-interrupts are rare.
 */
#define UNTRACKED_WORK (SONDE_WORK / 30)
/* Lets a handler that runs first, or after short ones, have its whole budget. */
#define SLACK_WORK (2 * UNTRACKED_WORK)
#define RESERVE_WORK (SONDE_WORK / 120)
#define RESERVES 16
/* Hooks that are further apart than this are taken for two events. */
#define EVENT_GAP_NS NSEC_PER_MSEC

struct irqs_off_period {
	u64 number;
	long spent;
	struct irq_work end;
};

/*
 * One event with several hooks. Interrupts may be on between them, but the task
 * makes no progress.
 */
struct event {
	u64 number;
	long spent;
	u64 last_charge;
	const struct task_struct *task;
	unsigned long address;
	u16 kind;
};

/*
 * Kept separately, since an NMI can arrive while the other two are being
 * updated.
 */
struct nmi {
	u64 number;
	long spent;
};

static void end_irqs_off(struct irq_work *end)
{
	struct irqs_off_period *irqs_off =
		container_of(end, struct irqs_off_period, end);

	irqs_off->number++;
	irqs_off->spent = 0;
}

static DEFINE_PER_CPU(struct irqs_off_period, irqs_off_periods);
static DEFINE_PER_CPU(struct event, events);
static DEFINE_PER_CPU(struct nmi, nmis);

/* A breakpoint counts as an NMI. The probe is NULL if there has been no hit. */
bool sonde_hit_is_nmi(const struct sonde_ctx *ctx)
{
	const struct sonde_probe *probe = ctx->probe;

	if (ctx->caller.nested || nmi_count() > NMI_OFFSET)
		return true;
	return in_nmi() && !(probe && probe->frame == SONDE_REGS_INSN &&
			     sonde_has_breakpoint(probe->address));
}

/*
 * Code under an exception handler also looks like an NMI, but does not raise
 * the count of NMIs, so the period's number is added.
 */
static struct nmi *this_nmi(void)
{
	u64 number = sonde_nmis_taken() + raw_cpu_read(irqs_off_periods.number);
	struct nmi *nmi = raw_cpu_ptr(&nmis);

	if (nmi->number != number)
		*nmi = (struct nmi){ .number = number };
	return nmi;
}

/* Returns the work that is left for this NMI. */
static long charge_nmi(long work)
{
	struct nmi *nmi = this_nmi();

	nmi->spent += work;
	if (nmi->spent > SONDE_NMI_WORK / 2)
		irq_work_queue(raw_cpu_ptr(&irqs_off_periods.end));
	return SONDE_NMI_WORK - nmi->spent;
}

/*
 * Each session is called once for an event, so a second call means a new event.
 */
static struct event *this_event(struct sonde_ctx *ctx)
{
	struct event *event = raw_cpu_ptr(&events);
	const struct sonde_probe *probe = ctx->probe;
	struct event next = {
		.number = event->number + 1,
		.task = current,
		.address = probe ? probe->address : 0,
		.kind = probe ? probe->desc.kind : 0,
	};

	if (ctx->event == event->number || next.task != event->task ||
	    next.address != event->address || next.kind != event->kind ||
	    ctx->caller.since - event->last_charge > EVENT_GAP_NS)
		*event = next;
	ctx->event = event->number;
	return event;
}

static struct irqs_off_period *this_irqs_off(struct sonde_ctx *ctx)
{
	struct irqs_off_period *irqs_off = raw_cpu_ptr(&irqs_off_periods);

	if (ctx->irqs_off != irqs_off->number)
		ctx->irqs_off_work = 0;
	ctx->irqs_off = irqs_off->number;
	return irqs_off;
}

static long left_after(const struct sonde_ctx *ctx, long spent)
{
	long left = sonde_hit_work(ctx->run) + SLACK_WORK - spent;

	if (spent >= SONDE_WORK + SLACK_WORK + RESERVES * RESERVE_WORK)
		return 0;
	return max(left, RESERVE_WORK - ctx->irqs_off_work);
}

long sonde_ceiling_left(struct sonde_ctx *ctx)
{
	if (sonde_hit_is_nmi(ctx))
		return SONDE_NMI_WORK - this_nmi()->spent;
	return left_after(ctx, max(this_irqs_off(ctx)->spent,
				   this_event(ctx)->spent));
}

static void charge_irqs_off(struct sonde_ctx *ctx, long work)
{
	struct irqs_off_period *irqs_off = this_irqs_off(ctx);

	irqs_off->spent += work;
	if (irqs_off->spent <= UNTRACKED_WORK)
		return;
	ctx->irqs_off_work += work;
	irq_work_queue(&irqs_off->end);
}

void sonde_ceiling_charge(struct sonde_ctx *ctx, long work)
{
	struct event *event = raw_cpu_ptr(&events);

	if (sonde_hit_is_nmi(ctx)) {
		charge_nmi(work);
		return;
	}
	charge_irqs_off(ctx, work);
	/* Only a caller that has asked what is left is known to be in the event. */
	if (!ctx->caller.since)
		return;
	event->spent += work;
	event->last_charge = sched_clock();
}

bool sonde_ceiling_has_room(struct sonde_ctx *ctx)
{
	bool room;

	if (sonde_hit_is_nmi(ctx)) {
		room = charge_nmi(ctx->uncharged) > 0;
	} else {
		charge_irqs_off(ctx, ctx->uncharged);
		room = left_after(ctx, this_irqs_off(ctx)->spent) > 0;
	}
	/* If there is no room, make the next handler check again. */
	ctx->uncharged = room ? 0 : SONDE_FIRST_WORK + 1;
	return room;
}

/* A module's per-CPU data gets no relocations, so this cannot be static. */
void __init sonde_ceiling_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(irqs_off_periods, cpu).end =
			IRQ_WORK_INIT_HARD(end_irqs_off);
}

void sonde_ceiling_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(irqs_off_periods, cpu).end);
}
