// SPDX-License-Identifier: GPL-2.0
/* $name and @var(): finds the parameter or the global that a name means. */
#include <stdlib.h>
#include <string.h>

#include "arch/arch.h"
#include "host/kernel/kernel.h"
#include "lang/stap/points/preset.h"

unsigned int target_arg_number(const char *name)
{
	unsigned long n;
	char *end;

	if (strncmp(name, "arg", 3) != 0 || name[3] < '1' || name[3] > '9')
		return 0;
	n = strtoul(name + 3, &end, 10);
	return *end || n > SONDE_MAX_ARGS ? 0 : n;
}

size_t target_list(struct points *points, const struct site *site,
		   const struct target_name **names)
{
	struct site_variables variables = site_list_variables(points, site);
	struct arena *arena = points_arena(points);
	struct target_names list = {};

	list_presets(points, site, &list);
	vec_for_each(variable, &variables) {
		struct target_name entry = { "$return", variable->type };

		if (variable->name)
			entry.name = arena_printf(arena, "$%s", variable->name);
		else if (!variable->is_result)
			entry.name =
				arena_printf(arena, "$arg%u", variable->number);
		vec_push(arena, &list, entry);
	}
	*names = list.items;
	return list.count;
}

static int unknown_variable(struct points *points, const struct site *site,
			    const char *name, struct point_error *error)
{
	struct suggestion near = { .wanted = name };
	const struct target_name *names;
	size_t count = target_list(points, site, &names);
	struct buffer all = {};

	for (size_t i = 0; i < count; i++) {
		if (names[i].name[0] != '$')
			continue;
		suggest(&near, names[i].name + 1);
		buffer_printf(points_arena(points), &all, " %s", names[i].name);
	}
	point_absent(error, -1, REASON_OTHER, "%s has no variable $%s",
		     site->name, name);
	if (site->past_entry)
		return point_hint(
			error,
			"parameters are known only at a function's entry; here, use register(\"NAME\")");
	if (site_misses_tracefs(points, site))
		return point_hint(
			error, "tracefs has the names: " KERNEL_TRACEFS_HINT);
	if (!strcmp(name, "return"))
		return point_hint(error, "only a .return probe has it");
	if (near.best)
		return point_hint(error, "did you mean '$%s'?", near.best);
	if (all.length && *site->function && !site_is_syscall(site))
		return point_hint(
			error, "it has%s; a function's local variables cannot be read",
			all.data);
	if (all.length)
		return point_hint(error, "it has%s", all.data);
	return -1;
}

/* Adds the way around an error, in SystemTap's syntax. */
static int add_hint(const struct site *site, bool result,
		    struct point_error *error)
{
	char own[sizeof(error->hint)];

	if (error->reason == REASON_COMPAT_CODE)
		return point_hint(error, "%s", arch_compat_argument_hint);
	if (error->reason == REASON_NOT_LOADED)
		return point_hint(
			error,
			"take the address with &@var() in such a probe, and @cast() it here");
	if (error->reason != REASON_NO_PROTOTYPE)
		return -1;
	if (site->binary)
		return point_hint(
			error,
			"%s; int_arg(N), pointer_arg(N) and returnval() read the registers",
			(char *)memcpy(own, error->hint, sizeof(own)));
	if (result)
		return point_hint(error,
				  "returnval() is the register, as it is");
	return point_hint(error,
			  "$arg1 to $arg6 are the registers, as they are");
}

/* A value without a C type can only be used as it is. */
static int check_untyped(const struct site *site,
			 const struct target_path *path,
			 struct point_error *error)
{
	if (!path->count && !path->address)
		return 0;
	if (site_is_syscall(site)) {
		point_fail(error, path->count ? 0 : -1,
			   "a system call's argument is a plain number");
		return point_hint(
			error,
			"read what it points to with user_long(), user_string() and the like");
	}
	point_fail(error, -1, "%s",
		   site->mark ? "a mark's arguments have no types" :
				"this register's type is not known");
	return point_hint(error, "give it one with @cast(VALUE, \"TYPE\"%s)",
			  site->mark ? ", \"PATH\"" : "");
}

