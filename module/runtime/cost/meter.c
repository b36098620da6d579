// SPDX-License-Identifier: GPL-2.0
/*
 * The overload guard: adds up the sessions' time on each CPU, and stops the
 * costliest session if it is too much.
 */
#include <linux/percpu.h>
#include <linux/sched/clock.h>

#include "runtime/context.h"

struct usage {
	u64 spent; /* by all of these sessions */
	u64 most; /* by one */
	bool stalled; /* one charge was half of what is allowed */
};

struct second {
	u64 start;
	struct usage root, unpriv;
};

/* An NMI can corrupt these figures, which is harmless. */
struct cpu_load {
	struct second now;
	struct second last;
	u64 overloaded_ns; /* the length of the last, if it was overloaded */
	bool by_root; /* root's sessions alone overloaded it */
};

static DEFINE_PER_CPU(struct cpu_load, cpu_loads);

unsigned int sonde_overload_percent __read_mostly = SONDE_DEFAULT_OVERLOAD;

static struct usage *usage_of(struct second *second,
			      const struct sonde_run *run)
{
	return run->unpriv ? &second->unpriv : &second->root;
}

static u64 spent_in(const struct second *second)
{
	return second->root.spent + second->unpriv.spent;
}

static void end_second(struct cpu_load *load, u64 now)
{
	u32 percent = READ_ONCE(sonde_overload_percent);
	u64 length = now - load->now.start, allowed = length / 100 * percent;
	bool over = percent < 100 && spent_in(&load->now) > allowed;

	load->last = load->now;
	load->overloaded_ns = over ? length : 0;
	load->by_root = load->now.root.spent > allowed;
	load->now = (struct second){ .start = now };
}

/*
 * A hypervisor can pause a CPU during a timed hit. Such a charge is capped,
 * unless it recurs.
 */
static u64 discount_stall(struct usage *now, const struct usage *last, u64 ns)
{
	u64 most =
		SONDE_METER_WINDOW_NS / 200 * READ_ONCE(sonde_overload_percent);
	bool again = now->stalled || last->stalled;

	if (ns <= most)
		return ns;
	now->stalled = true;
	return again ? ns : most;
}

/*
 * A new probe replaces the cheapest one and inherits its time (the space-saving
 * algorithm).
 */
static void add_to_top_probes(struct sonde_meter *meter, u32 probe, u64 ns)
{
	struct sonde_probe_time *at, *least = meter->top_probes;

	for (at = meter->top_probes; at < meter->top_probes + SONDE_TOP_PROBES;
	     at++) {
		if (at->probe == probe) {
			least = at;
			break;
		}
		if (at->spent < least->spent)
			least = at;
	}
	least->probe = probe;
	least->spent += ns;
}

static u32 costliest_probe(const struct sonde_meter *meter)
{
	const struct sonde_probe_time *at, *most = meter->top_probes;

	for (at = meter->top_probes; at < meter->top_probes + SONDE_TOP_PROBES;
	     at++)
		if (at->spent > most->spent)
			most = at;
	return most->probe;
}

static u32 percent_of(u64 part, u64 whole)
{
	return min_t(u64, DIV_ROUND_UP(part * 100, whole), 100);
}

/*
 * Each session tests whether it was the costliest, so no list of sessions is
 * needed. One of root's is stopped only if root's sessions alone overloaded the
 * CPU. Otherwise an unprivileged one is.
 */
static void stop_if_costliest(struct sonde_run *run,
			      const struct sonde_meter *meter,
			      struct cpu_load *load)
{
	u64 length = READ_ONCE(load->overloaded_ns);

	if (!length || meter->window != load->last.start ||
	    load->by_root != !run->unpriv ||
	    meter->spent < usage_of(&load->last, run)->most)
		return;
	run->overload = (struct sonde_overload){
		.probe = costliest_probe(meter),
		.cpu = raw_smp_processor_id(),
		.percent = percent_of(meter->spent, length),
		.all_percent = percent_of(spent_in(&load->last), length),
	};
	sonde_stop(run, SONDE_STOP_OVERLOAD);
}

static void add_load(struct sonde_ctx *ctx, u32 probe, u64 ns, u64 now)
{
	struct sonde_cpu_block *cpu_block = ctx->caller.cpu_block;
	struct cpu_load *load = raw_cpu_ptr(&cpu_loads);
	struct usage *usage = usage_of(&load->now, ctx->run);
	struct sonde_meter *meter = &cpu_block->meter;

	if (ctx->run->unguarded || !READ_ONCE(ctx->run->running))
		return;
	if (now - load->now.start >= SONDE_METER_WINDOW_NS)
		end_second(load, now);
	if (meter->window != load->now.start) {
		stop_if_costliest(ctx->run, meter, load);
		*meter = (struct sonde_meter){ .window = load->now.start };
	}
	ns = discount_stall(usage, usage_of(&load->last, ctx->run), ns);
	add_to_top_probes(meter, probe, ns);
	meter->spent += ns;
	usage->spent += ns;
	usage->most = max(usage->most, meter->spent);
}

void sonde_meter_charge(struct sonde_ctx *ctx, struct sonde_probe *probe,
			u64 ns, u64 now)
{
	if (probe)
		atomic64_add(ns, &probe->time);
	add_load(ctx, probe ? probe->index : SONDE_NO_PROBE, ns, now);
}

void sonde_meter_filtered(struct sonde_ctx *ctx)
{
	add_load(ctx, SONDE_FILTERED_HITS, ctx->filtered_ns, sched_clock());
	ctx->filtered_ns = 0;
}

void sonde_meter_since(struct sonde_ctx *ctx, struct sonde_probe *probe,
		       u64 start)
{
	u64 now = sched_clock(), ns = max_t(s64, now - start, 0);

	ctx->metered += ns;
	sonde_meter_charge(ctx, probe, ns, now);
}
