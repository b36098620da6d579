// SPDX-License-Identifier: GPL-2.0
/* Inlines, translators and the library's functions. All are expanded in place. */
#include <string.h>
#include <sys/param.h>

#include "lang/d/lower/action.h"

void d_add_local(struct compiler *c, const char *name, struct value value)
{
	struct local local = { name, value, c->code.expansion.locals };

	c->code.expansion.locals = arena_dup(c->arena, &local);
}

struct value d_new_local(struct compiler *c, struct value value)
{
	struct value local = d_temporary(c, value.type);

	ir_move(d_builder(c), local.ir, value.ir);
	local.storage = STORAGE_LOCAL;
	local.space = value.space;
	return local;
}

const char *d_argument_name(struct compiler *c, const struct expr *call,
			    size_t index)
{
	if (call->kind == EXPR_INDEX)
		return arena_printf(c->arena, "key %zu of %s", index + 1,
				    call->left->text);
	return arena_printf(c->arena, "argument %zu of %s()", index + 1,
			    call->text);
}

void d_check_arity(struct compiler *c, const struct expr *call, size_t least,
		   size_t most)
{
	size_t count = call->list.count;
	const char *range = arena_printf(c->arena, "%zu", least);

	if (count >= least && count <= most)
		return;
	if (most == SIZE_MAX)
		range = arena_printf(c->arena, "at least %zu", least);
	else if (most > least)
		range = arena_printf(c->arena, "%zu to %zu", least, most);
	d_fail(c, call->at, NULL, "%s takes %s argument%s, and this has %zu",
	       call->text ? arena_printf(c->arena, "%s()", call->text) :
			    call->left->text,
	       range, (most == SIZE_MAX ? least : most) == 1 ? "" : "s", count);
}

/* For a call that fits none of a name's overloads. */
void d_reject_arity(struct compiler *c, const struct expr *call, size_t least,
		    size_t most)
{
	d_check_arity(c, call, least, most);
	d_fail(c, call->at, NULL, "%s() does not take %zu arguments",
	       call->text, call->list.count);
}

struct value d_argument(struct compiler *c, const struct expr *call,
			size_t index, const struct ctype *type, bool address)
{
	const struct expr *e = call->list.items[index];
	struct value value = d_value(c, e);

	if (address && value.type->target)
		return d_convert(c, value, type);
	return d_coerce(c, e, value, type, d_argument_name(c, call, index));
}

/* Starts an expansion that sees @parameters alone. Returns the one around it. */
static struct expansion bind(struct compiler *c, const struct expr *use,
			     const struct field_list *parameters, bool copies)
{
	struct value *values =
		arena_array(c->arena, struct value, parameters->count + 1);
	struct expansion outer;

	for (size_t i = 0; i < parameters->count; i++) {
		const struct ctype *type =
			d_resolve(c, parameters->items[i].type);

		/* A subroutine takes an address as a pointer or as a number. */
		values[i] = d_argument(c, use, i, type,
				       !strcmp(type->name, "uintptr_t"));
	}
	outer = c->code.expansion;
	c->code.expansion = (struct expansion){};
	for (size_t i = 0; i < parameters->count; i++)
		if (parameters->items[i].name)
			d_add_local(c, parameters->items[i].name,
				    copies ? d_new_local(c, values[i]) :
					     values[i]);
	return outer;
}

struct value d_expand_inline(struct compiler *c, const struct decl *decl,
			     const struct expr *use)
{
	struct type_expr *type = decl->field.type;
	struct field_list parameters = {};
	struct expansion outer;
	struct value value;

	if (type->kind == TYPE_EXPR_MAP) {
		parameters = type->fields;
		type = type->inner;
		d_check_arity(c, use, parameters.count, parameters.count);
	}
	outer = bind(c, use, &parameters, false);
	value = d_value_as(c, decl->field.value, d_resolve(c, type),
			   decl->field.name);
	c->code.expansion = outer;
	return value;
}

