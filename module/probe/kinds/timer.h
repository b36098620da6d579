/* SPDX-License-Identifier: GPL-2.0 */
/* What timers and the sampler share. */
#ifndef SONDE_PROBE_KINDS_TIMER_H
#define SONDE_PROBE_KINDS_TIMER_H

#include <linux/hrtimer.h>

#include "program/program.h"

/* Runs a probe's handlers at its period, in a hard interrupt. */
struct sonde_timer {
	struct hrtimer timer;
	struct sonde_probe *probe;
};

/* Any context but an NMI. hrtimer_cancel() stops it. */
void sonde_timer_start(struct sonde_timer *clock, struct sonde_probe *probe,
		       enum hrtimer_mode mode);
const char *sonde_timer_problem(const struct sonde_program *program,
				const struct sonde_probe_desc *desc);

#endif
