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

struct syscall_table {
	struct tracepoint *point;
	void *callbacks[CALLBACKS];
	void *data[CALLBACKS];
	struct sonde_probe *charged_probe; /* for calls with no probe */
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
	if (hit.probe->iterator)
		sonde_save_frame(&hit.ctx->saved_frame);
	sonde_fire(&hit);
}

static __always_inline struct sonde_probe *numbered(struct syscall_table *table,
						    unsigned long nr)
{
	struct sonde_probe *probe = NULL;

	if (nr < SONDE_MAX_SYSCALLS)
		probe = table->numbered[sonde_compat_syscall()]
				       [array_index_nospec(nr,
							   SONDE_MAX_SYSCALLS)];
	if (!probe)
		sonde_charge_filtered(table->charged_probe);
	return probe;
}

static void enter_any(void *probe, struct pt_regs *regs, long nr)
{
	fire(probe, regs, NULL);
}

static void enter_numbered(void *table, struct pt_regs *regs, long nr)
{
	struct sonde_probe *probe = numbered(table, nr);

	if (probe)
		fire(probe, regs, NULL);
}

static void exit_any(void *probe, struct pt_regs *regs, long result)
{
	fire(probe, regs, &result);
}

static void exit_numbered(void *table, struct pt_regs *regs, long result)
{
	struct sonde_probe *probe =
		numbered(table, syscall_get_nr(current, regs));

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

static size_t shared_bytes(u32 hooks)
{
	return sizeof(struct syscall_table);
}

static int add_to_table(struct sonde_group *group, void *data)
{
	struct sonde_probe *probe = ((struct sonde_hook *)data)->probe;
	bool compat = probe->desc.flags & SONDE_PROBE_COMPAT;
	struct syscall_table *table = group->shared;

	if (!table->point)
		return -ENOENT;
	sonde_note_iterator(probe, table->point);
	if (probe->desc.value == SONDE_SYSCALL_ANY) {
		table->data[ANY] = probe;
	} else {
		table->numbered[compat][probe->desc.value] = probe;
		table->charged_probe = table->charged_probe ?: probe;
		table->data[NUMBERED] = table;
	}
	return 0;
}

static int attach(struct sonde_group *group, const char *name, void *any,
		  void *by_number)
{
	void *callbacks[CALLBACKS] = { [ANY] = any, [NUMBERED] = by_number };
	struct syscall_table *table = group->shared;
	int err, i;

	table->point = sonde_kernel_tracepoint(name);
	err = sonde_attach_each(group, add_to_table);
	for (i = 0; !err && i < CALLBACKS; i++) {
		if (!table->data[i])
			continue;
		err = tracepoint_probe_register(table->point, callbacks[i],
						table->data[i]);
		if (!err)
			table->callbacks[i] = callbacks[i];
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
	struct syscall_table *table = group->shared;
	int i;

	for (i = 0; i < CALLBACKS; i++)
		if (table->callbacks[i])
			tracepoint_probe_unregister(table->point,
						    table->callbacks[i],
						    table->data[i]);
	tracepoint_synchronize_unregister();
}

#define SYSCALL_OPS(attach_function)                                        \
	{                                                                   \
		.hook_bytes = sizeof(struct sonde_hook),                    \
		.frame = SONDE_REGS_SAVED, .max_args = SONDE_REGISTER_ARGS, \
		.hook_cost = { .steps = 3 }, .flags = SONDE_PROBE_COMPAT,   \
		.problem = problem, .shared_bytes = shared_bytes,           \
		.attach = (attach_function), .detach = detach,              \
	}

const struct sonde_probe_kind_ops sonde_syscall_ops =
	SYSCALL_OPS(attach_entries);
const struct sonde_probe_kind_ops sonde_syscall_return_ops =
	SYSCALL_OPS(attach_returns);
