// SPDX-License-Identifier: GPL-2.0
/* Resolves a type in the syntax tree to a struct ctype. */
#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"
#include "object/btf.h"

struct ctype_origin d_find_kernel_type(struct compiler *c, const char *module,
				       const char *name, uint32_t kinds)
{
	return ctype_find_kernel(&c->env->points->types,
				 module ? d_kernel_module(module) : NULL, name,
				 kinds);
}

bool d_find_kernel_constant(struct compiler *c, const char *name,
			    int64_t *value)
{
	struct types *types = kernel_types(c->env->points->kernel, "kernel");

	return types && types_constant(types, name, value) == 1;
}

static _Noreturn void unknown_type(struct compiler *c,
				   const struct type_expr *e, const char *name)
{
	struct suggestion near = { .wanted = e->name };
	const char *hint;

	d_suggest_names(c, SCOPE_GLOBAL, &near);
	hint = did_you_mean(c->arena, &near);
	if (d_find_kernel_type(c, NULL, e->name, TYPES_KIND(STRUCT)).types)
		hint = arena_printf(c->arena, "write struct %s", e->name);
	if (!kernel_types(c->env->points->kernel, "kernel"))
		hint = KERNEL_BTF_HINT;
	d_fail(c, e->at, hint, "there is no type %s", name);
}

static const struct ctype *kernel_type(struct compiler *c,
				       const struct type_expr *e,
				       const char *name, uint32_t kinds)
{
	struct ctype_origin type =
		d_find_kernel_type(c, e->module, e->name, kinds);

	if (!type.types)
		unknown_type(c, e, name);
	return ctype_import(&c->env->points->types, type);
}

static const struct ctype *resolve_name(struct compiler *c,
					const struct type_expr *e)
{
	const struct entity *entity =
		e->module ? NULL :
			    d_find_entity(c, e->at, SCOPE_GLOBAL, e->name);

	if (entity && entity->kind == ENTITY_TYPE)
		return entity->type;
	if (d_basic_type(e->name))
		return d_basic_type(e->name);
	return kernel_type(c, e, e->name,
			   TYPES_KIND(TYPEDEF) | TYPES_KIND(INT));
}

static void define_constants(struct compiler *c, const struct type_expr *e)
{
	int64_t value = 0;

	vec_for_each(field, &e->fields) {
		if (field->value)
			value = d_constant(c, field->value,
					   "an enumerator's value");
		if (value < INT32_MIN || value > INT32_MAX)
			d_fail(c, field->at,
			       "make it an inline of a wider type",
			       "the value of %s does not fit an int",
			       field->name);
		d_add_entity(c, field->at, SCOPE_GLOBAL, field->name,
			     ENTITY_CONSTANT)
			->number = value++;
	}
}

static const struct ctype *
new_tagged(struct compiler *c, const struct type_expr *e, const char *name)
{
	struct ctype *type = arena_dup(c->arena, &d_int);

	if (e->kind != TYPE_EXPR_ENUM) {
		type->kind = CTYPE_RECORD;
		type->record = arena_new(c->arena, struct record);
		type->record->tag = e->name;
		type->record->module = e->module ? d_kernel_module(e->module) :
						   NULL;
		type->record->is_union = e->kind == TYPE_EXPR_UNION;
	}
	type->name = name;
	if (e->name && !e->module)
		map_put(c->arena, &d_namespace(c, e->at)->tags, name, type);
	return type;
}

/* @type is what the same namespace already has under @name, or NULL. */
static const struct ctype *define(struct compiler *c, const struct type_expr *e,
				  const char *name, const struct ctype *type)
{
	if (type && (!type->record || type->record->state != RECORD_INCOMPLETE))
		d_fail(c, e->at, "give this one another name",
		       "%s is defined already", name);
	type = type ?: new_tagged(c, e, name);
	if (e->kind == TYPE_EXPR_ENUM) {
		define_constants(c, e);
		return type;
	}
	type->record->declaration = e;
	if (!e->at.source->library)
		d_complete(c, type);
	return type;
}

static const struct ctype *resolve_tagged(struct compiler *c,
					  const struct type_expr *e)
{
	static const char *const words[] = { "struct", "union", "enum" };
	const char *name = arena_printf(c->arena, "%s %s",
					words[e->kind - TYPE_EXPR_STRUCT],
					e->name ?: "{...}");
	const struct ctype *own = map_get(&d_namespace(c, e->at)->tags, name);
	const struct ctype *type = own ?: map_get(&c->library.tags, name);

	if (e->defines)
		return define(c, e, name, own);
	/* The program may still define its own version of a kernel struct. */
	if (type && !e->module &&
	    (own || !type->record || type->record->declaration))
		return type;
	if (e->kind == TYPE_EXPR_ENUM)
		return kernel_type(c, e, name, TYPES_KIND(ENUM));
	return new_tagged(c, e, name);
}

static const struct ctype *resolve_array(struct compiler *c,
					 const struct type_expr *e)
{
	const struct ctype *element = d_resolve(c, e->inner);
	int64_t count = e->count ? d_constant(c, e->count, "an array's size") :
				   0;

	if (e->count && (count < 1 || count > INT32_MAX))
		d_fail(c, e->count->at, NULL,
		       "an array has from 1 to %d elements", INT32_MAX);
	if (element->kind == CTYPE_VOID || element->kind == CTYPE_FUNCTION)
		d_fail(c, e->at, NULL, "there are no arrays of %s",
		       element->name);
	return d_array_of(c, element, count);
}

static const struct ctype *resolve(struct compiler *c, struct type_expr *e)
{
	static const struct ctype function = { .kind = CTYPE_FUNCTION,
					       .name = "function" };

	switch (e->kind) {
	case TYPE_EXPR_NAME:
		return resolve_name(c, e);
	case TYPE_EXPR_POINTER:
		return d_pointer_to(c, d_resolve(c, e->inner));
	case TYPE_EXPR_ARRAY:
		return resolve_array(c, e);
	case TYPE_EXPR_MAP:
		d_fail(c, e->at, "declare it by itself, as in: int a[string];",
		       "an associative array cannot be part of another type");
	case TYPE_EXPR_FUNCTION:
		return &function;
	case TYPE_EXPR_PARENS:
		return d_resolve(c, e->inner);
	default:
		return resolve_tagged(c, e);
	}
}

const struct ctype *d_resolve(struct compiler *c, struct type_expr *e)
{
	if (!e->resolved)
		e->resolved = resolve(c, e);
	if (e->userland && !e->resolved->user) {
		struct ctype *type = arena_dup(c->arena, e->resolved);

		type->user = true;
		e->resolved = type;
	}
	return e->resolved;
}
