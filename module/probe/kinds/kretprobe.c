// SPDX-License-Identifier: GPL-2.0
/*
 * Function returns, by kretprobe.
 *
 * When too many returns are pending, the kernel skips a call. It counts that
 * without a lock, and so loses counts on a busy host. Here the kretprobe's own
 * pre-handler is wrapped: if it returns and the entry handler has not run, the
 * call was missed.
 *
 * That wrapper can also run the function's entry probes. A second user of an
 * ftrace site makes the kernel search all of ftrace's users at each call, which
 * costs more than most handlers. But the kernel skips a kprobe inside another
 * one, which never happens to ftrace. So the wrapper runs only handlers that do
 * no more than set array elements. Those mostly save something for the return,
 * such as the time of the call, and the return is missed with them. Both are
 * counted.
 */
#include <linux/sched/clock.h>

#include "probe/kinds/kinds.h"
#include "arch/arch.h"
#include "compat/compat.h"
#include "probe/hit.h"
#include "probe/hook_timing.h"
#include "probe/kernel/kprobe_util.h"

struct return_hook {
	struct sonde_hook hook;
	struct kretprobe kretprobe;
	kprobe_pre_handler_t hook_return;
	unsigned long missed;
};

/* Kprobes' handlers do not nest, so one flag for each CPU will do. */
static DEFINE_PER_CPU(bool, hooked);

/* Calls before the next one whose hook is timed. */
static DEFINE_PER_CPU(int, countdown) = SONDE_HOOKS_PER_SAMPLE / 2;

static __always_inline void hook_call(struct return_hook *at,
				      struct pt_regs *regs)
{
	raw_cpu_write(hooked, false);
	at->hook_return(&at->kretprobe.kp, regs);
	if (unlikely(!raw_cpu_read(hooked))) {
		sonde_skip_chain(at->hook.probe, SONDE_SKIP_RETURN, 1);
		sonde_charge_filtered(at->hook.probe);
	}
}

/* Freeing the instance cannot be timed, and is taken to cost as much again. */
static noinline void hook_call_timed(struct return_hook *at,
				     struct pt_regs *regs)
{
	u64 start = sched_clock();

	hook_call(at, regs);
	sonde_charge_hook(at->hook.probe, sched_clock() - start,
			  (struct sonde_hook_cost){ .steps = 4 },
			  raw_cpu_read(hooked) ? 2 : 1);
	raw_cpu_write(countdown, sonde_hook_stride());
}

static int called(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct return_hook *at =
		container_of(kprobe, struct return_hook, kretprobe.kp);
	struct sonde_probe *probe = at->hook.probe;

	if (!READ_ONCE(probe->run->running))
		return 0;
	if (probe->entry)
		sonde_fire_entry(probe->entry, regs);
	if (unlikely(raw_cpu_dec_return(countdown) < 0))
		hook_call_timed(at, regs);
	else
		hook_call(at, regs);
	return 0;
}

/* NULL once the kretprobe is being removed. */
static struct sonde_probe *probe_of(struct kretprobe_instance *call)
{
	struct kretprobe *kretprobe = get_kretprobe(call);

	if (unlikely(!kretprobe))
		return NULL;
	return container_of(kretprobe, struct return_hook, kretprobe)
		->hook.probe;
}

static int note_hooked(struct kretprobe_instance *call, struct pt_regs *regs)
{
	raw_cpu_write(hooked, true);
	return 0;
}

static int keep_arguments(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct sonde_probe *probe = probe_of(call);

	if (probe)
		sonde_function_args((u64 *)call->data, probe->args, regs);
	return note_hooked(call, regs);
}

static int returned(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct sonde_probe *probe = probe_of(call);
	struct sonde_hit hit;
	u32 i;

	if (!probe || !sonde_enter(&hit, probe, regs))
		return 0;
	for (i = 0; i < hit.probe->args; i++)
		hit.ctx->args[i] = ((u64 *)call->data)[i];
	hit.ctx->args[SONDE_ARG_RESULT] = regs_return_value(hit.regs);
	sonde_fire(&hit);
	return 0;
}

static size_t data_bytes(u32 args)
{
	return args ? max_t(u32, args, SONDE_REGISTER_ARGS) * sizeof(u64) : 0;
}

static const char *problem(const struct sonde_program *program,
			   const struct sonde_probe_desc *desc)
{
	return sonde_maxactive_problem(desc) ?:
		       sonde_address_problem(program, desc);
}

static void cost(const struct sonde_probe_desc *desc, struct sonde_cost *cost)
{
	cost->shared +=
		SONDE_KPROBE_BYTES +
		sonde_kretprobe_bytes(desc->extra, data_bytes(desc->args));
}

static int arm(struct sonde_group *group, void *data)
{
	struct return_hook *at = data;
	struct kretprobe *kretprobe = &at->kretprobe;
	struct sonde_probe *probe = at->hook.probe;
	int err;

	if (!sonde_ftrace_site(probe->address))
		return -ENOENT;
	kretprobe->kp.flags = KPROBE_FLAG_DISABLED;
	kretprobe->kp.addr = (void *)probe->address;
	kretprobe->entry_handler = probe->args ? keep_arguments : note_hooked;
	kretprobe->handler = returned;
	kretprobe->maxactive = probe->desc.extra;
	kretprobe->data_size = data_bytes(probe->args);
	err = register_kretprobe(kretprobe);
	if (err)
		return err;
	at->hook_return = kretprobe->kp.pre_handler;
	kretprobe->kp.pre_handler = called;
	/*
	 * The kernel takes the start of any symbol, and overwrites the top of
	 * the stack there. Only an ftrace site proves that to be a return
	 * address: cold parts and assembly labels are reached by jumps.
	 */
	err = kprobe_ftrace(&kretprobe->kp) ? enable_kretprobe(kretprobe) :
					      -ENOENT;
	if (err) {
		unregister_kretprobe(kretprobe);
	} else if (probe->entry) {
		probe->entry->uses_return_hook = true;
		probe->entry->hook_ns =
			sonde_hook_ns((struct sonde_hook_cost){ .steps = 1 });
	}
	return err;
}

static int attach(struct sonde_group *group)
{
	return sonde_attach_each(group, arm);
}

static void detach(struct sonde_group *group)
{
	struct kretprobe **batch = group->shared;
	struct return_hook *at;
	int count = 0;

	sonde_for_each_hook(at, group)
	{
		if (!at->hook.attached)
			continue;
		sonde_kprobe_disarm(&at->kretprobe.kp);
		batch[count++] = &at->kretprobe;
	}
	unregister_kretprobes(batch, count);
}

static void collect(struct sonde_hook *hook, bool count)
{
	struct return_hook *at = (struct return_hook *)hook;

	sonde_kprobe_collect(hook, &at->kretprobe.kp, &at->missed, count);
}

const struct sonde_probe_kind_ops sonde_return_ops = {
	.hook_bytes = sizeof(struct return_hook),
	.frame = SONDE_REGS_RETURN,
	.on_kprobes = true,
	.max_args = SONDE_MAX_ARGS,
	.hook_cost = { .steps = 12 },
	.problem = problem,
	.cost = cost,
	.shared_bytes = sonde_kprobe_shared_bytes,
	.attach = attach,
	.detach = detach,
	.collect = collect,
};
