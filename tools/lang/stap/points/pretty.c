// SPDX-License-Identifier: GPL-2.0
/* $var$ and $var$$: takes an object apart into text and plain values. */
#include <string.h>

#include "lang/stap/points/target.h"

#define MAX_NESTING 16

static void add_object(struct target *t, struct site_object object,
		       unsigned int depth);

static void add_text(struct target *t, const char *text)
{
	vec_add(&t->points->arena, t->pretty)->text = text;
	t->pretty->left -= (long)strlen(text);
}

/* Each value has its own copy of the plan so far, and finishes that. */
static void add_value(struct target *t, struct site_object object,
		      char conversion, uint32_t most)
{
	struct target value = { .points = t->points, .object = object };
	struct arena *arena = &t->points->arena;

	if (follow_chain(&value, false)) {
		add_text(t, "?");
		return;
	}
	vec_push(arena, t->pretty,
		 (struct pretty_piece){
			 .plan = arena_dup(arena, &value.object.plan),
			 .conversion = conversion,
			 .most = most,
			 .user = object.type->user });
	t->pretty->left--;
}

static void add_members(struct target *t, const struct site_object *object,
			unsigned int depth)
{
	const struct member_list *members =
		ctype_members(&t->points->types, object->type->record);

	add_text(t, "{");
	for (size_t i = 0; i < members->count && t->pretty->left > 0; i++) {
		const struct member *member = &members->items[i];
		struct site_object part = *object;

		add_text(t, i ? ", " : "");
		if (member->name)
			add_text(t, arena_printf(&t->points->arena,
						 ".%s=", member->name));
		else if (member->type->record->is_union)
			add_text(t, "<union>=");
		else
			add_text(t, "<class>=");
		object_member(&part, member);
		add_object(t, part, depth + 1);
	}
	add_text(t, "}");
}

static void add_array(struct target *t, struct site_object object,
		      unsigned int depth)
{
	bool more = object.type->count > 1;

	object.type = object.type->target;
	add_text(t, "[");
	add_object(t, object, depth + 1);
	add_text(t, more ? ", ...]" : "]");
}

static void add_object(struct target *t, struct site_object object,
		       unsigned int depth)
{
	bool opens = !depth || (t->pretty->level > 1 && depth < MAX_NESTING);
	const struct ctype *type = object.type;

	if (type->record && opens &&
	    ctype_complete(&t->points->types, type->record))
		add_members(t, &object, depth);
	else if (type->record)
		add_text(t, "{...}");
	else if (type->count && type->target->is_char)
		add_value(t, object, 's', type->count);
	else if (type->count && opens)
		add_array(t, object, depth);
	else if (type->kind == CTYPE_ARRAY)
		add_text(t, "[...]");
	else if (type->kind == CTYPE_POINTER)
		add_value(t, object, type->target->is_char ? 's' : 'x',
			  SONDE_MAX_STRING);
	else if (type->is_char && !object.bits)
		add_value(t, object, 'c', 0);
	else
		add_value(t, object, type->is_signed ? 'd' : 'u', 0);
}

int pretty_print(struct target *t, bool may_follow)
{
	const struct ctype *type = t->object.type;

	/* Strings, and pointers to void or to opaque types, stay as they are. */
	if (may_follow && t->pretty->level && type->kind == CTYPE_POINTER &&
	    !type->target->is_char && type->target->size &&
	    object_dereference(&t->object, &t->error))
		return -1;
	if (t->pretty->level)
		add_object(t, t->object, 0);
	else if (type->record)
		add_text(t, "{...}");
	else
		add_value(t, t->object, 'x', 0);
	return 0;
}
