/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What tracing costs each CPU, and the guard that ends a session over it.
 *
 * Reading the clock twice would cost as much as a small handler. So a context
 * times about one hit in each millisecond, and extrapolates to the rest.
 * Sampling would miss a rare handler that runs for long, but such a handler has
 * to ask for more budget, and is timed from then on. The kernel's part of a
 * hook cannot be timed in full. Its cost comes from a model, whose units are
 * measured on this machine, and from probe/hook_timing.h.
 *
 * The decision to stop a session is made in the hit itself. A timer would wake
 * idle CPUs, and a worker might never run on an overloaded one.
 */
#ifndef SONDE_RUNTIME_COST_METER_H
#define SONDE_RUNTIME_COST_METER_H

#include "uapi/sonde.h"

struct sonde_ctx;
struct sonde_probe;

#define SONDE_METER_WINDOW_NS NSEC_PER_SEC
#define SONDE_TOP_PROBES 4

/**
 * struct sonde_meter - what one session has cost one CPU lately
 * @window: the start of the CPU's second that this is about
 * @spent: in ns
 * @top_probes: the costliest probes; any that took more than a quarter of
 *	@spent is among them
 */
struct sonde_meter {
	u64 window;
	u64 spent;
	struct sonde_probe_time {
		u64 spent;
		u32 probe;
	} top_probes[SONDE_TOP_PROBES];
};

/* The part of a CPU that all sessions together may take. 100 is no limit. */
extern unsigned int sonde_overload_percent;

/* What the hardware and the kernel add to a hit. */
struct sonde_hook_cost {
	u8 steps; /* an indirect call and some 40 instructions each */
	u8 traps;
	u8 locks; /* these count only with lockdep */
};

struct sonde_calibration {
	u32 clock_ns;
	u32 step_ps;
	u32 trap_ns;
	u32 lock_ns;
	u32 single_step_ns;
};

extern struct sonde_calibration sonde_calibration;

static inline u32 sonde_hook_ns(struct sonde_hook_cost cost)
{
	return cost.steps * sonde_calibration.step_ps / 1000 +
	       cost.traps * sonde_calibration.trap_ns +
	       cost.locks * sonde_calibration.lock_ns;
}

/* calibrate.c. Process context. */
void sonde_calibrate(void);

/* sample.c. These need interrupts off. */

/* Run a handler whose turn it is to be timed. */
void sonde_handle_timed(struct sonde_ctx *ctx, struct sonde_probe *probe);
/*
 * Call this before it, if the hit itself turned interrupts off and informed
 * lockdep.
 */
void sonde_meter_lockdep(struct sonde_ctx *ctx);
/* Take the sample for a hook that fired but ran no handler. */
void sonde_meter_hook(struct sonde_ctx *ctx, struct sonde_probe *probe);
/* Charge what hooks took beyond the model, as one sample suggests. */
void sonde_meter_excess(struct sonde_ctx *ctx, struct sonde_probe *probe,
			u64 ns);

/* meter.c. These need interrupts off too. */

/* Charge @ns to the session, and to @probe unless that is NULL. */
void sonde_meter_charge(struct sonde_ctx *ctx, struct sonde_probe *probe,
			u64 ns, u64 now);
/* Charge @ctx->filtered_ns to the session, but to none of its probes. */
void sonde_meter_filtered(struct sonde_ctx *ctx);
/* Charge all the time from @start on, to @probe unless that is NULL. */
void sonde_meter_since(struct sonde_ctx *ctx, struct sonde_probe *probe,
		       u64 start);

#endif
