/* SPDX-License-Identifier: GPL-2.0 */
/* What the two kinds that are built on kprobes share. Process context. */
#ifndef SONDE_KPROBE_H
#define SONDE_KPROBE_H

#include <linux/kprobes.h>

#include "probe/probe.h"

/* The kernel's own memory for a kprobe: instruction slots, and its twin. */
#define SONDE_KPROBE_BYTES 512

/* Their hook is a pointer for each place, to unregister all in one batch. */
size_t sonde_kprobe_hook_bytes(u32 places);
/* Take in @kprobe's misses, of which @seen have been taken in before. */
void sonde_kprobe_collect(struct sonde_place *place, struct kprobe *kprobe,
			  unsigned long *seen, bool count);

#endif
