// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a chain of '->' and '[]'. Unlike C, SystemTap has no '.': its '->'
 * selects a member of a struct, of what a pointer points to, or of an array's
 * first element.
 */
#include "lang/stap/points/target.h"

static int select_member(struct ctypes *types, struct site_object *object,
			 const char *name, struct point_error *error)
{
	struct member_search search = { .name = name };
	const struct ctype *type = object->type;

	if (type->kind == CTYPE_ARRAY)
		type = type->target;
	if (!type->record || !ctype_complete(types, type->record)) {
		point_absent(error, -1, REASON_OTHER, "%s has no members",
			     type->name);
		return point_hint(
			error,
			"say what it points to with @cast(VALUE, \"TYPE\")->%s",
			name);
	}
	if (!ctype_find_member(types, type->record, &search)) {
		point_absent(error, -1, REASON_OTHER, "%s has no member '%s'",
			     type->name, name);
		return point_suggest(
			error, ctype_nearest_member(types, type->record, name));
	}
	object_member(object, &search.found);
	return 0;
}

static int step(struct points *points, struct site_object *object,
		bool pointed_at, const char *member, unsigned int index,
		struct point_error *error)
{
	if (object->type->kind == CTYPE_POINTER && (member || !pointed_at)) {
		/* @cast(p, "pointer_typedef") is that pointer already. */
		if (pointed_at)
			object->type = object->type->target;
		else if (object_dereference(object, error))
			return -1;
		pointed_at = true;
	}
	if (member)
		return select_member(points_types(points), object, member,
				     error);
	if (!pointed_at && object->type->kind != CTYPE_ARRAY)
		return point_absent(error, -1, REASON_OTHER,
				    "%s is not an array or a pointer",
				    object->type->name);
	if (!pointed_at)
		object->type = object->type->target;
	return object_index(points, object, index, error);
}

/* An array's value is its address, as in C. */
static int finish(struct site_object *object, bool pointed_at,
		  const struct target_path *path, struct point_error *error)
{
	const struct ctype *pointee = object->type;
	bool is_array = pointee->kind == CTYPE_ARRAY;
	bool address = pointed_at || path->address || is_array;

	if (address ? object_address(object, error) :
		      object_load(object, error)) {
		if (error->reason == REASON_NOT_SCALAR)
			point_hint(error, "choose a member with '->'%s",
				   object->storage == OBJECT_MEMORY ?
					   ", or take its address with '&'" :
					   "");
		return -1;
	}
	if (!address || (is_array && !path->address))
		pointee = pointee->target;
	if (path->pointee && pointee && pointee->kind != CTYPE_VOID)
		*path->pointee = pointee;
	return 0;
}

int follow_chain(struct points *points, struct site_object *object,
		 bool pointed_at, const struct target_path *path,
		 struct access_plan *plan, struct point_error *error)
{
	int status = 0;
	size_t i;

	for (i = 0; !status && i < path->count; i++, pointed_at = false)
		status = step(points, object, pointed_at,
			      path->accesses[i].member, i, error);
	if (!status && path->pretty)
		status = pretty_print(points, object,
				      !pointed_at && !path->address,
				      path->pretty, error);
	else if (!status)
		status = finish(object, pointed_at, path, error);
	if (status) {
		error->index = (int)i - 1;
		return -1;
	}
	if (object->plan.too_long)
		return point_fail(error, -1, "this chain is too long");
	*plan = object->plan;
	return 0;
}
