// SPDX-License-Identifier: GPL-2.0
/* Structs and unions: their layout, as the x86-64 ABI has it, and their members. */
#include <string.h>
#include <sys/param.h>

#include "lang/d/compiler.h"
#include "object/btf.h"

static bool look_up(struct compiler *c, const struct record *record,
		    const char *name, struct member *found,
		    struct suggestion *near)
{
	vec_for_each(member, &record->members) {
		d_spend(c, 1);
		if (member->name && !strcmp(member->name, name)) {
			*found = *member;
			return true;
		}
		if (member->name && near)
			suggest(near, member->name);
		if (!member->name && look_up(c, d_complete(c, member->type),
					     name, found, near)) {
			found->offset += member->offset;
			return true;
		}
	}
	return false;
}

struct member d_find_member(struct compiler *c, const struct ctype *type,
			    const char *name, struct position at)
{
	const struct record *record = d_complete(c, type);
	struct suggestion near = { .wanted = name };
	struct member member;

	if (look_up(c, record, name, &member, NULL))
		return member;
	look_up(c, record, name, &member, &near);
	d_fail(c, at, d_did_you_mean(c, &near), "%s has no member '%s'",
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

/* @end is that of the members so far, in bits. Returns this one's. */
static uint64_t place(struct compiler *c, struct record *record,
		      const struct field *field, uint64_t end)
{
	struct member member = { .name = field->name,
				 .type = d_resolve(c, field->type) },
		      twin;
	uint64_t unit, width;

	c->code.b.at = field->at.source->library ? c->code.b.at : field->at;
	unit = d_alignment_of(c, member.type) * 8ull;
	record->depth = MAX(record->depth, d_depth_around(c, member.type));
	member.bits = field->value ? bit_width(c, field, member.type) : 0;
	width = field->value ? member.bits : d_size_of(c, member.type) * 8ull;
	member.offset = record->is_union ? 0 : end;
	if (!member.bits || member.offset % unit + width > unit)
		member.offset = roundup(member.offset, unit);
	if (field->name && look_up(c, record, field->name, &twin, NULL))
		d_fail(c, field->at, NULL, "there is a member '%s' already",
		       field->name);
	if (!field->name && !field->value && member.type->kind != CTYPE_RECORD)
		d_fail(c, field->at, NULL, "this member has no name");
	if (field->name || !field->value) {
		vec_push(c->arena, &record->members, member);
		record->alignment = MAX(record->alignment, unit / 8);
	}
	return MAX(end, member.offset + width);
}

static void lay_out(struct compiler *c, struct record *record)
{
	uint64_t end = 0;

	record->alignment = 1;
	vec_for_each(field, &record->definition->fields)
		end = place(c, record, field, end);
	end = roundup(end, record->alignment * 8ull) / 8;
	if (end > INT32_MAX)
		d_fail(c, record->definition->at, NULL,
		       "this type is larger than 2 GB");
	record->size = end;
}

const struct record *d_complete(struct compiler *c, const struct ctype *type)
{
	struct record *record = type->record;

	if (record->state == RECORD_COMPLETE)
		return record;
	if (record->state == RECORD_OPEN)
		d_fail(c, c->code.b.at, "make the member a pointer",
		       "%s would contain itself", type->name);
	if (!record->definition && !record->origin.types)
		record->origin = d_find_kernel_type(c, record->module,
						    record->tag,
						    record->is_union ?
							    TYPES_KIND(UNION) :
							    TYPES_KIND(STRUCT));
	if (!record->definition && !record->origin.types)
		d_fail(c, c->code.b.at,
		       "define it before its use, or load the module that has it",
		       "neither the program nor the kernel defines %s",
		       type->name);
	record->state = RECORD_OPEN;
	if (record->definition)
		lay_out(c, record);
	else
		d_import_members(c, record);
	record->state = RECORD_COMPLETE;
	return record;
}
