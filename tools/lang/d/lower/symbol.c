// SPDX-License-Identifier: GPL-2.0
/*
 * `name: a variable or a function of the kernel. BTF describes few variables, so
 * an extern declaration in the library or the program can supply the type.
 */
#include <string.h>

#include "compiler/probes/variable.h"
#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"

static bool find_function(struct compiler *c, const struct expr *e,
			  uint64_t *address)
{
	struct kallsyms *all = kernel_symbols(c->env->points->kernel);
	bool core = e->module && !strcmp(e->module, D_KERNEL);

	return kallsyms_function(all, core ? "" : e->module, e->text, address);
}

static struct value at_address(const struct ctype *type,
			       struct ir_value address)
{
	return (struct value){ .type = type,
			       .storage = STORAGE_MEMORY,
			       .ir = address };
}

static struct value find(struct compiler *c, const struct expr *e)
{
	const struct decl *decl =
		map_get(&d_namespace(c, e->at)->externs, e->text) ?:
			map_get(&c->library.externs, e->text);
	const char *module = d_kernel_module(e->module ?: D_KERNEL);
	struct site_object object;
	struct point_error error;
	uint64_t address;

	if (!find_kernel_global(c->env->points, module, e->text, true, &object,
				&error)) {
		if (!object.type)
			object.type = decl ? d_resolve(c, decl->field.type) :
					     &d_void;
		return at_address(object.type,
				  plan_lower(d_builder(c), ir_number(0),
					     &object.plan, NULL));
	}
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
		return d_rvalue(d_pointer_to(c, object.type), object.ir);
	if (object.type->kind == CTYPE_VOID)
		d_fail(c, e->at,
		       arena_printf(
			       c->arena,
			       "declare it, as in 'extern long %s;', or take its address with '&'",
			       e->text),
		       "the kernel does not give the type of %s", e->text);
	return object;
}