static int kernel_global(struct points *points, const char *module,
			 const char *name, const struct target_path *path,
			 struct access_plan *plan, struct point_error *error)
{
	struct site_object object;

	/* As in C, the address of a per-CPU variable is only its offset. */
	if (find_kernel_global(points, module, name, !path->address, &object,
			       error)) {
		if (error->reason == REASON_NO_MATCH)
			point_hint(
				error,
				"a module's is @var(\"NAME\", \"MODULE\"); kallsyms lists data only with CONFIG_KALLSYMS_ALL");
		return -1;
	}
	if (object.type)
		return follow_chain(points, &object, false, path, plan, error);
	*plan = object.plan;
	if (!path->count && path->address)
		return 0;
	point_absent(error, -1, REASON_OTHER,
		     "BTF does not give the type of '%s'", name);
	return point_hint(
		error,
		"its address is known: write kernel_long(&@var(...)), or @cast(&@var(...), \"TYPE\")");
}

static int user_global(struct points *points, const struct site *site,
		       const char *file, const char *name, const char *source,
		       const struct target_path *path, struct access_plan *plan,
		       struct point_error *error)
{
	struct site_object object;

	if (find_user_global(points, site, file, name, source, &object, error))
		return error->reason == REASON_NOT_LOADED ?
			       add_hint(site, false, error) :
			       -1;
	return follow_chain(points, &object, false, path, plan, error);
}

/* A $name that is no parameter may be a global that the probed code can see. */
static int visible_global(struct points *points, const struct site *site,
			  const char *name, const struct target_path *path,
			  struct access_plan *plan, struct point_error *error)
{
	const char *module;

	if (site->mark || site_is_syscall(site))
		return unknown_variable(points, site, name, error);
	if (site_is_user_code(site)) {
		if (!user_global(points, site, NULL, name, NULL, path, plan,
				 error))
			return 0;
		if (error->reason != REASON_NO_MATCH)
			return -1;
	}
	module = site_global_owner(points, site, name);
	if (module)
		return kernel_global(points, module, name, path, plan, error);
	return unknown_variable(points, site, name, error);
}

int target_variable(struct points *points, const struct site *site,
		    const char *name, const struct target_path *path,
		    struct access_plan *plan, struct point_error *error)
{
	struct site_variable wanted = {
		.name = name,
		.number = target_arg_number(name),
		.is_result = site_returns(site) && !strcmp(name, "return"),
	};
	struct site_object object;

	/* $$name and $$provider are constants, which need no steps. */
	*plan = (struct access_plan){};
	if (!strcmp(name, "$name") && (site->tracepoint || site->stub))
		return 0;
	if (*name == '$' && site->mark)
		return check_untyped(site, path, error);
	if (*name == '$')
		return point_absent(error, -1, REASON_OTHER,
				    "only a mark has $%s", name);

	if (!site_find_variable(points, site, wanted, &object, error)) {
		if (object.type)
			return follow_chain(points, &object, false, path, plan,
					    error);
		*plan = object.plan;
		return check_untyped(site, path, error);
	}
	if (error->reason == REASON_NO_MATCH)
		return visible_global(points, site, name, path, plan, error);
	if (error->reason == REASON_PAST_ENTRY)
		return unknown_variable(points, site, name, error);
	return add_hint(site, wanted.is_result, error);
}

int target_var(struct points *points, const struct site *site, const char *text,
	       const char *module, const struct target_path *path,
	       struct access_plan *plan, struct point_error *error)
{
	const char *at = strchrnul(text, '@'), *source = *at ? at + 1 : NULL;
	const char *name = arena_strndup(points_arena(points), text, at - text);
	uint64_t address;

	if (site && !source && !module && *name != '$') {
		int status =
			target_variable(points, site, name, path, plan, error);

		if (!status || !error->absent || error->index >= 0)
			return status;
	}
	*plan = (struct access_plan){};
	if (module ? !!strchr(module, '/') : site && site_is_user_code(site))
		return user_global(points, site, module, name, source, path,
				   plan, error);
	if (!module && site && site->symbol &&
	    kallsyms_variable(kernel_symbols(points_kernel(points)),
			      site->module, name, &address))
		module = site->module;
	return kernel_global(points, module && *module ? module : "kernel",
			     name, path, plan, error);
}
