// SPDX-License-Identifier: GPL-2.0
/*
 * `name: a variable or a function of the kernel. BTF describes few variables, so
 * an extern declaration in the library or the program can supply the type.
 */
#include <string.h>

#include "compiler/probes/variable.h"
#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"

struct value d_symbol(struct compiler *c, const struct expr *e)
{
	const struct decl *decl =
		map_get(&d_namespace(c, e->at)->externs, e->text) ?:
			map_get(&c->library.externs, e->text);
	const char *module = d_kernel_module(e->module ?: D_KERNEL);
	bool core = e->module && !strcmp(e->module, D_KERNEL);
	struct value symbol = { .type = &d_void, .storage = STORAGE_MEMORY };
	struct site_object object;
	struct point_error error;
	uint64_t address;

	if (!find_kernel_global(c->env->points, module, e->text, true, &object,
				&error)) {
		if (object.type || decl)
			symbol.type = object.type ?:
					      d_resolve(c, decl->field.type);
		symbol.ir = plan_lower(d_builder(c), ir_number(0), &object.plan,
				       NULL);
		return symbol;
	}
	if (!error.absent)
		d_fail(c, e->at, error.hint, "%s", error.text);
	if (!kallsyms_function(kernel_symbols(c->env->points->kernel),
			       core ? "" : e->module, e->text, &address))
		d_fail(c, e->at,
		       "a module's is module`name; the kernel lists variables only with CONFIG_KALLSYMS_ALL",
		       "%s has no symbol %s", e->module ?: "the kernel",
		       e->text);
	symbol.ir = ir_number((int64_t)address);
	return symbol;
}
