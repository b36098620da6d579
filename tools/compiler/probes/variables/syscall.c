// SPDX-License-Identifier: GPL-2.0
/* The arguments and results of system calls, which are plain numbers. */
#include <string.h>

#include "compiler/probes/variables/sources.h"

const struct syscall_args *site_syscall_args(struct points *points,
					     const struct site *site)
{
	static const struct syscall_args none;

	if (!site->syscall)
		return &none;
	return kernel_syscall_args(points->kernel, site->syscall,
				   site_is_compat(site));
}

bool site_misses_tracefs(struct points *points, const struct site *site)
{
	bool missing = site->syscall &&
		       !site_syscall_args(points, site)->known &&
		       !kernel_has_tracefs(points->kernel);

	points->missed_tracefs |= missing;
	return missing;
}

/* socketcall() has the arguments in memory, where its second one points. */
static void plan_word(struct access_plan *plan, const struct site *site,
		      unsigned int position)
{
	plan_add(plan, PLAN_ARG, site->subcall ? 1 : position, 0);
	if (!site->subcall)
		return;
	plan_add(plan, PLAN_ADD, (int64_t)(position * sizeof(uint32_t)), 0);
	plan_add(plan, PLAN_READ_USER, sizeof(uint32_t), 0);
}

void plan_syscall_argument(struct access_plan *plan, const struct site *site,
			   const struct syscall_arg *arg)
{
	plan_word(plan, site, arg->position);
	if (arg->bits < 64)
		plan_add(plan,
			 arg->is_signed && !arg->split ? PLAN_SIGNED_BITS :
							 PLAN_BITS,
			 0, arg->bits);
	if (arg->split)
		plan_add(plan, PLAN_ARG_HIGH, arg->position + 1, 0);
}

/* A number stands for the whole register, whatever the call makes of it. */
static int find(struct variable_search *s)
{
	struct access_plan *plan = &s->object->plan;
	const struct syscall_args *args;

	if (s->wanted.is_result) {
		plan_add(plan, PLAN_ARG, SONDE_ARG_RESULT, 0);
		return 0;
	}
	args = s->wanted.name ? site_syscall_args(s->points, s->site) : NULL;
	for (unsigned int i = 0; args && i < args->count; i++) {
		if (!strcmp(args->args[i].name, s->wanted.name)) {
			plan_syscall_argument(plan, s->site, &args->args[i]);
			return 0;
		}
	}
	if (!s->wanted.number || s->wanted.number > SYSCALL_MAX_ARGS)
		return no_such_variable(s);
	plan_word(plan, s->site, s->wanted.number - 1);
	return 0;
}

static void list(struct variable_search *s)
{
	const struct syscall_args *args = site_syscall_args(s->points, s->site);

	if (site_returns(s->site))
		list_variable(s, NULL, 0, "long");
	for (unsigned int i = 0; i < args->count; i++)
		list_variable(s, args->args[i].name, args->args[i].position + 1,
			      args->args[i].type);
}

const struct variable_source syscall_variables = { list, find };
