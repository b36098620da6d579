// SPDX-License-Identifier: GPL-2.0
/* System calls, from the two tracepoints that all of them pass. */
#include <linux/nospec.h>
#include <linux/tracepoint.h>
#include <asm/syscall.h>

#include "arch/arch.h"
#include "probe/hit.h"
#include "probe/kinds/kinds.h"

/* Probes on any call, and on numbered ones, each have a callback of their own. */
enum {
	ANY,
	NUMBERED,
	CALLBACKS
};

struct hook {
	struct tracepoint *point;
	void *callbacks[CALLBACKS];
	void *data[CALLBACKS];
	struct sonde_probe *blamed; /* for the calls that have no probe */
	struct sonde_probe *numbered[2][SONDE_MAX_SYSCALLS];
};

static __always_inline void fire(struct sonde_probe *probe,
				 struct pt_regs *regs, const long *result)
{
	struct sonde_hit hit;

	if (!sonde_enter(&hit, probe, regs))
		return;
	if (hit.probe->args)
		sonde_syscall_args(hit.ctx->args, hit.regs);
	if (result)
		hit.ctx->args[SONDE_ARG_RESULT] = *result;
	if (hit.probe->glue)
		sonde_drop_anchor(&hit.ctx->anchor);
	sonde_fire(&hit);
}

static __always_inline struct sonde_probe *numbered(struct hook *hook,
						    unsigned long nr)
{
	struct sonde_probe *probe = NULL;

	if (nr < SONDE_MAX_SYSCALLS)
		probe = hook->numbered[sonde_compat_syscall()]
				      [array_index_nospec(nr,
							  SONDE_MAX_SYSCALLS)];
	if (!probe)
		sonde_pass(hook->blamed);
	return probe;
}

static void enter_any(void *probe, struct pt_regs *regs, long nr)
{
	fire(probe, regs, NULL);
}

static void enter_numbered(void *hook, struct pt_regs *regs, long nr)
{
	struct sonde_probe *probe = numbered(hook, nr);

	if (probe)
		fire(probe, regs, NULL);
}

static void exit_any(void *probe, struct pt_regs *regs, long result)
{
	fire(probe, regs, &result);
}

static void exit_numbered(void *hook, struct pt_regs *regs, long result)
{
	struct sonde_probe *probe =
		numbered(hook, syscall_get_nr(current, regs));

	if (probe)
		fire(probe, regs, &result);
}

static const char *problem(const struct sonde_program *program,
			   const struct sonde_probe_desc *desc)
{
	if (desc->value == SONDE_SYSCALL_ANY ?
		    desc->flags & SONDE_PROBE_COMPAT :
		    desc->value >= SONDE_MAX_SYSCALLS)
		return "there is no such system call";
	return desc->extra ? "it takes only a number" : NULL;
}

static size_t hook_bytes(u32 places)
{
	return sizeof(struct hook);
}

static int list(struct sonde_group *group, void *data)
{
	struct sonde_probe *probe = ((struct sonde_place *)data)->probe;
	bool compat = probe->desc.flags & SONDE_PROBE_COMPAT;
	struct hook *hook = group->hook;

	if (!hook->point)
		return -ENOENT;
	sonde_note_glue(probe, hook->point);
	if (probe->desc.value == SONDE_SYSCALL_ANY) {
		hook->data[ANY] = probe;
	} else {
		hook->numbered[compat][probe->desc.value] = probe;
		hook->blamed = hook->blamed ?: probe;
		hook->data[NUMBERED] = hook;
	}
	return 0;
}

static int attach(struct sonde_group *group, const char *name, void *any,
		  void *by_number)
{
	void *callbacks[CALLBACKS] = { [ANY] = any, [NUMBERED] = by_number };
	struct hook *hook = group->hook;
	int err, i;

	hook->point = sonde_kernel_tracepoint(name);
	err = sonde_attach_each(group, list);
	for (i = 0; !err && i < CALLBACKS; i++) {
		if (!hook->data[i])
			continue;
		err = tracepoint_probe_register(hook->point, callbacks[i],
						hook->data[i]);
		if (!err)
			hook->callbacks[i] = callbacks[i];
	}
	return err;
}

static int attach_entries(struct sonde_group *group)
{
	return attach(group, "sys_enter", enter_any, enter_numbered);
}

static int attach_returns(struct sonde_group *group)
{
	return attach(group, "sys_exit", exit_any, exit_numbered);
}

static void detach(struct sonde_group *group)
{
	struct hook *hook = group->hook;
	int i;

	for (i = 0; i < CALLBACKS; i++)
		if (hook->callbacks[i])
			tracepoint_probe_unregister(
				hook->point, hook->callbacks[i], hook->data[i]);
	tracepoint_synchronize_unregister();
}

#define SYSCALL_OPS(attach_function)                                          \
	{                                                                     \
		.place_bytes = sizeof(struct sonde_place),                    \
		.frame = SONDE_FRAME_ANCHOR, .max_args = SONDE_REGISTER_ARGS, \
		.hook_cost = { .steps = 3 }, .flags = SONDE_PROBE_COMPAT,     \
		.problem = problem, .hook_bytes = hook_bytes,                 \
		.attach = (attach_function), .detach = detach,                \
	}

const struct sonde_probe_kind_ops sonde_syscall_ops =
	SYSCALL_OPS(attach_entries);
const struct sonde_probe_kind_ops sonde_syscall_return_ops =
	SYSCALL_OPS(attach_returns);
