// SPDX-License-Identifier: GPL-2.0
/* Kprobes of the module's own, for events that have no tracepoint. */
#include "probe/kprobe.h"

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