static const struct decl *find_among(struct compiler *c,
				     const struct namespace *space,
				     struct value from, const struct ctype *to,
				     bool exactly)
{
	vec_for_each(item, &space->translators) {
		const struct ctype *input;

		if (!d_same_type(d_resolve(c, (*item)->field.type), to))
			continue;
		input = d_resolve(c, (*item)->input.type);
		if (exactly ? d_same_type(from.type, input) :
			      d_converts(from, input))
			return *item;
	}
	return NULL;
}

const struct decl *d_find_translator(struct compiler *c, struct position at,
				     struct value from, const struct ctype *to)
{
	const struct namespace *own = d_namespace(c, at);

	to = to->target ?: to;
	return find_among(c, own, from, to, true)		  ?:
		       find_among(c, &c->library, from, to, true) ?:
		       find_among(c, own, from, to, false)	  ?:
		       find_among(c, &c->library, from, to, false);
}

struct value d_translate(struct compiler *c, struct position at,
			 struct value from, const struct ctype *to)
{
	const struct decl *translator = d_find_translator(c, at, from, to);

	if (!translator)
		d_fail(c, at,
		       "declare one: translator OUT < IN x > { member = ...; };",
		       "there is no translator from %s to %s", from.type->name,
		       to->name);
	from = d_convert(c, from, d_resolve(c, translator->input.type));
	return (struct value){ .type = to,
			       .storage = STORAGE_TRANSLATION,
			       .translator = translator,
			       .input = arena_dup(c->arena, &from) };
}

struct value d_translated_member(struct compiler *c, struct value translation,
				 const char *name, struct position at)
{
	const struct ctype *type =
		d_find_member(c, translation.type, name, at).type;
	const struct decl *translator = translation.translator;
	struct expansion outer = c->code.expansion;
	struct value value;

	vec_for_each(member, &translator->members) {
		if (strcmp(member->name, name) != 0)
			continue;
		c->code.expansion = (struct expansion){};
		d_add_local(c, translator->input.name, *translation.input);
		value = d_value_as(c, member->value, type, name);
		c->code.expansion = outer;
		return value;
	}
	d_fail(c, at, NULL, "the translator to %s gives %s no value",
	       translation.type->name, name);
}

static const struct decl *overload_for(struct compiler *c,
				       const struct decl *decl,
				       const struct expr *call)
{
	size_t least = SIZE_MAX, most = 0;

	for (; decl; decl = decl->overload) {
		size_t count = decl->field.type->fields.count;

		if (count == call->list.count)
			return decl;
		least = MIN(least, count);
		most = MAX(most, count);
	}
	d_reject_arity(c, call, least, most);
}

static struct value expand_function(struct compiler *c, const struct decl *decl,
				    const struct expr *call)
{
	const struct ctype *type = d_resolve(c, decl->field.type->inner);
	struct expansion outer = bind(c, call, &decl->field.type->fields, true);
	struct ir_builder *b = d_builder(c);
	struct value result = d_temporary(c, type);

	c->code.expansion.result = result;
	c->code.expansion.done = ir_new_label(b);
	d_lower_statements(c, decl->body);
	ir_place(b, c->code.expansion.done);
	result.space = c->code.expansion.result.space;
	c->code.expansion = outer;
	return result;
}

struct value d_call(struct compiler *c, const struct expr *e)
{
	const struct entity *entity =
		d_find_entity(c, e->at, SCOPE_GLOBAL, e->text);
	struct suggestion near = { .wanted = e->text };
	struct value result;

	if (entity && entity->kind == ENTITY_FUNCTION)
		return expand_function(c, overload_for(c, entity->decl, e), e);
	if (d_call_builtin(c, e, &result))
		return result;
	d_reject_action_as_value(c, e);
	d_reject_unsupported(c, e);
	if (entity)
		d_fail(c, e->at, "leave the parentheses out",
		       "%s is not a function", e->text);
	if (d_call_shared(c, e, &result))
		return result;
	d_suggest_builtins(&near);
	d_suggest_actions(&near);
	d_suggest_names(c, SCOPE_GLOBAL, &near);
	library_suggest(c->arena, &near);
	d_fail(c, e->at, did_you_mean(c->arena, &near),
	       "there is no function %s()", e->text);
}
