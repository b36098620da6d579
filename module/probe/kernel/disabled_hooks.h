/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel can stop calling a hook without telling its owner: see enum
 * sonde_silence. Such hits cannot be counted, so a probe that is silent from the
 * start is refused, and one that falls silent later is marked. Process context.
 */
#ifndef SONDE_PROBE_KERNEL_DISABLED_HOOKS_H
#define SONDE_PROBE_KERNEL_DISABLED_HOOKS_H

#include "probe/probe.h"

struct ftrace_ops;
struct ftrace_regs;

/* After an error of its own, ftrace changes no code until the next boot. */
bool sonde_ftrace_is_dead(void);
int sonde_check_ftrace(struct sonde_reason *reason);
/*
 * Unregister @ops, if they are registered, and free their filter. If ftrace does
 * not let go, this pins the module and gives false: @ops must then stay for good.
 */
bool sonde_release_ftrace(struct ftrace_ops *ops);

/*
 * For the pin. While the canary is there, sonde_kprobes_switch_written() must be called
 * from ftrace's site in the function at *@writer, unless that is 0.
 */
int sonde_canary_start(unsigned long *writer, struct sonde_reason *reason);
void sonde_canary_stop(void);
void sonde_kprobes_switch_written(unsigned long site, unsigned long caller,
				  struct ftrace_ops *ops,
				  struct ftrace_regs *fregs);

/* Once @set holds the pin. */
int sonde_check_kprobes(struct sonde_probes *set);
/* Mark what has been silenced, by anything but a live patch. */
void sonde_check_disabled_hooks(struct sonde_probes *set);

/* ftrace_enabled.c. Ftrace cannot be switched off while it has such @ops, or a pin. */
int sonde_register_ftrace(struct ftrace_ops *ops, struct sonde_reason *reason);
int sonde_hold_ftrace_enabled(struct sonde_reason *reason);
void sonde_drop_ftrace_enabled(void);

/* livepatch.c. Whether a live patch leads calls past the code at @address. */
bool sonde_is_patched_out(unsigned long address);
#endif
