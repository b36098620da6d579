// SPDX-License-Identifier: GPL-2.0
/* Shuts ftrace down until the next boot, as an error of its own would. */
#include <linux/module.h>

/* Of ftrace_kill(), which is not exported. The guest's CPU has no IBT. */
static unsigned long address;
module_param(address, ulong, 0);

static int __init killer_init(void)
{
	if (!address)
		return -EINVAL;
	((void (*)(void))address)();
	return 0;
}

module_init(killer_init);

MODULE_DESCRIPTION("Shuts ftrace down, for sonde's tests");
MODULE_LICENSE("GPL");
