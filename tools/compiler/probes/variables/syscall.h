/* SPDX-License-Identifier: GPL-2.0 */
/* What a system call's $variables and its presets have in common. */
#ifndef SONDE_COMPILER_PROBES_VARIABLES_SYSCALL_H
#define SONDE_COMPILER_PROBES_VARIABLES_SYSCALL_H

#include "base/vec.h"
#include "compiler/probes/variables/object.h"

struct name_list {
	VEC(struct target_name) all;
};

static inline bool site_is_compat(const struct site *site)
{
	return site->desc.flags & SONDE_PROBE_COMPAT;
}

/* target_syscall.c */
const struct syscall_args *site_syscall_args(struct points *points,
					     const struct site *site);
bool site_needs_tracefs(struct points *points, const struct site *site);
void plan_syscall_argument(struct target_plan *plan, const struct site *site,
			   const struct syscall_arg *arg);
/* False unless @name is argN, which is argument N whatever it means. */
bool plan_syscall_register(struct target_plan *plan, const struct site *site,
			   const char *name);

/* preset_syscall.c */
void list_syscall_presets(struct points *points, const struct site *site,
			  struct name_list *list);

#endif
