// SPDX-License-Identifier: GPL-2.0
/* Kprobes of the module's own, for events that have no tracepoint. */
#include <linux/delay.h>

#include "probe/kernel/disabled_hooks.h"
#include "probe/kernel/kprobe_util.h"

size_t sonde_kprobe_hook_bytes(u32 places)
{
	return places * sizeof(void *);
}

/*
 * Leaving an ftrace site takes memory. Unregistering would give up without it,
 * and leave the kernel with a kprobe that is about to be freed. So it would once
 * ftrace is dead. Then the site stays, and is harmless: its handler is the
 * kernel's, and looks the kprobe up. A disabled one is unregistered all the same.
 */
void sonde_kprobe_disarm(struct kprobe *kprobe)
{
	for (;;) {
		int err = -ENODEV;

		if (!kprobe_ftrace(kprobe) || !sonde_ftrace_is_dead())
			err = disable_kprobe(kprobe);
		if (err == -ENODEV)
			kprobe->flags |= KPROBE_FLAG_DISABLED;
		if (err != -ENOMEM)
			break;
		msleep(20);
	}
	cond_resched();
}

void sonde_kprobe_collect(struct sonde_place *place, struct kprobe *kprobe,
			  unsigned long *seen, bool count)
{
	unsigned long missed = data_race(kprobe->nmissed);

	/* Two CPUs that miss at once can make the kernel's count go back. */
	if (missed <= *seen)
		return;
	if (count) {
		sonde_skip_place(place->probe, SONDE_SKIP_KPROBE,
				 missed - *seen);
		sonde_skip_place(place->probe->entry, SONDE_SKIP_KPROBE,
				 missed - *seen);
	}
	*seen = missed;
}

int sonde_watch_start(struct sonde_watch *watch,
		      const struct sonde_watch_point *points, void *data,
		      struct sonde_reason *reason)
{
	for (; points->function && watch->count < SONDE_WATCH_POINTS;
	     points++) {
		struct sonde_watch_hook *hook = &watch->hooks[watch->count];
		int err;

		hook->data = data;
		hook->kprobe.symbol_name = points->function;
		hook->kprobe.pre_handler = points->handler;
		err = register_kprobe(&hook->kprobe);
		if (err)
			return sonde_refuse(
				reason, err, SONDE_NO_TABLE, 0,
				"following processes takes a kprobe on %s(), which failed (error %d)",
				points->function, -err);
		watch->armed[watch->count++] = &hook->kprobe;
	}
	return 0;
}

void sonde_watch_stop(struct sonde_watch *watch)
{
	int i;

	for (i = 0; i < watch->count; i++)
		sonde_kprobe_disarm(watch->armed[i]);
	unregister_kprobes(watch->armed, watch->count);
}
