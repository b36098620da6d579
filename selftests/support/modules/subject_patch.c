// SPDX-License-Identifier: GPL-2.0
/* A live patch that replaces subject_work() of the module subject. */
#include <linux/livepatch.h>
#include <linux/module.h>

static long patched_work(long context)
{
	return context;
}

static struct klp_func functions[] = {
	{ .old_name = "subject_work", .new_func = patched_work },
	{},
};

static struct klp_object objects[] = {
	{ .name = "subject", .funcs = functions },
	{},
};

static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objects };

static int __init patch_init(void)
{
	return klp_enable_patch(&patch);
}

static void __exit patch_exit(void)
{
}

module_init(patch_init);
module_exit(patch_exit);

MODULE_DESCRIPTION("A live patch for sonde's tests");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
