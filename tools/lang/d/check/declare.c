// SPDX-License-Identifier: GPL-2.0
/*
 * Declarations. The program's are checked where they stand. The library's are
 * checked when they are used, since most would need the kernel's types.
 */
#include <string.h>

#include "lang/d/compiler.h"

static void declare_typedef(struct compiler *c, const struct decl *decl)
{
	const struct ctype *named = d_resolve(c, decl->field.type);
	struct ctype *type = arena_dup(c->arena, named);

	type->name = decl->field.name;
	d_add_entity(c, decl->field.at, decl->scope, type->name, ENTITY_TYPE)
		->type = type;
}

static const struct ctype *key_type(struct compiler *c, const struct field *key)
{
	const struct ctype *type = d_resolve(c, key->type);

	if (d_is_text(type) && type->kind == CTYPE_ARRAY)
		return &d_string;
	if (!d_is_scalar(type) && type->kind != CTYPE_STRING)
		d_fail(c, key->at, "use its members as keys",
		       "a key cannot be of type %s", type->name);
	return type;
}

/* As in C, a declaration may be repeated. */
static bool is_redeclaration(struct compiler *c, const struct decl *decl,
			     const struct ctype *type,
			     const struct field_list *keys)
{
	const struct entity *entity =
		d_find_entity(c, decl->field.at, decl->scope, decl->field.name);

	if (!entity || entity->kind != ENTITY_VARIABLE ||
	    entity->variable->keys.count != keys->count)
		return false;
	for (size_t i = 0; i < keys->count; i++)
		if (!d_same_type(entity->variable->keys.items[i],
				 key_type(c, &keys->items[i])))
			return false;
	return d_same_type(entity->variable->type, type);
}

static void declare_variable(struct compiler *c, const struct decl *decl)
{
	struct type_expr *written = decl->field.type;
	struct field_list keys = {};
	struct variable *variable;
	const struct ctype *type;

	if (written->kind == TYPE_EXPR_MAP) {
		keys = written->fields;
		written = written->inner;
	}
	if (keys.count && decl->scope == SCOPE_CLAUSE)
		d_fail(c, decl->field.at, "make it global, or a thread's",
		       "an associative array cannot be local to a clause");
	type = d_resolve(c, written);
	if (is_redeclaration(c, decl, type, &keys))
		return;
	variable = d_new_variable(c, decl->field.at, decl->scope,
				  decl->field.name, type);
	variable->declared = true;
	vec_for_each(key, &keys)
		vec_push(c->arena, &variable->keys, key_type(c, key));
}

/* Binds a parameter to an unknown value, so that the body can be checked. */
static void add_placeholder(struct compiler *c, const struct field *field)
{
	struct value value = d_temporary(c, d_resolve(c, field->type));

	if (d_is_compound(value.type))
		value.storage = STORAGE_MEMORY;
	if (field->name)
		d_add_local(c, field->name, value);
}

static void check_inline(struct compiler *c, const struct decl *decl)
{
	struct type_expr *type = decl->field.type;
	struct code outer = d_begin_dry_run(c);

	if (type->kind == TYPE_EXPR_MAP) {
		vec_for_each(parameter, &type->fields)
			add_placeholder(c, parameter);
		type = type->inner;
	}
	d_value_as(c, decl->field.value, d_resolve(c, type), decl->field.name);
	c->code = outer;
}

static void declare_expansion(struct compiler *c, struct decl *decl)
{
	const struct field *field = &decl->field;
	struct entity *entity =
		d_find_entity(c, field->at, SCOPE_GLOBAL, field->name);
	bool is_inline = decl->kind == DECL_INLINE;

	if (is_inline && !field->at.source->library)
		check_inline(c, decl);
	if (entity && !is_inline)
		decl->overload = entity->decl;
	else
		entity = d_add_entity(c, field->at, decl->scope, field->name,
				      is_inline ? ENTITY_INLINE :
						  ENTITY_FUNCTION);
	entity->decl = decl;
}

static void check_translator(struct compiler *c, const struct decl *decl)
{
	const struct ctype *to = d_resolve(c, decl->field.type);
	const struct ctype *from = d_resolve(c, decl->input.type);
	struct code outer = d_begin_dry_run(c);

	if (to->kind != CTYPE_RECORD)
		d_fail(c, decl->field.at, NULL,
		       "a translator gives a struct or a union, and %s is neither",
		       to->name);
	vec_for_each(other, &c->user.translators)
		if (d_same_type(to, (*other)->field.type->resolved) &&
		    d_same_type(from, (*other)->input.type->resolved))
			d_fail(c, decl->field.at, NULL,
			       "there is a translator from %s to %s already",
			       from->name, to->name);
	add_placeholder(c, &decl->input);
	vec_for_each(member, &decl->members) {
		for (struct field *f = decl->members.items; f < member; f++)
			if (!strcmp(f->name, member->name))
				d_fail(c, member->at, NULL,
				       "%s has been given a value already",
				       f->name);
		d_value_as(c, member->value,
			   d_find_member(c, to, member->name, member->at).type,
			   member->name);
	}
	c->code = outer;
}

void d_declare(struct compiler *c, struct decl *decl)
{
	struct position at = decl->field.at;
	struct namespace *space = d_namespace(c, at);

	if (space == &c->user)
		c->code.b.at = at;
	switch (decl->kind) {
	case DECL_TYPE:
		d_resolve(c, decl->field.type);
		break;
	case DECL_TYPEDEF:
		declare_typedef(c, decl);
		break;
	case DECL_VARIABLE:
		declare_variable(c, decl);
		break;
	case DECL_EXTERN:
		map_put(c->arena, &space->externs, decl->field.name, decl);
		break;
	case DECL_TRANSLATOR:
		if (space == &c->user)
			check_translator(c, decl);
		vec_push(c->arena, &space->translators, decl);
		break;
	case DECL_PROBE:
		vec_push(c->arena, &c->probe_decls, decl->probe);
		break;
	default:
		declare_expansion(c, decl);
	}
}
