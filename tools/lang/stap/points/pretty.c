// SPDX-License-Identifier: GPL-2.0
/* $var$ and $var$$: an object, taken apart into text and plain values. */
#include <string.h>

#include "compiler/probes/variables/object.h"

#define MAX_NESTING 16

static void show(struct target_walk w, struct target_show *out,
		 unsigned int depth);

static void say(struct target_walk *w, struct target_show *out,
		const char *text)
{
	vec_push(&w->points->arena, out, (struct target_piece){ .text = text });
	out->left -= (long)strlen(text);
}

/* Each value has a copy of the plan so far, and ends it in its own way. */
static void show_value(struct target_walk w, struct target_show *out,
		       char conversion, uint32_t most)
{
	struct target_plan *plan =
		arena_copy(&w.points->arena, w.plan, sizeof(*plan));
	struct point_error ignored;

	w.plan = plan;
	w.error = &ignored;
	if (target_walk(&w, &(struct target_path){ 0 })) {
		say(&w, out, "?");
		return;
	}
	vec_push(&w.points->arena, out,
		 (struct target_piece){ .plan = plan,
					.conversion = conversion,
					.most = most,
					.user = w.debuginfo });
	out->left--;
}

static bool is_char(const struct target_walk *w, uint32_t id)
{
	const struct btf_type *type = types_resolve(w->types, id);

	return btf_is_int(type) &&
	       !strcmp(types_text(w->types, type->name_off), "char");
}

static void show_members(struct target_walk *w, const struct btf_type *type,
			 struct target_show *out, unsigned int depth)
{
	say(w, out, "{");
	for (int i = 0; i < btf_vlen(type) && out->left > 0; i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *name = types_text(w->types, member->name_off);
		struct target_walk part = *w;

		part.id = member->type;
		part.offset += btf_member_bit_offset(type, i);
		part.bits = btf_member_bitfield_size(type, i);
		if (*name)
			name = arena_printf(&w->points->arena, ".%s=", name);
		else if (btf_is_union(types_resolve(w->types, part.id)))
			name = "<union>=";
		else
			name = "<class>=";
		say(w, out, i ? ", " : "");
		say(w, out, name);
		show(part, out, depth + 1);
	}
	say(w, out, "}");
}

static void show_array(struct target_walk w, const struct btf_array *array,
		       struct target_show *out, unsigned int depth)
{
	w.id = array->type;
	say(&w, out, "[");
	show(w, out, depth + 1);
	say(&w, out, array->nelems > 1 ? ", ...]" : "]");
}

static void show(struct target_walk w, struct target_show *out,
		 unsigned int depth)
{
	const struct btf_type *type = types_resolve(w.types, w.id);
	bool opens = !depth || (out->level > 1 && depth < MAX_NESTING);
	const struct btf_array *array = btf_is_array(type) ? btf_array(type) :
							     NULL;

	if (btf_is_composite(type) && opens)
		show_members(&w, type, out, depth);
	else if (btf_is_composite(type))
		say(&w, out, "{...}");
	else if (array && array->nelems && is_char(&w, array->type))
		show_value(w, out, 's', array->nelems);
	else if (array && array->nelems && opens)
		show_array(w, array, out, depth);
	else if (array)
		say(&w, out, "[...]");
	else if (btf_is_ptr(type))
		show_value(w, out, is_char(&w, type->type) ? 's' : 'x',
			   SONDE_MAX_STRING);
	else if (is_char(&w, w.id) && !w.bits)
		show_value(w, out, 'c', 0);
	else
		show_value(w, out, types_signed(w.types, w.id) ? 'd' : 'u', 0);
}

void target_show(struct target_walk *w, struct target_show *out)
{
	const struct btf_type *type = types_resolve(w->types, w->id);

	if (!out->level && btf_is_composite(type))
		say(w, out, "{...}");
	else if (!out->level)
		show_value(*w, out, 'x', 0);
	else
		show(*w, out, 0);
}

bool target_shows_pointee(const struct target_walk *w)
{
	const struct btf_type *type = types_resolve(w->types, w->id);

	return btf_is_ptr(type) && !is_char(w, type->type) &&
	       types_size(w->types, type->type);
}
