// SPDX-License-Identifier: GPL-2.0
/*
 * Probes on kernel function entries. A session has one ftrace_ops for all of
 * them, except those that a return probe's hook runs.
 */
#include <linux/ftrace.h>
#include <linux/hash.h>

#include "arch/arch.h"
#include "probe/hit.h"
#include "probe/kinds/kinds.h"
#include "probe/kernel/disabled_hooks.h"
#include "runtime/memory.h"

/* Ftrace's own entry for each address in a filter, with a copy of it. */
#define FILTER_BYTES 128
#define HASH_SHIFT 24
#define FORGOTTEN 1ul
#define TRIAL_SITES 64u

struct slot {
	unsigned long site;
	struct sonde_probe *probe;
};

/* An open hash table from ftrace's sites to their probes, at most half full. */
struct site_table {
	struct ftrace_ops ops;
	bool filtered;
	unsigned long offsets; /* masks a slot's byte offset */
	struct slot slots[];
};

struct function_hook {
	struct sonde_hook hook;
	unsigned long site;
};

static __always_inline struct slot *
slot_for(struct site_table *table, unsigned long site, unsigned long tries)
{
	unsigned long at = site * GOLDEN_RATIO_32 >> HASH_SHIFT;

	return (void *)table->slots +
	       ((at + tries * sizeof(struct slot)) & table->offsets);
}

/* The site's slot, or else the empty one where it would go. */
static __always_inline struct slot *find(struct site_table *table,
					 unsigned long site)
{
	unsigned long tries = 0, here;
	struct slot *slot;

	do {
		slot = slot_for(table, site, tries++);
		here = READ_ONCE(slot->site);
	} while (here && here != site);
	return slot;
}

static noinline void entered_collision(struct site_table *table,
				       unsigned long site, struct pt_regs *regs)
{
	struct sonde_probe *probe = find(table, site)->probe;

	if (probe)
		sonde_fire_entry(probe, regs);
}

static void entered(unsigned long site, unsigned long caller,
		    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct site_table *table = container_of(ops, struct site_table, ops);
	struct slot *slot = slot_for(table, site, 0);

	if (likely(data_race(slot->site) == site))
		sonde_fire_entry(slot->probe, sonde_ftrace_regs(fregs));
	else
		entered_collision(table, site, sonde_ftrace_regs(fregs));
}

static u32 table_bits(u32 hooks)
{
	return order_base_2(hooks) + 1;
}

static size_t shared_bytes(u32 hooks)
{
	return sizeof(struct site_table) +
	       (sizeof(struct slot) << table_bits(hooks));
}

static void cost(const struct sonde_probe_desc *desc, struct sonde_cost *cost)
{
	cost->shared += FILTER_BYTES;
}

/*
 * Adds hooks to ftrace's filter. One bad address fails a whole batch, and each
 * call copies the filter, so a batch that fails is bisected.
 */
static int filter(struct sonde_group *group, struct function_hook **hooks,
		  unsigned long *sites, u32 count)
{
	struct site_table *table = group->shared;
	u32 batch = count, i;
	int err = 0;

	while (!err && count) {
		int rejected;

		if (sonde_interrupted(group))
			return -EINTR;
		batch = min(batch, count);
		rejected =
			ftrace_set_filter_ips(&table->ops, sites, batch, 0, 0);
		if (rejected == -EINVAL && batch > 1) {
			batch /= 2;
			continue;
		}
		table->filtered |= !rejected;
		for (i = 0; !err && i < batch; i++)
			err = sonde_record_attach(group, &hooks[i]->hook,
						  rejected);
		hooks += batch;
		sites += batch;
		count -= batch;
		batch = rejected ? count : batch;
	}
	return err;
}

/*
 * Each bad address costs several copies of the filter. So a large set is first
 * tried in small filters, and only the hooks that pass are kept.
 */
