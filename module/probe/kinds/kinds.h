/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of probe, with a file each in this folder. Process context. */
#ifndef SONDE_PROBE_KINDS_KINDS_H
#define SONDE_PROBE_KINDS_KINDS_H

#include "probe/probe.h"

struct tracepoint;

extern const struct sonde_probe_kind_ops sonde_timer_ops, sonde_profile_ops,
	sonde_function_ops, sonde_kprobe_ops, sonde_return_ops,
	sonde_tracepoint_ops, sonde_syscall_ops, sonde_syscall_return_ops,
	sonde_user_ops, sonde_user_return_ops, sonde_process_begin_ops,
	sonde_process_end_ops, sonde_perf_ops;

/* tracepoint.c */
int sonde_tracepoints_init(void);
void sonde_tracepoints_exit(void);
/* One of the kernel's own, not a module's; or NULL. */
struct tracepoint *sonde_kernel_tracepoint(const char *name);
/*
 * Records the tracepoint's iterator in a hook's probes, to leave it out of
 * their stacks.
 */
void sonde_note_iterator(struct sonde_probe *probe,
			 const struct tracepoint *point);

/* kprobe.c. Mark the kprobes that a new live patch has silenced. */
void sonde_note_live_patch(struct sonde_probes *set);

#endif
