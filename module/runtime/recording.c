// SPDX-License-Identifier: GPL-2.0
/*
 * Writes to an ftrace instance, and freezes it.
 *
 * The kernel exports no function that stops an instance, but it does export the
 * one that runs an event's triggers in one instance. So the tool puts
 * "traceoff" on an event that fires only during boot, and a freeze runs that
 * trigger without the event. This affects no other instance, and no pid filter
 * applies to it.
 *
 * The module could define its own events instead. But unloading a module
 * empties every buffer in which one of its events was ever enabled, even a
 * frozen recording.
 *
 * Text becomes the event that trace_marker writes, which no filter drops and
 * every reader prints. Its ring buffer is lockless, and made for NMIs.
 */
#include <linux/err.h>
#include <linux/slab.h>

#include "compat/ftrace.h"
#include "runtime/recording.h"
#include "uapi/sonde.h"

struct sonde_recording {
	struct trace_event_file *event; /* holds the instance */
	bool top;
};

struct sonde_recording *sonde_recording_open(const char *name)
{
	struct sonde_recording *recording;
	struct trace_event_file *event;

	recording = kmalloc(sizeof(*recording), GFP_KERNEL_ACCOUNT);
	if (!recording)
		return ERR_PTR(-ENOMEM);
	recording->top = !strcmp(name, SONDE_TOP_LEVEL);
	event = sonde_ftrace_get(recording->top ? NULL : name,
				 SONDE_FREEZE_SYSTEM, SONDE_FREEZE_EVENT);
	if (IS_ERR(event)) {
		kfree(recording);
		return ERR_CAST(event);
	}
	recording->event = event;
	return recording;
}

void sonde_recording_close(struct sonde_recording *recording)
{
	if (recording)
		sonde_ftrace_put(recording->event);
	kfree(recording);
}

/* Readers show this function's name before the text. */
static noinline bool sonde_script(struct trace_event_file *event,
				  const char *text, u32 len)
{
	return sonde_ftrace_puts(event, (unsigned long)sonde_script, text, len);
}

bool sonde_recording_write(struct sonde_recording *recording, const char *text,
			   u32 len)
{
	return sonde_script(recording->event, text, len);
}

bool sonde_recording_freeze(struct sonde_recording *recording)
{
	if (!recording->top)
		return sonde_ftrace_trigger(recording->event);
	tracing_off();
	return true;
}
