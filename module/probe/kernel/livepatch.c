// SPDX-License-Identifier: GPL-2.0
/*
 * Finds out whether a live patch has replaced a function.
 *
 * A live patch redirects calls at the ftrace site, so the rest of the function
 * never runs. The kernel's list of patches is private, but sysfs has a folder
 * livepatch/PATCH/OBJECT/FUNCTION,N for as long as a patch may be in effect.
 */
#include <linux/kallsyms.h>
#include <linux/kernfs.h>
#include <linux/kobject.h>
#include <linux/module.h>

#include "arch/arch.h"
#include "probe/kernel/disabled_hooks.h"

/* N tells the functions of one name apart. */
#define MAX_NAMESAKES 32

struct function {
	char name[KSYM_SYMBOL_LEN];
	const char *object;
	unsigned long offset;
};

/* From "name+0x1/0x20 [module]", whose last part may be missing. */
static bool find_function(struct function *function, unsigned long address)
{
	char *offset, *module;

	sprint_symbol(function->name, address);
	offset = strchr(function->name, '+');
	if (!offset)
		return false;
	*offset++ = '\0';
	function->offset = simple_strtoul(offset, NULL, 16);
	module = strchr(offset, '[');
	if (module)
		module[strcspn(module, "]")] = '\0';
	function->object = module ? module + 1 : "vmlinux";
	return true;
}

/* Replace @name by the next patch's, in the order of names, which cannot shift. */
static bool next_patch(char name[MODULE_NAME_LEN])
{
	struct kset *modules = THIS_MODULE->mkobj.kobj.kset;
	struct module_kobject *entry;
	const char *next = NULL;

	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry) {
		struct module *module = entry->mod;

		if (module && is_livepatch_module(module) &&
		    strcmp(module->name, name) > 0 &&
		    (!next || strcmp(module->name, next) < 0))
			next = module->name;
	}
	if (next)
		strscpy(name, next, MODULE_NAME_LEN);
	spin_unlock(&modules->list_lock);
	return next;
}

/* Drops @folder, which may be NULL. */
static struct kernfs_node *descend(struct kernfs_node *folder, const char *name)
{
	struct kernfs_node *child = folder ? kernfs_find_and_get(folder, name) :
					     NULL;

	kernfs_put(folder);
	return child;
}

static bool replaces(const char *patch, const struct function *function)
{
	struct kernfs_node *folder, *found = NULL;
	char name[KSYM_NAME_LEN + sizeof(",99")];
	int i;

	folder = kernfs_find_and_get(kernel_kobj->sd, "livepatch");
	folder = descend(descend(folder, patch), function->object);
	for (i = 1; folder && !found && i <= MAX_NAMESAKES; i++) {
		scnprintf(name, sizeof(name), "%s,%d", function->name, i);
		found = kernfs_find_and_get(folder, name);
	}
	kernfs_put(found);
	kernfs_put(folder);
	return found;
}

bool sonde_is_patched_out(unsigned long address)
{
	char patch[MODULE_NAME_LEN] = "";
	struct function function;
	char *cold;

	if (!next_patch(patch) || !find_function(&function, address))
		return false;
	/*
	 * A cold part is replaced with its function. An unpatched function of
	 * the same name has no hook on its site.
	 */
	cold = strstr(function.name, ".cold");
	if (cold)
		*cold = '\0';
	else if (!sonde_ftrace_hooks(address - function.offset))
		return false;
	do {
		if (replaces(patch, &function))
			return true;
	} while (next_patch(patch));
	return false;
}
