// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps ftrace enabled while a session uses kprobes.
 *
 * A kprobe at a function's start goes through ftrace, so
 * kernel.ftrace_enabled=0 would disable it without notice. The kernel rejects
 * that setting while any permanent ftrace_ops is registered, so this file
 * registers one. That one also hooks writes to the kprobes switch; see
 * disabled_hooks.c.
 */
#include <linux/ftrace.h>
#include <linux/reboot.h>

#include "arch/arch.h"
#include "probe/kernel/disabled_hooks.h"

static DEFINE_MUTEX(holders_lock);
static unsigned int holders;
static struct ftrace_ops permanent_ops;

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

static void unregister_ops(void)
{
	/* If ftrace keeps the ops, their callback still reads the canary. */
	if (sonde_release_ftrace(&permanent_ops))
		sonde_canary_stop();
}

/* An empty filter would match every function, so it has one in any case. */
static int register_ops(struct sonde_reason *reason)
{
	unsigned long site;
	int err = sonde_canary_start(&site, reason);

	if (err)
		return err;
	site = site ?: sonde_ftrace_site((unsigned long)orderly_reboot);
	permanent_ops =
		(struct ftrace_ops){ .func = sonde_kprobes_switch_written };
	err = ftrace_set_filter_ip(&permanent_ops, site, 0, 0);
	if (err)
		sonde_refuse(reason, err, SONDE_NO_TABLE, 0,
			     "ftrace refused a filter (error %d)", -err);
	else
		err = sonde_register_ftrace(&permanent_ops, reason);
	if (err)
		unregister_ops();
	return err;
}

int sonde_hold_ftrace_enabled(struct sonde_reason *reason)
{
	int err;

	mutex_lock(&holders_lock);
	err = sonde_check_ftrace(reason);
	if (!err && !holders)
		err = register_ops(reason);
	holders += !err;
	mutex_unlock(&holders_lock);
	return err;
}

void sonde_drop_ftrace_enabled(void)
{
	mutex_lock(&holders_lock);
	if (!--holders)
		unregister_ops();
	mutex_unlock(&holders_lock);
}
