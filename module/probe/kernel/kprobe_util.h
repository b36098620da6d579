/* SPDX-License-Identifier: GPL-2.0 */
/* What all that is built on kprobes shares. Process context. */
#ifndef SONDE_KPROBE_H
#define SONDE_KPROBE_H

#include <linux/kprobes.h>

#include "probe/probe.h"

/* The kernel's own memory for a kprobe: instruction slots, and its twin. */
#define SONDE_KPROBE_BYTES 512

/* Their hook is a pointer for each place, to unregister all in one batch. */
size_t sonde_kprobe_hook_bytes(u32 places);
/* Must come before a kprobe is unregistered. */
void sonde_kprobe_disarm(struct kprobe *kprobe);
/* Take in @kprobe's misses, of which @seen have been taken in before. */
void sonde_kprobe_collect(struct sonde_place *place, struct kprobe *kprobe,
			  unsigned long *seen, bool count);

#define SONDE_WATCH_POINTS 3

/* The function must be called from another file, so that it is never inlined. */
struct sonde_watch_point {
	const char *function;
	kprobe_pre_handler_t handler;
};

struct sonde_watch {
	struct sonde_watch_hook {
		struct kprobe kprobe;
		void *data;
	} hooks[SONDE_WATCH_POINTS];
	struct kprobe *armed[SONDE_WATCH_POINTS];
	int count;
};

#define SONDE_WATCH_BYTES \
	(sizeof(struct sonde_watch) + SONDE_WATCH_POINTS * SONDE_KPROBE_BYTES)

/* @points ends with an empty one. Stop must follow, even after a failure. */
int sonde_watch_start(struct sonde_watch *watch,
		      const struct sonde_watch_point *points, void *data,
		      struct sonde_reason *reason);
void sonde_watch_stop(struct sonde_watch *watch);

static inline void *sonde_watch_data(struct kprobe *kprobe)
{
	return container_of(kprobe, struct sonde_watch_hook, kprobe)->data;
}

#endif
