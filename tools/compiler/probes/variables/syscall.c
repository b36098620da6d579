// SPDX-License-Identifier: GPL-2.0
/* The $variables of system calls. */
#include "compiler/probes/variables/syscall.h"

#include <string.h>

static bool is_return(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_SYSCALL_RETURN;
}

const struct syscall_args *site_syscall_args(struct points *points,
					     const struct site *site)
{
	static const struct syscall_args none;

	if (!site->syscall)
		return &none;
	return kernel_syscall_args(points->kernel, site->syscall,
				   site_is_compat(site));
}

bool site_needs_tracefs(struct points *points, const struct site *site)
{
	return site->syscall && !site_syscall_args(points, site)->known &&
	       !kernel_has_tracefs(points->kernel);
}

/* socketcall() has the arguments in memory, where its second one points. */
static void plan_word(struct target_plan *plan, const struct site *site,
		      unsigned int position)
{
	plan_add(plan, TARGET_ARG, site->subcall ? 1 : position, 0);
	if (!site->subcall)
		return;
	plan_add(plan, TARGET_ADD, (int64_t)(position * sizeof(uint32_t)), 0);
	plan_add(plan, TARGET_READ_USER, sizeof(uint32_t), 0);
}

void plan_syscall_argument(struct target_plan *plan, const struct site *site,
			   const struct syscall_arg *arg)
{
	plan_word(plan, site, arg->position);
	if (arg->bits < 64)
		plan_add(plan,
			 arg->is_signed && !arg->split ? TARGET_SIGNED_BITS :
							 TARGET_BITS,
			 0, arg->bits);
	if (arg->split)
		plan_add(plan, TARGET_ARG_HIGH, arg->position + 1, 0);
}

bool plan_syscall_register(struct target_plan *plan, const struct site *site,
			   const char *name)
{
	unsigned int number = target_arg_number(name);

	if (!number || number > SYSCALL_MAX_ARGS)
		return false;
	plan_word(plan, site, number - 1);
	return true;
}

static bool plan_variable(struct points *points, const struct site *site,
			  const char *name, struct target_plan *plan)
{
	const struct syscall_args *args;

	if (is_return(site) && !strcmp(name, "return"))
		return plan_add(plan, TARGET_ARG, SONDE_ARG_RESULT, 0);
	args = site_syscall_args(points, site);
	for (unsigned int i = 0; i < args->count; i++) {
		if (!strcmp(args->args[i].name, name)) {
			plan_syscall_argument(plan, site, &args->args[i]);
			return true;
		}
	}
	return plan_syscall_register(plan, site, name);
}

int target_syscall_variable(struct points *points, const struct site *site,
			    const char *name, const struct target_path *path,
			    struct target_plan *plan, struct point_error *error)
{
	if (!plan_variable(points, site, name, plan)) {
		target_unknown(points, site, name, error);
		if (site_needs_tracefs(points, site))
			point_hint(
				error,
				"tracefs has the names: " KERNEL_TRACEFS_HINT);
		return -1;
	}
	if (!path->count && !path->address)
		return 0;
	point_fail(error, path->count ? 0 : -1,
		   "a system call's argument is a plain number");
	return point_hint(
		error,
		"read what it points to with user_long(), user_string() and the like");
}

size_t target_syscall_list(struct points *points, const struct site *site,
			   const struct target_name **names)
{
	const struct syscall_args *args = site_syscall_args(points, site);
	struct target_name entry = { "$return", "long" };
	struct arena *arena = &points->arena;
	struct name_list list = { 0 };

	list_syscall_presets(points, site, &list);
	if (is_return(site))
		vec_push(arena, &list.all, entry);
	for (unsigned int i = 0; i < args->count; i++) {
		entry.name = arena_printf(arena, "$%s", args->args[i].name);
		entry.type = args->args[i].type;
		vec_push(arena, &list.all, entry);
	}
	*names = list.all.items;
	return list.all.count;
}
