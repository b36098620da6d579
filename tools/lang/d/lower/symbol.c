// SPDX-License-Identifier: GPL-2.0
/*
 * `name: a variable or a function of the kernel's. BTF types few variables, so
 * an extern declaration, the library's or the program's, can give the type.
 */
#include <string.h>

#include "compiler/probes/plan.h"
#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"

static bool find_function(struct compiler *c, const struct expr *e,
			  uint64_t *address)
{
	struct kallsyms *all = kernel_symbols(points_kernel(c->env->points));
	bool proper = e->module && !strcmp(e->module, D_KERNEL);

	return kallsyms_function(all, proper ? "" : e->module, e->text,
				 address);
}

static struct value at_address(const struct ctype *type,
			       struct ir_value address)
{
	return (struct value){ .type = type,
			       .home = HOME_MEMORY,
			       .ir = address };
}

/* A per-CPU variable is this CPU's, so BTF's own are read by their plan. */
static bool find_described(struct compiler *c, const struct expr *e,
			   const char *module, struct value *value)
{
	struct target_type type = {};
	struct target_path path = { .type = &type, .in_place = true };
	struct point_error error;
	struct target_plan plan;

	if (target_var(c->env->points, NULL, e->text, module, &path, &plan,
		       &error))
		return false;
	*value =
		at_address(d_import_type(c, type),
			   plan_lower(d_builder(c), ir_number(0), &plan, NULL));
	return true;
}

static struct value find(struct compiler *c, const struct expr *e)
{
	const struct decl *decl =
		map_get(&d_namespace(c, e->at)->externs, e->text) ?:
			map_get(&c->library.externs, e->text);
	const char *module = d_kernel_module(e->module ?: D_KERNEL);
	struct target_path path = { .address = true };
	struct point_error error;
	struct target_plan plan;
	struct value value;
	uint64_t address;

	if (find_described(c, e, module, &value))
		return value;
	if (!target_var(c->env->points, NULL, e->text, module, &path, &plan,
			&error))
		return at_address(
			decl ? d_resolve(c, decl->field.type) : &d_void,
			plan_lower(d_builder(c), ir_number(0), &plan, NULL));
	if (!error.absent)
		d_fail(c, e->at, error.hint, "%s", error.text);
	if (!find_function(c, e, &address))
		d_fail(c, e->at,
		       "a module's is module`name; the kernel lists variables only with CONFIG_KALLSYMS_ALL",
		       "%s has no symbol %s", e->module ?: "the kernel",
		       e->text);
	return at_address(&d_void, ir_number((int64_t)address));
}

struct value d_symbol(struct compiler *c, const struct expr *e, bool address)
{
	struct value object = find(c, e);

	if (address)
		return d_held(d_pointer_to(c, object.type), object.ir);
	if (object.type->kind == CTYPE_VOID)
		d_fail(c, e->at,
		       arena_printf(
			       c->arena,
			       "declare it, as in 'extern long %s;', or take its address with '&'",
			       e->text),
		       "the kernel does not give the type of %s", e->text);
	return object;
}
