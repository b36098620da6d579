// SPDX-License-Identifier: GPL-2.0
/*
 * A read of /proc/halt halts the CPU until its next interrupt. To the scheduler
 * the reader runs all the while, but the emulator sleeps.
 */
#include <linux/irqflags.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/rcupdate.h>

static ssize_t halt_read(struct file *file, char __user *to, size_t size,
			 loff_t *position)
{
	/* As a tick would note, if it found the reader spinning in user mode. */
	rcu_tasks_classic_qs(current, false);
	local_irq_disable();
	safe_halt();
	return 0;
}

static const struct proc_ops halt_ops = { .proc_read = halt_read };

static int __init halt_init(void)
{
	return proc_create("halt", 0400, NULL, &halt_ops) ? 0 : -ENOMEM;
}
module_init(halt_init);

MODULE_DESCRIPTION("Lets a test hold a CPU without spinning");
MODULE_LICENSE("GPL");
