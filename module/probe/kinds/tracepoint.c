// SPDX-License-Identifier: GPL-2.0
/* Tracepoints, the kernel's and its modules'. */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "probe/hit.h"
#include "probe/kinds/kinds.h"

struct tracepoint_hook {
	struct sonde_hook hook;
	struct sonde_probes *set;
	struct tracepoint *point;
	struct module *module;
	struct list_head link; /* in @hooks, if it is a module's */
};

struct known_module {
	struct list_head link;
	struct module *module;
};

/* Held across registering, so that a tracepoint's module cannot go meanwhile. */
static DEFINE_MUTEX(modules_lock);
static LIST_HEAD(modules);
static LIST_HEAD(hooks);

static __always_inline void fire(struct sonde_probe *probe, const u64 *args,
				 u32 count)
{
	struct sonde_hit hit;
	u32 i;

	if (!sonde_enter(&hit, probe, NULL))
		return;
	for (i = 0; i < count; i++)
		hit.ctx->args[i] = args[i];
	if (hit.probe->iterator)
		sonde_save_frame(&hit.ctx->saved_frame);
	sonde_fire(&hit);
}

/*
 * A tracepoint's arguments each take one register or stack word, so a function
 * that takes more of them than there are reads harmless leftovers.
 */
static void fire_0(void *probe)
{
	fire(probe, NULL, 0);
}

static void fire_5(void *probe, u64 a, u64 b, u64 c, u64 d, u64 e)
{
	const u64 args[] = { a, b, c, d, e };

	fire(probe, args, ARRAY_SIZE(args));
}

static void fire_12(void *probe, u64 a, u64 b, u64 c, u64 d, u64 e, u64 f,
		    u64 g, u64 h, u64 i, u64 j, u64 k, u64 l)
{
	const u64 args[SONDE_MAX_ARGS] = { a, b, c, d, e, f, g, h, i, j, k, l };

	fire(probe, args, ARRAY_SIZE(args));
}

static void *callback(const struct sonde_probe *probe)
{
	if (!probe->args)
		return fire_0;
	return probe->args <= 5 ? (void *)fire_5 : (void *)fire_12;
}

struct search {
	const char *name;
	struct tracepoint *found;
};

static void match(struct tracepoint *point, void *data)
{
	struct search *search = data;

	if (!strcmp(point->name, search->name))
		search->found = point;
}

struct tracepoint *sonde_kernel_tracepoint(const char *name)
{
	struct search search = { name };

	for_each_kernel_tracepoint(match, &search);
	return search.found;
}

static void find_in_modules(struct tracepoint_hook *at, const char *name)
{
	struct search search = { name };
	struct known_module *known;
	u32 i;

	lockdep_assert_held(&modules_lock);
	list_for_each_entry(known, &modules, link) {
		struct module *module = known->module;

		for (i = 0; i < module->num_tracepoints; i++)
			match(tracepoint_ptr_deref(
				      &module->tracepoints_ptrs[i]),
			      &search);
		if (search.found) {
			at->point = search.found;
			at->module = module;
			return;
		}
	}
}

/* With two or more callbacks, a tracepoint calls them through its iterator. */
void sonde_note_iterator(struct sonde_probe *probe,
			 const struct tracepoint *point)
{
	char symbol[KSYM_SYMBOL_LEN];
	const char *size;

	if (!(probe->run->uses & SONDE_USES_KERNEL_STACK))
		return;
	sprint_symbol(symbol, (unsigned long)point->iterator);
	size = strchr(symbol, '/');
	for (; probe; probe = probe->next) {
		probe->iterator = (unsigned long)point->iterator;
		probe->iterator_bytes =
			size ? simple_strtoul(size + 1, NULL, 16) : 0;
	}
}

static const char *problem(const struct sonde_program *program,
			   const struct sonde_probe_desc *desc)
{
	if (desc->value >= sonde_entries(program, TEXTS) || desc->extra)
		return "it takes only the index of a name";
	return NULL;
}

static int arm(struct sonde_group *group, void *data)
{
	struct tracepoint_hook *at = data;
	struct sonde_probe *probe = at->hook.probe;
	const char *name = (const char *)group->set->texts[probe->desc.value];
	int err = -ENOENT;

	at->set = group->set;
	INIT_LIST_HEAD(&at->link);
	mutex_lock(&modules_lock);
	at->point = sonde_kernel_tracepoint(name);
	if (!at->point)
		find_in_modules(at, name);
	if (at->point) {
		sonde_note_iterator(probe, at->point);
		err = tracepoint_probe_register(at->point, callback(probe),
						probe);
	}
	if (err)
		at->point = NULL;
	else if (at->module)
		list_add(&at->link, &hooks);
	mutex_unlock(&modules_lock);
	return err;
}

static void disarm(struct tracepoint_hook *at)
{
	struct sonde_probe *probe = at->hook.probe;

	lockdep_assert_held(&modules_lock);
	tracepoint_probe_unregister(at->point, callback(probe), probe);
	list_del_init(&at->link);
	at->point = NULL;
}

static int attach(struct sonde_group *group)
{
	return sonde_attach_each(group, arm);
}

static void detach(struct sonde_group *group)
{
	struct tracepoint_hook *at;

	mutex_lock(&modules_lock);
	sonde_for_each_hook(at, group) if (at->point) disarm(at);
	mutex_unlock(&modules_lock);
	tracepoint_synchronize_unregister();
}

const struct sonde_probe_kind_ops sonde_tracepoint_ops = {
	.hook_bytes = sizeof(struct tracepoint_hook),
	.frame = SONDE_REGS_SAVED,
	.max_args = SONDE_MAX_ARGS,
	.hook_cost = { .steps = 3 },
	.problem = problem,
	.attach = attach,
	.detach = detach,
};

static void module_loaded(struct module *module)
{
	struct known_module *known = kmalloc(sizeof(*known), GFP_KERNEL);

	/* Without memory, its tracepoints are just not found. */
	if (known) {
		known->module = module;
		list_add(&known->link, &modules);
	}
}

static void module_unloaded(struct module *module)
{
	struct tracepoint_hook *at, *next_hook;
	struct known_module *known, *next;

	list_for_each_entry_safe(at, next_hook, &hooks, link) {
		if (at->module != module)
			continue;
		disarm(at);
		sonde_mark_gone(at->set, &at->hook);
	}
	list_for_each_entry_safe(known, next, &modules, link) {
		if (known->module != module)
			continue;
		list_del(&known->link);
		kfree(known);
	}
}

/*
 * Also called for every loaded module when the notifier is registered or
 * removed.
 */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *data)
{
	struct tp_module *changed = data;

	mutex_lock(&modules_lock);
	if (state == MODULE_STATE_COMING)
		module_loaded(changed->mod);
	else if (state == MODULE_STATE_GOING)
		module_unloaded(changed->mod);
	mutex_unlock(&modules_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int __init sonde_tracepoints_init(void)
{
	return register_tracepoint_module_notifier(&module_notifier);
}

void sonde_tracepoints_exit(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
}
