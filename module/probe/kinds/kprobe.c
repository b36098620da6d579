// SPDX-License-Identifier: GPL-2.0
/* Probes on any kernel instruction, by kprobe. */
#include <linux/kallsyms.h>

#include "probe/kinds/kinds.h"
#include "arch/arch.h"
#include "probe/hit.h"
#include "probe/kernel/kprobe_util.h"
#include "probe/kernel/disabled_hooks.h"

struct kprobe_hook {
	struct sonde_hook hook;
	struct kprobe kprobe;
	unsigned long missed;
};

static int reached(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct sonde_probe *probe =
		container_of(kprobe, struct kprobe_hook, kprobe)->hook.probe;

	sonde_fire_entry(probe, regs);
	return 0;
}

static void cost(const struct sonde_probe_desc *desc, struct sonde_cost *cost)
{
	cost->shared += SONDE_KPROBE_BYTES;
}

/* A kprobe on the ftrace site fires before a live patch takes over. */
static bool is_bypassed(struct kprobe_hook *at)
{
	return !kprobe_ftrace(&at->kprobe) &&
	       sonde_is_patched_out(at->hook.probe->address);
}

void sonde_note_live_patch(struct sonde_probes *set)
{
	struct sonde_group *group = &set->groups[SONDE_PROBE_KPROBE];
	struct kprobe_hook *at;

	if (!group->count)
		return;
	sonde_for_each_hook(at, group)
	{
		if (at->hook.attached && is_bypassed(at))
			sonde_mark_silenced(set, &at->hook,
					    SONDE_SILENCE_LIVE_PATCH);
		cond_resched();
	}
}

/* A cold part has a symbol too, but is reached by a jump. */
static bool starts_function(unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol(name, address);
	return strstr(name, "+0x0/") && !strstr(name, ".cold");
}

/* Decided now, since at a hit the breakpoint hides the instruction. */
static void note_frame(struct kprobe_hook *at)
{
	struct sonde_probe *probe = at->hook.probe;
	bool frameless = kprobe_ftrace(&at->kprobe) ||
			 sonde_insn_is_frameless(at->kprobe.opcode) ||
			 starts_function(probe->address);

	for (; probe; probe = probe->next)
		probe->frameless = frameless;
}

static int arm(struct sonde_group *group, void *data)
{
	struct kprobe_hook *at = data;
	int err;

	at->kprobe.addr = (void *)at->hook.probe->address;
	at->kprobe.pre_handler = reached;
	err = register_kprobe(&at->kprobe);
	if (err)
		return err;
	if (is_bypassed(at)) {
		unregister_kprobe(&at->kprobe);
		return -ESTALE;
	}
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))
		note_frame(at);
	return 0;
}

static int attach(struct sonde_group *group)
{
	return sonde_attach_each(group, arm);
}

static void detach(struct sonde_group *group)
{
	struct kprobe **batch = group->shared;
	struct kprobe_hook *at;
	int count = 0;

	sonde_for_each_hook(at, group)
	{
		if (!at->hook.attached)
			continue;
		sonde_kprobe_disarm(&at->kprobe);
		batch[count++] = &at->kprobe;
	}
	unregister_kprobes(batch, count);
}

static void collect(struct sonde_hook *hook, bool count)
{
	struct kprobe_hook *at = (struct kprobe_hook *)hook;

	sonde_kprobe_collect(hook, &at->kprobe, &at->missed, count);
}

const struct sonde_probe_kind_ops sonde_kprobe_ops = {
	.hook_bytes = sizeof(struct kprobe_hook),
	.frame = SONDE_REGS_INSN,
	.on_kprobes = true,
	.max_args = SONDE_MAX_ARGS,
	.hook_cost = { .steps = 5 },
	.problem = sonde_only_address_problem,
	.cost = cost,
	.shared_bytes = sonde_kprobe_shared_bytes,
	.attach = attach,
	.detach = detach,
	.collect = collect,
};
