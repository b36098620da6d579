// SPDX-License-Identifier: GPL-2.0
/* Checks the structs and unions that a program declares or uses. */
#include <sys/param.h>

#include "lang/d/compiler.h"

static bool look_up(struct compiler *c, const struct record *record,
		    const char *name, struct member *member)
{
	struct member_search search = { .name = name };
	bool found = ctype_find_member(&c->env->points->types, record, &search);

	d_count_steps(c, search.steps);
	*member = search.found;
	return found;
}

struct member d_find_member(struct compiler *c, const struct ctype *type,
			    const char *name, struct position at)
{
	const struct record *record = d_complete(c, type);
	struct suggestion near = {};
	struct member member;

	if (look_up(c, record, name, &member))
		return member;
	near.best = ctype_nearest_member(&c->env->points->types, record, name);
	d_fail(c, at, did_you_mean(c->arena, &near), "%s has no member '%s'",
	       type->name, name);
}

static uint32_t bit_width(struct compiler *c, const struct field *field,
			  const struct ctype *type)
{
	int64_t bits = d_constant(c, field->value, "a bit-field's width");

	if (type->kind != CTYPE_INT)
		d_fail(c, field->at, NULL,
		       "a bit-field is an integer, and this is %s", type->name);
	if (bits < !!field->name || bits > type->size * 8L)
		d_fail(c, field->value->at, NULL,
		       "a bit-field of type %s has from 1 to %u bits",
		       type->name, type->size * 8);
	return bits;
}

static void add_member(struct compiler *c, struct record *record,
		       const struct field *field)
{
	struct member member = { .name = field->name,
				 .type = d_resolve(c, field->type) };
	struct member earlier;
	uint32_t alignment;
	uint64_t width;

	c->code.b.at = field->at.source->library ? c->code.b.at : field->at;
	alignment = d_alignment_of(c, member.type);
	record->depth = MAX(record->depth, d_depth_around(c, member.type));
	member.bits = field->value ? bit_width(c, field, member.type) : 0;
	width = field->value ? member.bits : d_size_of(c, member.type) * 8ull;
	if (field->name && look_up(c, record, field->name, &earlier))
		d_fail(c, field->at, NULL, "there is a member '%s' already",
		       field->name);
	if (!field->name && !field->value && member.type->kind != CTYPE_RECORD)
		d_fail(c, field->at, NULL, "this member has no name");
	ctype_add_member(&c->env->points->types, record, member, width,
			 alignment);
}

static void lay_out(struct compiler *c, struct record *record)
{
	const struct type_expr *declaration = record->declaration;

	record->state = RECORD_OPEN;
	vec_for_each(field, &declaration->fields)
		add_member(c, record, field);
	ctype_close_record(record);
	if (record->size > INT32_MAX)
		d_fail(c, declaration->at, NULL,
		       "this type is larger than 2 GB");
}

struct record *d_complete(struct compiler *c, const struct ctype *type)
{
	struct record *record = type->record;

	if (record->state == RECORD_OPEN)
		d_fail(c, c->code.b.at, "make the member a pointer",
		       "%s would contain itself", type->name);
	if (record->state == RECORD_INCOMPLETE && record->declaration)
		lay_out(c, record);
	if (!ctype_complete(&c->env->points->types, record))
		d_fail(c, c->code.b.at,
		       "define it before its use, or load the module that has it",
		       "neither the program nor the kernel defines %s",
		       type->name);
	return record;
}
