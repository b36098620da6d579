// SPDX-License-Identifier: GPL-2.0
/*
 * What the users of kprobes share, and sets of kprobes for the module's own
 * use.
 */
#include <linux/delay.h>

#include "probe/kernel/disabled_hooks.h"
#include "probe/kernel/kprobe_util.h"

size_t sonde_kprobe_shared_bytes(u32 hooks)
{
	return hooks * sizeof(void *);
}

/*
 * Removing a kprobe from an ftrace site allocates memory. If that fails, or
 * ftrace has shut down, unregister_kprobe() gives up and keeps a pointer to a
 * kprobe that we are about to free. So disable it first, with retries. With
 * ftrace shut down, just mark it as disabled: the site stays hooked, which is
 * harmless, since the kernel's handler looks the kprobe up.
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

void sonde_kprobe_collect(struct sonde_hook *hook, struct kprobe *kprobe,
			  unsigned long *seen, bool count)
{
	unsigned long missed = data_race(kprobe->nmissed);

	/* Two CPUs that miss at once can make the kernel's count go back. */
	if (missed <= *seen)
		return;
	if (count) {
		sonde_skip_chain(hook->probe, SONDE_SKIP_KPROBE,
				 missed - *seen);
		sonde_skip_chain(hook->probe->entry, SONDE_SKIP_KPROBE,
				 missed - *seen);
	}
	*seen = missed;
}

int sonde_kprobe_set_register(struct sonde_kprobe_set *set,
			      const struct sonde_kprobe_spec *points,
			      void *data, struct sonde_reason *reason)
{
	for (; points->function && set->count < SONDE_KPROBE_SET_SIZE;
	     points++) {
		struct sonde_kprobe_entry *entry = &set->entries[set->count];
		int err;

		entry->data = data;
		entry->kprobe.symbol_name = points->function;
		entry->kprobe.pre_handler = points->handler;
		err = register_kprobe(&entry->kprobe);
		if (err)
			return sonde_refuse(
				reason, err, SONDE_NO_TABLE, 0,
				"following processes takes a kprobe on %s(), which failed (error %d)",
				points->function, -err);
		set->armed[set->count++] = &entry->kprobe;
	}
	return 0;
}

void sonde_kprobe_set_unregister(struct sonde_kprobe_set *set)
{
	int i;

	for (i = 0; i < set->count; i++)
		sonde_kprobe_disarm(set->armed[i]);
	unregister_kprobes(set->armed, set->count);
}
