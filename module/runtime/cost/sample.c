// SPDX-License-Identifier: GPL-2.0
/* Times a sample of the hits, and charges the meter for all of them. */
#include <linux/hash.h>
#include <linux/irqflags.h>
#include <linux/preempt.h>
#include <linux/sched/clock.h>

#include "runtime/context.h"

#define SAMPLE_NS NSEC_PER_MSEC
#define MAX_STRIDE 1024
#define JITTER_BITS 8
/* Keeps one slow sample from counting as a busy second. */
#define MAX_GUESS_NS (SONDE_METER_WINDOW_NS / 20)

/*
 * The stride varies, so that it cannot stay in step with probes that fire in
 * turn.
 */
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
	sonde_meter_charge(ctx, probe,
			   ns + min_t(u64, others * ns, MAX_GUESS_NS), now);
}

static u64 hook_time(const struct sonde_probe *probe)
{
	u64 ns = probe->hook_ns;

	if (probe->single_steps)
		return ns + READ_ONCE(sonde_calibration.single_step_ns);
	/* A kprobe that the kernel could not optimize takes two traps. */
	if (ns && probe->frame == SONDE_REGS_INSN && in_nmi())
		return ns + 2 * sonde_calibration.trap_ns;
	return ns;
}

void sonde_meter_hook(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	sample(ctx, probe, hook_time(probe), sched_clock());
}

void sonde_meter_excess(struct sonde_ctx *ctx, struct sonde_probe *probe,
			u64 ns)
{
	sonde_meter_charge(ctx, probe, min_t(u64, ns, MAX_GUESS_NS),
			   sched_clock());
}

/*
 * Lockdep's time depends on the locks that are held, so repeat its calls here
 * to time them.
 */
void sonde_meter_lockdep(struct sonde_ctx *ctx)
{
	u64 start = sched_clock();

	trace_hardirqs_on();
	trace_hardirqs_off();
	ctx->lockdep_ns = max_t(s64, sched_clock() - start, 0);
}

void sonde_handle_timed(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	u64 start, now, hook = hook_time(probe);

	if (IS_ENABLED(CONFIG_TRACE_IRQFLAGS)) {
		hook += ctx->lockdep_ns;
		ctx->lockdep_ns = 0;
	}
	ctx->metered = sonde_calibration.clock_ns;
	start = sched_clock();
	sonde_run_handler(ctx, probe);
	now = sched_clock();
	sample(ctx, probe, hook + max_t(s64, now - start - ctx->metered, 0),
	       now);
}
