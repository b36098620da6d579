/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that a probe is safe to attach. Process context. */
#ifndef SONDE_PROBE_CHECKS_CHECKS_H
#define SONDE_PROBE_CHECKS_CHECKS_H

#include "probe/probe.h"

/* denylist.c. Why a FUNCTION, KPROBE or RETURN probe is unsafe there, or 0. */
enum sonde_hazard sonde_hazard_at(unsigned long address, u32 kind);

/* unpriv_uprobe.c. For an unprivileged user's probe, once its file is known. */
int sonde_check_unpriv_uprobe(const struct sonde_probe *probe,
			      struct sonde_reason *reason);

/*
 * usdt_note.c. Finds the semaphore of the USDT probe at @offset. Both are offsets
 * in the file, and *@semaphore is 0 if there is none.
 */
int sonde_usdt_semaphore(struct file *file, u64 offset, u64 *semaphore);

#endif
