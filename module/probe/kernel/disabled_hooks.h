/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel can stop calling a hook without notice; enum sonde_silence has the
 * causes. Such hits cannot be counted. So a probe whose hook is disabled at the
 * start is rejected, and one whose hook is disabled later is marked as
 * silenced. Process context.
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
 * For ftrace_enabled.c. While the canary is registered, the ftrace site at
 * *@writer, unless that is 0, must call sonde_kprobes_switch_written().
 */
int sonde_canary_start(unsigned long *writer, struct sonde_reason *reason);
void sonde_canary_stop(void);
void sonde_kprobes_switch_written(unsigned long site, unsigned long caller,
				  struct ftrace_ops *ops,
				  struct ftrace_regs *fregs);

/* Fails if kprobes are switched off. @set must hold ftrace enabled. */
int sonde_check_kprobes(struct sonde_probes *set);
/* Mark what has been silenced, by anything but a live patch. */
void sonde_check_disabled_hooks(struct sonde_probes *set);

/*
 * ftrace_enabled.c. Ftrace cannot be switched off while such @ops are
 * registered, or while anyone holds it enabled.
 */
int sonde_register_ftrace(struct ftrace_ops *ops, struct sonde_reason *reason);
int sonde_hold_ftrace_enabled(struct sonde_reason *reason);
void sonde_drop_ftrace_enabled(void);

/* livepatch.c. Whether a live patch leads calls past the code at @address. */
bool sonde_is_patched_out(unsigned long address);
#endif
