// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a chain of '->' and '[]'. Unlike C, SystemTap has no '.': its '->'
 * selects a member of a struct, of what a pointer points to, or of an array's
 * first element.
 */
#include "lang/stap/points/target.h"

static int select_member(struct target *t, const char *name)
{
	struct ctypes *types = &t->points->types;
	struct member_search search = { .name = name };
	const struct ctype *type = t->object.type;

	if (type->kind == CTYPE_ARRAY)
		type = type->target;
	if (!type->record || !ctype_complete(types, type->record)) {
		point_absent(&t->error, -1, NULL, "%s has no members",
			     type->name);
		return point_hint(
			&t->error,
			"say what it points to with @cast(VALUE, \"TYPE\")->%s",
			name);
	}
	if (!ctype_find_member(types, type->record, &search)) {
		point_absent(&t->error, -1, NULL, "%s has no member '%s'",
			     type->name, name);
		return point_suggest(&t->error,
				     ctype_nearest_member(types, type->record,
							  name));
	}
	object_member(&t->object, &search.found);
	return 0;
}

static int step(struct target *t, bool pointed_at, unsigned int index)
{
	struct site_object *object = &t->object;
	const char *member = t->members[index];

	if (object->type->kind == CTYPE_POINTER && (member || !pointed_at)) {
		/* @cast(p, "pointer_typedef") is that pointer already. */
		if (pointed_at)
			object->type = object->type->target;
		else if (object_dereference(object, &t->error))
			return -1;
		pointed_at = true;
	}
	if (member)
		return select_member(t, member);
	if (!pointed_at && object->type->kind != CTYPE_ARRAY)
		return point_absent(&t->error, -1, NULL,
				    "%s is not an array or a pointer",
				    object->type->name);
	if (!pointed_at)
		object->type = object->type->target;
	return object_index(t->points, object, index, &t->error);
}

/* An array's value is its address, as in C. */
static int finish(struct target *t, bool pointed_at)
{
	struct site_object *object = &t->object;
	const struct ctype *pointee = object->type;
	bool is_array = pointee->kind == CTYPE_ARRAY;
	bool address = pointed_at || t->address || is_array;

	if (address ? object_address(object, &t->error) :
		      object_load(object, &t->error)) {
		if (t->error.reason == REASON_NOT_SCALAR)
			point_hint(&t->error, "choose a member with '->'%s",
				   object->storage == OBJECT_MEMORY ?
					   ", or take its address with '&'" :
					   "");
		return -1;
	}
	if (!address || (is_array && !t->address))
		pointee = pointee->target;
	if (pointee && pointee->kind != CTYPE_VOID)
		t->pointee = pointee;
	return 0;
}

int follow_chain(struct target *t, bool pointed_at)
{
	int status = 0;
	size_t i;

	for (i = 0; !status && i < t->count; i++, pointed_at = false)
		status = step(t, pointed_at, i);
	if (!status)
		status = t->pretty ?
				 pretty_print(t, !pointed_at && !t->address) :
				 finish(t, pointed_at);
	if (status)
		t->error.index = (int)i - 1;
	else if (t->object.plan.too_long)
		return point_fail(&t->error, -1, NULL,
				  "this chain is too long");
	return status;
}
