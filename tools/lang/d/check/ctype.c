// SPDX-License-Identifier: GPL-2.0
/* D's built-in types, and its rules for sizes, promotion and equality. */
#include <string.h>

#include "lang/d/compiler.h"

#define MAX_DEPTH 100

#define INTEGER(text, bytes, sign)                                  \
	{                                                           \
		.kind = CTYPE_INT, .name = (text), .size = (bytes), \
		.is_signed = (sign)                                 \
	}

const struct ctype d_void = { .kind = CTYPE_VOID, .name = "void" };
const struct ctype d_char = INTEGER("char", 1, true);
const struct ctype d_int = INTEGER("int", 4, true);
const struct ctype d_long = INTEGER("long", 8, true);
const struct ctype d_ulong = INTEGER("unsigned long", 8, false);
const struct ctype d_string = { .kind = CTYPE_STRING, .name = "string" };

static const struct ctype *const basics[] = {
	&d_void,
	&d_char,
	&d_int,
	&d_long,
	&d_ulong,
	&d_string,
	&(struct ctype)INTEGER("unsigned char", 1, false),
	&(struct ctype)INTEGER("short", 2, true),
	&(struct ctype)INTEGER("unsigned short", 2, false),
	&(struct ctype)INTEGER("unsigned int", 4, false),
	&(struct ctype)INTEGER("long long", 8, true),
	&(struct ctype)INTEGER("unsigned long long", 8, false),
	&(struct ctype){ .kind = CTYPE_FLOAT, .name = "float", .size = 4 },
	&(struct ctype){ .kind = CTYPE_FLOAT, .name = "double", .size = 8 },
	&(struct ctype){ .kind = CTYPE_FLOAT,
			 .name = "long double",
			 .size = 16 },
};

const struct ctype *d_basic_type(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(basics); i++)
		if (!strcmp(basics[i]->name, name))
			return basics[i];
	return NULL;
}

const struct ctype *d_integer_type(uint32_t size, bool is_signed)
{
	for (size_t i = 0; i < ARRAY_SIZE(basics); i++)
		if (basics[i]->kind == CTYPE_INT && basics[i]->size == size &&
		    basics[i]->is_signed == is_signed)
			return basics[i];
	return &d_long;
}

uint32_t d_depth_around(struct compiler *c, const struct ctype *type)
{
	uint32_t depth = type->record ? type->record->depth : type->depth;

	if (depth >= MAX_DEPTH)
		d_fail(c, c->code.b.at, NULL,
		       "this type is nested more than %d deep", MAX_DEPTH);
	return depth + 1;
}

const struct ctype *d_pointer_to(struct compiler *c, const struct ctype *type)
{
	struct ctype pointer = ctype_pointer_to(c->arena, type);

	pointer.depth = d_depth_around(c, type);
	return arena_dup(c->arena, &pointer);
}

const struct ctype *d_array_of(struct compiler *c, const struct ctype *type,
			       uint32_t count)
{
	struct ctype array = ctype_array_of(c->arena, type, count);

	array.depth = d_depth_around(c, type);
	return arena_dup(c->arena, &array);
}

uint32_t d_size_of(struct compiler *c, const struct ctype *type)
{
	uint64_t size;

	switch (type->kind) {
	case CTYPE_ARRAY:
		size = (uint64_t)type->count * d_size_of(c, type->target);
		if (size > INT32_MAX)
			d_fail(c, c->code.b.at, NULL, "%s is larger than 2 GB",
			       type->name);
		return size;
	case CTYPE_RECORD:
		return d_complete(c, type)->size;
	case CTYPE_STRING:
		return c->options[D_STRSIZE];
	case CTYPE_VOID:
	case CTYPE_FUNCTION:
	case CTYPE_STACK:
	case CTYPE_SYMBOL:
		d_fail(c, c->code.b.at, NULL, "the type %s has no size",
		       type->name);
	default:
		return type->size;
	}
}

uint32_t d_alignment_of(struct compiler *c, const struct ctype *type)
{
	if (type->kind == CTYPE_ARRAY)
		return d_alignment_of(c, type->target);
	if (type->kind == CTYPE_RECORD)
		return ctype_alignment(d_complete(c, type));
	return type->kind == CTYPE_STRING ? 1 : d_size_of(c, type);
}

const struct ctype *d_promote(const struct ctype *type)
{
	return type->size < d_int.size ? &d_int : type;
}

const struct ctype *d_common_type(const struct ctype *a, const struct ctype *b)
{
	a = d_promote(a);
	b = d_promote(b);
	if (a->size != b->size)
		return a->size > b->size ? a : b;
	return b->is_signed ? a : b;
}

bool d_same_type(const struct ctype *a, const struct ctype *b)
{
	if (a->kind == CTYPE_STACK || a->kind == CTYPE_SYMBOL)
		return a->kind == b->kind && a->user == b->user &&
		       a->style == b->style;
	return ctype_same(a, b);
}

bool d_is_text(const struct ctype *type)
{
	return type->kind == CTYPE_STRING ||
	       (type->target && d_same_type(type->target, &d_char));
}

struct ir_type d_ir_type(const struct ctype *type)
{
	if (type->kind == CTYPE_STRING || type->kind == CTYPE_STACK)
		return IR_TEXT;
	if (type->kind == CTYPE_INT)
		return IR_INTEGER(type->size * 8, type->is_signed);
	return IR_ULONG;
}
