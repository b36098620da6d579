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

struct target_names target_list(struct points *points, const struct site *site)
{
	struct site_variables variables = site_list_variables(points, site);
	struct arena *arena = &points->arena;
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
	return list;
}

static int unknown_variable(struct target *t, const char *name)
{
	struct target_names names = target_list(t->points, t->site);
	struct point_error *error = &t->error;
	const struct site *site = t->site;
	struct suggestion near = { .wanted = name };
	struct buffer all = {};

	vec_for_each(known, &names) {
		if (known->name[0] != '$')
			continue;
		suggest(&near, known->name + 1);
		buffer_printf(&t->points->arena, &all, " %s", known->name);
	}
	point_absent(error, -1, NULL, "%s has no variable $%s", site->name,
		     name);
	if (site->past_entry)
		return point_hint(
			error,
			"parameters are known only at a function's entry; here, use register(\"NAME\")");
	if (site_misses_tracefs(t->points, site))
		return point_hint(
			error, "tracefs has the names: " KERNEL_TRACEFS_HINT);
	if (!strcmp(name, "return"))
		return point_hint(error, "only a .return probe has it");
	if (near.best)
		return point_hint(error, "did you mean '$%s'?", near.best);
	if (all.length && *site->function && !site_is_syscall(site))
		return point_hint(
			error,
			"it has%s; a function's local variables cannot be read",
			all.data);
	if (all.length)
		return point_hint(error, "it has%s", all.data);
	return -1;
}

/* Adds the way around an error about a parameter, in SystemTap's syntax. */
static int add_hint(struct target *t, bool result)
{
	struct point_error *error = &t->error;

	if (error->reason == REASON_COMPAT_CODE)
		return point_hint(error, "%s", arch_compat_argument_hint);
	if (error->reason != REASON_NO_PROTOTYPE)
		return -1;
	if (t->site->binary)
		return point_hint(
			error,
			"%s; int_arg(N), pointer_arg(N) and returnval() read the registers",
			arena_strdup(&t->points->arena, error->hint));
	if (result)
		return point_hint(error,
				  "returnval() is the register, as it is");
	return point_hint(error,
			  "$arg1 to $arg6 are the registers, as they are");
}

/* A value without a C type can only be used as it is. */
static int check_untyped(struct target *t)
{
	if (!t->count && !t->address)
		return 0;
	if (site_is_syscall(t->site))
		return point_fail(
			&t->error, t->count ? 0 : -1,
			"read what it points to with user_long(), user_string() and the like",
			"a system call's argument is a plain number");
	if (t->site->mark)
		return point_fail(
			&t->error, -1,
			"give it one with @cast(VALUE, \"TYPE\", \"PATH\")",
			"a mark's arguments have no types");
	return point_fail(&t->error, -1,
			  "give it one with @cast(VALUE, \"TYPE\")",
			  "this register's type is not known");
}

static int kernel_global(struct target *t, const char *module, const char *name)
{
	/* As in C, the address of a per-CPU variable is only its offset. */
	if (find_kernel_global(t->points, module, name, !t->address, &t->object,
			       &t->error)) {
		if (t->error.reason == REASON_NO_MATCH)
			point_hint(
				&t->error,
				"a module's is @var(\"NAME\", \"MODULE\"); kallsyms lists data only with CONFIG_KALLSYMS_ALL");
		return -1;
	}
	if (t->object.type)
		return follow_chain(t, false);
	if (!t->count && t->address)
		return 0;
	return point_absent(
		&t->error, -1,
		"its address is known: write kernel_long(&@var(...)), or @cast(&@var(...), \"TYPE\")",
		"BTF does not give the type of '%s'", name);
}

static int user_global(struct target *t, const char *file, const char *name,
		       const char *source)
{
	if (!find_user_global(t->points, t->site, file, name, source,
			      &t->object, &t->error))
		return follow_chain(t, false);
	if (t->error.reason == REASON_NOT_LOADED)
		point_hint(
			&t->error,
			"take the address with &@var() in such a probe, and @cast() it here");
	return -1;
}

/* A $name that is no parameter may be a global that the probed code can see. */
static int visible_global(struct target *t, const char *name)
{
	const char *module;

	if (t->site->mark || site_is_syscall(t->site))
		return unknown_variable(t, name);
	if (site_is_user_code(t->site)) {
		if (!user_global(t, NULL, name, NULL))
			return 0;
		if (t->error.reason != REASON_NO_MATCH)
			return -1;
	}
	module = site_global_owner(t->points, t->site, name);
	return module ? kernel_global(t, module, name) :
			unknown_variable(t, name);
}

int target_variable(struct target *t, const char *name)
{
	const struct site *site = t->site;
	struct site_variable wanted = {
		.name = name,
		.number = target_arg_number(name),
		.is_result = site_returns(site) && !strcmp(name, "return"),
	};

	/* $$name and $$provider are constants, which need no steps. */
	if (!strcmp(name, "$name") && (site->tracepoint || site->stub))
		return 0;
	if (*name == '$' && site->mark)
		return check_untyped(t);
	if (*name == '$')
		return point_absent(&t->error, -1, NULL, "only a mark has $%s",
				    name);

	if (!site_find_variable(t->points, site, wanted, &t->object, &t->error))
		return t->object.type ? follow_chain(t, false) :
					check_untyped(t);
	if (t->error.reason == REASON_NO_MATCH)
		return visible_global(t, name);
	if (t->error.reason == REASON_PAST_ENTRY)
		return unknown_variable(t, name);
	return add_hint(t, wanted.is_result);
}

int target_var(struct target *t, const char *text, const char *module)
{
	const char *at = strchrnul(text, '@'), *source = *at ? at + 1 : NULL;
	const char *name = arena_strndup(&t->points->arena, text, at - text);
	const struct site *site = t->site;
	uint64_t address;

	if (site && !source && !module && *name != '$') {
		int status = target_variable(t, name);

		if (!status || !t->error.absent || t->error.index >= 0)
			return status;
	}
	if (module ? !!strchr(module, '/') : site && site_is_user_code(site))
		return user_global(t, module, name, source);
	if (!module && site && site->symbol &&
	    kallsyms_variable(kernel_symbols(t->points->kernel), site->module,
			      name, &address))
		module = site->module;
	return kernel_global(t, module && *module ? module : "kernel", name);
}
