// SPDX-License-Identifier: GPL-2.0
/* Steps through an object's members, elements and pointers, and loads it. */
#include "compiler/probes/variable.h"

void object_member(struct site_object *object, const struct member *member)
{
	object->type = member->type;
	object->offset += member->offset;
	object->bits = member->bits;
}

/* Takes the object's @bits out of the @loaded that the plan gives. */
static void extract(struct site_object *object, uint32_t shift, uint32_t bits,
		    uint32_t loaded)
{
	if (object->type->is_signed && bits < 64)
		plan_add(&object->plan, PLAN_SIGNED_BITS, shift, bits);
	else if (!object->type->is_signed && bits < loaded)
		plan_add(&object->plan, PLAN_BITS, shift, bits);
}

static int load_register(struct site_object *object, uint32_t bits,
			 struct point_error *error)
{
	bool result = object->storage == OBJECT_RESULT;
	uint64_t word = object->offset / 64;

	if (object->storage == OBJECT_REGISTERS && word < 2)
		word = object->words[word];
	else if (object->storage == OBJECT_REGISTERS)
		word = SONDE_MAX_ARGS;
	if (word >= (result ? 1 : SONDE_MAX_ARGS) ||
	    object->offset % 64 + bits > 64)
		return point_fail(
			error, FIELD_NONE, NULL,
			"this value is passed where a probe cannot see it");
	if (object->storage != OBJECT_VALUE)
		plan_add(&object->plan, PLAN_ARG,
			 result ? SONDE_ARG_RESULT : (int64_t)word, 0);
	extract(object, object->offset % 64, bits, 64);
	return 0;
}

static void add_offset(struct site_object *object)
{
	if (object->offset / 8)
		plan_add(&object->plan, PLAN_ADD, (int64_t)(object->offset / 8),
			 0);
}

int object_load(struct site_object *object, struct point_error *error)
{
	const struct ctype *type = object->type;
	uint32_t bits = object->bits ?: type->size * 8;
	uint32_t shift = object->offset % 8;
	uint32_t bytes = ctype_bytes_spanned(shift, bits);

	if (type->record)
		return point_fail_for(error, FIELD_NONE, REASON_NOT_SCALAR,
				      "%s is not a number or a pointer",
				      type->name);
	if (type->kind != CTYPE_INT && type->kind != CTYPE_POINTER)
		return point_fail(error, FIELD_NONE, NULL,
				  "a value of type %s cannot be read",
				  type->name);
	if (object->storage != OBJECT_MEMORY)
		return load_register(object, bits, error);
	add_offset(object);
	plan_add(&object->plan, type->user ? PLAN_READ_USER : PLAN_READ, bytes,
		 shift);
	extract(object, 0, bits, bytes * 8 - shift);
	return 0;
}

int object_dereference(struct site_object *object, struct point_error *error)
{
	if (object_load(object, error))
		return -1;
	object->type = object->type->target;
	object->storage = OBJECT_MEMORY;
	object->offset = 0;
	return 0;
}

int object_index(struct points *points, struct site_object *object,
		 unsigned int slot, struct point_error *error)
{
	struct record *record = object->type->record;
	uint64_t size = object->type->size;

	if (object->storage != OBJECT_MEMORY)
		return point_fail(
			error, FIELD_NONE, NULL,
			"an array that is passed by value cannot be indexed");
	if (record && ctype_complete(&points->types, record))
		size = record->size;
	if (!size)
		return point_fail(error, FIELD_NONE, NULL,
				  "the size of %s is not known",
				  object->type->name);
	plan_add(&object->plan, PLAN_INDEX, (int64_t)size, slot);
	return 0;
}

int object_address(struct site_object *object, struct point_error *error)
{
	if (object->storage != OBJECT_MEMORY || object->bits)
		return point_fail(error, FIELD_NONE, NULL, "%s has no address",
				  object->bits ? "a bit-field" :
						 "a value in a register");
	add_offset(object);
	return 0;
}
