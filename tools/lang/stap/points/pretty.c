// SPDX-License-Identifier: GPL-2.0
/* $var$ and $var$$: takes an object apart into text and plain values. */
#include <string.h>

#include "lang/stap/points/target.h"

#define MAX_NESTING 16

struct pretty_printer {
	struct points *points;
	struct arena *arena;
	struct pretty_text *out;
};

static void add_object(struct pretty_printer *p, struct site_object object,
		       unsigned int depth);

static void add_text(struct pretty_printer *p, const char *text)
{
	vec_push(p->arena, p->out, (struct pretty_piece){ .text = text });
	p->out->left -= (long)strlen(text);
}

/* Each value has its own copy of the plan so far, and finishes that. */
static void add_value(struct pretty_printer *p, struct site_object object,
		      char conversion, uint32_t most)
{
	struct access_plan *plan = arena_new(p->arena, struct access_plan);
	struct point_error ignored;

	if (follow_chain(p->points, &object, false, &(struct target_path){ 0 },
			 plan, &ignored)) {
		add_text(p, "?");
		return;
	}
	vec_push(p->arena, p->out,
		 (struct pretty_piece){ .plan = plan,
					.conversion = conversion,
					.most = most,
					.user = object.type->user });
	p->out->left--;
}

static void add_members(struct pretty_printer *p,
			const struct site_object *object, unsigned int depth)
{
	const struct member_list *members =
		ctype_members(points_types(p->points), object->type->record);

	add_text(p, "{");
	for (size_t i = 0; i < members->count && p->out->left > 0; i++) {
		const struct member *member = &members->items[i];
		struct site_object part = *object;

		add_text(p, i ? ", " : "");
		if (member->name)
			add_text(p,
				 arena_printf(p->arena, ".%s=", member->name));
		else if (member->type->record->is_union)
			add_text(p, "<union>=");
		else
			add_text(p, "<class>=");
		object_member(&part, member);
		add_object(p, part, depth + 1);
	}
	add_text(p, "}");
}

static void add_array(struct pretty_printer *p, struct site_object object,
		      unsigned int depth)
{
	bool more = object.type->count > 1;

	object.type = object.type->target;
	add_text(p, "[");
	add_object(p, object, depth + 1);
	add_text(p, more ? ", ...]" : "]");
}

static void add_object(struct pretty_printer *p, struct site_object object,
		       unsigned int depth)
{
	bool opens = !depth || (p->out->level > 1 && depth < MAX_NESTING);
	const struct ctype *type = object.type;

	if (type->record && opens &&
	    ctype_complete(points_types(p->points), type->record))
		add_members(p, &object, depth);
	else if (type->record)
		add_text(p, "{...}");
	else if (type->count && type->target->is_char)
		add_value(p, object, 's', type->count);
	else if (type->count && opens)
		add_array(p, object, depth);
	else if (type->kind == CTYPE_ARRAY)
		add_text(p, "[...]");
	else if (type->kind == CTYPE_POINTER)
		add_value(p, object, type->target->is_char ? 's' : 'x',
			  SONDE_MAX_STRING);
	else if (type->is_char && !object.bits)
		add_value(p, object, 'c', 0);
	else
		add_value(p, object, type->is_signed ? 'd' : 'u', 0);
}

int pretty_print(struct points *points, struct site_object *object,
		 bool may_follow, struct pretty_text *out,
		 struct point_error *error)
{
	struct pretty_printer p = { points, points_arena(points), out };
	const struct ctype *type = object->type;

	/* Strings, and pointers to void or to opaque types, stay as they are. */
	if (may_follow && out->level && type->kind == CTYPE_POINTER &&
	    !type->target->is_char && type->target->size &&
	    object_dereference(object, error))
		return -1;
	if (out->level)
		add_object(&p, *object, 0);
	else if (type->record)
		add_text(&p, "{...}");
	else
		add_value(&p, *object, 'x', 0);
	return 0;
}