static int drop_bad_sites(struct sonde_group *group,
			  struct function_hook **hooks, unsigned long *sites,
			  u32 *count)
{
	struct site_table *table = group->shared;
	u32 kept = 0, at;
	int err = 0;

	if (*count <= TRIAL_SITES)
		return 0;
	for (at = 0; !err && at < *count; at += TRIAL_SITES) {
		err = filter(group, hooks + at, sites + at,
			     min(*count - at, TRIAL_SITES));
		ftrace_free_filter(&table->ops);
		memset(&table->ops, 0, sizeof(table->ops));
		table->filtered = false;
		cond_resched();
	}
	for (at = 0; at < *count; at++) {
		if (!hooks[at]->hook.attached)
			continue;
		hooks[kept] = hooks[at];
		sites[kept++] = sites[at];
	}
	*count = kept;
	return err;
}

static int fill_table(struct sonde_group *group, struct function_hook **hooks,
		      unsigned long *sites, u32 *count)
{
	struct site_table *table = group->shared;
	struct function_hook *function;

	table->offsets =
		(BIT(table_bits(group->count)) - 1) * sizeof(struct slot);
	sonde_for_each_hook(function, group)
	{
		struct sonde_probe *probe = function->hook.probe;
		unsigned long site = sonde_ftrace_site(probe->address);
		struct slot *slot = find(table, site);

		if (probe->uses_return_hook) {
			sonde_record_attach(group, &function->hook, 0);
			continue;
		}
		if (!site || slot->site) {
			int err = sonde_record_attach(group, &function->hook,
						      site ? -EEXIST : -ENOENT);

			if (err)
				return err;
			continue;
		}
		*slot = (struct slot){ site, probe };
		function->site = site;
		hooks[*count] = function;
		sites[(*count)++] = site;
		cond_resched();
	}
	return 0;
}

static int attach(struct sonde_group *group)
{
	struct site_table *table = group->shared;
	unsigned long *sites = sonde_alloc(2 * group->count * sizeof(*sites));
	struct function_hook **hooks;
	u32 count = 0;
	int err;

	if (!sites)
		return -ENOMEM;
	hooks = (void *)(sites + group->count);
	err = sonde_check_ftrace(group->set->reason)		  ?:
		      fill_table(group, hooks, sites, &count)	  ?:
		      drop_bad_sites(group, hooks, sites, &count) ?:
		      filter(group, hooks, sites, count);
	sonde_free(sites);
	/* An empty filter would match every function. */
	if (err || !table->filtered)
		return err;
	table->ops.func = entered;
	if (group->set->run->uses & SONDE_USES_REGISTERS)
		table->ops.flags |= FTRACE_OPS_FL_SAVE_REGS;
	return sonde_register_ftrace(&table->ops, group->set->reason);
}

/* The address stays in the filter, and another module may be loaded there. */
static void forget(struct sonde_group *group, struct sonde_hook *hook)
{
	struct function_hook *function = (struct function_hook *)hook;
	struct slot *slot = find(group->shared, function->site);

	if (slot->site)
		WRITE_ONCE(slot->site, FORGOTTEN);
}

/*
 * If ftrace fails to remove the hook, it still calls it. So the table is kept,
 * with every entry cleared, and the rest of the session can be freed.
 */
static void detach(struct sonde_group *group)
{
	struct site_table *table = group->shared;
	struct sonde_hook *hook;

	if (sonde_release_ftrace(&table->ops))
		return;
	group->leaked = true;
	sonde_for_each_hook(hook, group) forget(group, hook);
	/*
	 * Wait as ftrace would, since a hook can run where RCU is not watching,
	 * or be preempted.
	 */
	synchronize_rcu_tasks_rude();
	synchronize_rcu_tasks();
}

const struct sonde_probe_kind_ops sonde_function_ops = {
	.hook_bytes = sizeof(struct function_hook),
	.frame = SONDE_REGS_ENTRY,
	.max_args = SONDE_MAX_ARGS,
	.hook_cost = { .steps = 3 },
	.problem = sonde_only_address_problem,
	.cost = cost,
	.shared_bytes = shared_bytes,
	.attach = attach,
	.detach = detach,
	.forget = forget,
};
