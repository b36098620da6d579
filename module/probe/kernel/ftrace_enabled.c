// SPDX-License-Identifier: GPL-2.0
/*
 * A kprobe at a function's start goes through ftrace, so kernel.ftrace_enabled=0
 * would silence it without a word. The kernel refuses that setting while any
 * permanent ftrace_ops is registered, and here is one. It also watches the switch
 * for kprobes; see silence.c.
 */
#include <linux/ftrace.h>
#include <linux/reboot.h>

#include "arch/arch.h"
#include "probe/kernel/disabled_hooks.h"

static DEFINE_MUTEX(pin_lock);
static unsigned int pins;
static struct ftrace_ops pin;

int sonde_register_ftrace(struct ftrace_ops *ops, struct sonde_reason *reason)
{
	int err;

	ops->flags |= FTRACE_OPS_FL_PERMANENT;
	err = register_ftrace_function(ops);
	if (!err)
		return 0;
	return sonde_refuse(
		reason, err, SONDE_NO_TABLE, 0,
		"ftrace refused the probes (error %d); is the sysctl kernel.ftrace_enabled 1?",
		-err);
}

static void unregister_pin(void)
{
	/* A pin that stays needs its canary. */
	if (sonde_release_ftrace(&pin))
		sonde_canary_stop();
}

/* An empty filter would match every function, so it has one in any case. */
static int register_pin(struct sonde_reason *reason)
{
	unsigned long site;
	int err = sonde_canary_start(&site, reason);

	if (err)
		return err;
	site = site ?: sonde_ftrace_site((unsigned long)orderly_reboot);
	pin = (struct ftrace_ops){ .func = sonde_switch_written };
	err = ftrace_set_filter_ip(&pin, site, 0, 0);
	if (err)
		sonde_refuse(reason, err, SONDE_NO_TABLE, 0,
			     "ftrace refused a filter (error %d)", -err);
	else
		err = sonde_register_ftrace(&pin, reason);
	if (err)
		unregister_pin();
	return err;
}

int sonde_pin_ftrace(struct sonde_reason *reason)
{
	int err;

	mutex_lock(&pin_lock);
	err = sonde_check_ftrace(reason);
	if (!err && !pins)
		err = register_pin(reason);
	pins += !err;
	mutex_unlock(&pin_lock);
	return err;
}

void sonde_unpin_ftrace(void)
{
	mutex_lock(&pin_lock);
	if (!--pins)
		unregister_pin();
	mutex_unlock(&pin_lock);
}
