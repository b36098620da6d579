// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched/clock.h>

#include "runtime/context.h"

#define WINDOW_NS NSEC_PER_SEC
#define SAMPLE_NS NSEC_PER_MSEC
#define MAX_STRIDE 1024
#define JITTER_BITS 8
/* One slow sample must not pass for a busy second. */
#define MAX_GUESS_NS (WINDOW_NS / 20)

struct tally {
	u64 spent; /* by all of these sessions */
	u64 most; /* by one */
	bool stalled; /* one charge was half of what is allowed */
};

struct second {
	u64 start;
	struct tally root, members;
};

/* An NMI can spoil these figures, and nothing else. */
struct cpu_load {
	struct second now;
	struct second last;
	u64 overloaded_ns; /* the length of the last, if it was overloaded */
	bool by_root; /* whose sessions would have overloaded it by themselves */
};

static DEFINE_PER_CPU(struct cpu_load, cpu_loads);

unsigned int sonde_overload_percent __read_mostly = SONDE_DEFAULT_OVERLOAD;

static struct tally *tally_of(struct second *second,
			      const struct sonde_run *run)
{
	return run->member ? &second->members : &second->root;
}

static u64 spent_in(const struct second *second)
{
	return second->root.spent + second->members.spent;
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

/* A hypervisor can pause a CPU in a timed hit. That is let off, unless it recurs. */
static u64 forgive_stall(struct tally *now, const struct tally *last, u64 ns)
{
	u64 most = WINDOW_NS / 200 * READ_ONCE(sonde_overload_percent);
	bool again = now->stalled || last->stalled;

	if (ns <= most)
		return ns;
	now->stalled = true;
	return again ? ns : most;
}

/* A newcomer takes over the least suspect's place, and its time. */
static void suspect(struct sonde_meter *meter, u32 probe, u64 ns)
{
	struct sonde_suspect *at, *least = meter->suspects;

	for (at = meter->suspects; at < meter->suspects + SONDE_SUSPECTS;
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

static u32 culprit(const struct sonde_meter *meter)
{
	const struct sonde_suspect *at, *most = meter->suspects;

	for (at = meter->suspects; at < meter->suspects + SONDE_SUSPECTS; at++)
		if (at->spent > most->spent)
			most = at;
	return most->probe;
}

static u32 percent_of(u64 part, u64 whole)
{
	return min_t(u64, DIV_ROUND_UP(part * 100, whole), 100);
}

/*
 * A session that cost most finds that out by itself, so none needs a list. One
 * of root's ends only if root's are too much by themselves; otherwise a member's.
 */
static void judge(struct sonde_run *run, const struct sonde_meter *meter,
		  struct cpu_load *load)
{
	u64 length = READ_ONCE(load->overloaded_ns);

	if (!length || meter->window != load->last.start ||
	    load->by_root != !run->member ||
	    meter->spent < tally_of(&load->last, run)->most)
		return;
	run->overload = (struct sonde_overload){
		.probe = culprit(meter),
		.cpu = raw_smp_processor_id(),
		.percent = percent_of(meter->spent, length),
		.all_percent = percent_of(spent_in(&load->last), length),
	};
	sonde_stop(run, SONDE_STOP_OVERLOAD);
}

static void add_load(struct sonde_ctx *ctx, u32 probe, u64 ns, u64 now)
{
	struct sonde_share *share = ctx->caller.share;
	struct cpu_load *load = raw_cpu_ptr(&cpu_loads);
	struct tally *tally = tally_of(&load->now, ctx->run);
	struct sonde_meter *meter = &share->meter;

	if (ctx->run->unguarded || !READ_ONCE(ctx->run->running))
		return;
	if (now - load->now.start >= WINDOW_NS)
		end_second(load, now);
	if (meter->window != load->now.start) {
		judge(ctx->run, meter, load);
		*meter = (struct sonde_meter){ .window = load->now.start };
	}
	ns = forgive_stall(tally, tally_of(&load->last, ctx->run), ns);
	suspect(meter, probe, ns);
	meter->spent += ns;
	tally->spent += ns;
	tally->most = max(tally->most, meter->spent);
}

static void charge(struct sonde_ctx *ctx, struct sonde_probe *probe, u64 ns,
		   u64 now)
{
	if (probe)
		atomic64_add(ns, &probe->time);
	add_load(ctx, probe ? probe->index : SONDE_NO_PROBE, ns, now);
}

/* The stride is uneven, or it could keep step with probes that take turns. */
static void sample(struct sonde_ctx *ctx, struct sonde_probe *probe, u64 ns,
		   u64 now)
{
	u64 others = ctx->stride, interval = now - ctx->sampled;
	u64 stride = (others + 1) * SAMPLE_NS / max_t(u64, interval, 1);

	stride = min3(stride, 2 * others + 2, (u64)MAX_STRIDE);
	ctx->stride = stride / 2 +
		      (stride * hash_64(now, JITTER_BITS) >> JITTER_BITS);
	ctx->sampled = now;
	WRITE_ONCE(ctx->countdown, ctx->stride);
	charge(ctx, probe, ns + min_t(u64, others * ns, MAX_GUESS_NS), now);
}

static u64 hook_time(const struct sonde_probe *probe)
{
	u64 ns = probe->hook_ns;

	if (probe->detours)
		return ns + READ_ONCE(sonde_pace.detour_ns);
	/* A kprobe that the kernel could not turn into a jump: in, and a step. */
	if (ns && probe->frame == SONDE_FRAME_INSN && in_nmi())
		return ns + 2 * sonde_pace.trap_ns;
	return ns;
}

void sonde_meter_hook(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	sample(ctx, probe, hook_time(probe), sched_clock());
}

void sonde_meter_excess(struct sonde_ctx *ctx, struct sonde_probe *probe,
			u64 ns)
{
	charge(ctx, probe, min_t(u64, ns, MAX_GUESS_NS), sched_clock());
}

void sonde_meter_passed(struct sonde_ctx *ctx)
{
	add_load(ctx, SONDE_FILTERED_HITS, ctx->passed_ns, sched_clock());
	ctx->passed_ns = 0;
}

void sonde_meter_since(struct sonde_ctx *ctx, struct sonde_probe *probe,
		       u64 start)
{
	u64 now = sched_clock(), ns = max_t(s64, now - start, 0);

	ctx->metered += ns;
	charge(ctx, probe, ns, now);
}

/* Lockdep's time grows with the locks that are held, so it is rehearsed here. */
void sonde_meter_checkers(struct sonde_ctx *ctx)
{
	u64 start = sched_clock();

	trace_hardirqs_on();
	trace_hardirqs_off();
	ctx->checkers_ns = max_t(s64, sched_clock() - start, 0);
}

void sonde_handle_timed(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	u64 start, now, hook = hook_time(probe);

	if (IS_ENABLED(CONFIG_TRACE_IRQFLAGS)) {
		hook += ctx->checkers_ns;
		ctx->checkers_ns = 0;
	}
	ctx->metered = sonde_pace.clock_ns;
	start = sched_clock();
	sonde_run_handler(ctx, probe);
	now = sched_clock();
	sample(ctx, probe, hook + max_t(s64, now - start - ctx->metered, 0),
	       now);
}
