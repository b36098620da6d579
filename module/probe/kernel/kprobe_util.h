/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for all code that uses kprobes. Process context. */
#ifndef SONDE_PROBE_KERNEL_KPROBE_UTIL_H
#define SONDE_PROBE_KERNEL_KPROBE_UTIL_H

#include <linux/kprobes.h>

#include "probe/probe.h"

/*
 * The kernel's own memory for a kprobe: instruction slots, and its optimized
 * form.
 */
#define SONDE_KPROBE_BYTES 512

/*
 * A group's shared data is a pointer for each hook, to unregister all in one
 * batch.
 */
size_t sonde_kprobe_shared_bytes(u32 hooks);
/* Must come before a kprobe is unregistered. */
void sonde_kprobe_disarm(struct kprobe *kprobe);
/* Counts @kprobe's misses since @seen as skipped hits, and updates @seen. */
void sonde_kprobe_collect(struct sonde_hook *hook, struct kprobe *kprobe,
			  unsigned long *seen, bool count);

#define SONDE_KPROBE_SET_SIZE 3

/*
 * A kprobe for the module's own use, on an event with no tracepoint. The
 * function must be called from another file, so that it is never inlined.
 */
struct sonde_kprobe_spec {
	const char *function;
	kprobe_pre_handler_t handler;
};

struct sonde_kprobe_set {
	struct sonde_kprobe_entry {
		struct kprobe kprobe;
		void *data;
	} entries[SONDE_KPROBE_SET_SIZE];
	struct kprobe *armed[SONDE_KPROBE_SET_SIZE];
	int count;
};

#define SONDE_KPROBE_SET_BYTES             \
	(sizeof(struct sonde_kprobe_set) + \
	 SONDE_KPROBE_SET_SIZE * SONDE_KPROBE_BYTES)

/*
 * @points ends with an empty entry. Unregister must follow, even after a
 * failure.
 */
int sonde_kprobe_set_register(struct sonde_kprobe_set *set,
			      const struct sonde_kprobe_spec *points,
			      void *data, struct sonde_reason *reason);
void sonde_kprobe_set_unregister(struct sonde_kprobe_set *set);

static inline void *sonde_kprobe_data(struct kprobe *kprobe)
{
	return container_of(kprobe, struct sonde_kprobe_entry, kprobe)->data;
}

#endif
