// SPDX-License-Identifier: GPL-2.0
/* The members of structs and unions: finding them, and laying them out. */
#include <string.h>
#include <sys/param.h>

#include "compiler/ctype/ctype.h"
#include "object/btf.h"

/* Anonymous members can contain themselves, or multiply at each level. */
#define MAX_DEPTH 128
#define MAX_STEPS (1 << 20)

/* Of a record from BTF; NULL for one that a script declares. */
static const struct btf_type *btf_of(const struct record *record)
{
	struct ctype_origin from = record->origin;

	return record->declaration ? NULL : types_resolve(from.types, from.id);
}

static size_t member_count(const struct record *record)
{
	return btf_of(record) ? btf_vlen(btf_of(record)) :
				record->members.count;
}

/* "" if it has none. Valid until the next type is looked up. */
static const char *member_name(const struct record *record, size_t i)
{
	if (!btf_of(record))
		return record->members.items[i].name ?: "";
	return types_text(record->origin.types,
			  btf_members(btf_of(record))[i].name_off);
}

/* All but its name. This is what imports its type. */
static struct member member_at(struct ctypes *all, const struct record *record,
			       size_t i)
{
	const struct btf_type *type = btf_of(record);
	struct ctype_origin from = record->origin;

	if (!type)
		return record->members.items[i];
	from.id = btf_members(type)[i].type;
	return (struct member){ .type = ctype_import(all, from),
				.offset = btf_member_bit_offset(type, i),
				.bits = btf_member_bitfield_size(type, i) };
}

const struct member_list *ctype_members(struct ctypes *all,
					struct record *record)
{
	size_t count = record->members.count ? 0 : member_count(record);

	for (size_t i = 0; i < count; i++) {
		struct member member = member_at(all, record, i);
		const char *name = member_name(record, i);

		member.name = *name ? arena_strdup(all->arena, name) : NULL;
		if (member.name || member.type->record)
			vec_push(all->arena, &record->members, member);
	}
	return &record->members;
}

/* The kernel renames a member to __name when it should no longer be used. */
static void suggest_member(struct arena *arena, struct suggestion *near,
			   const char *name)
{
	if (!strcmp(name + strspn(name, "_"),
		    near->wanted + strspn(near->wanted, "_")))
		*near = (struct suggestion){ near->wanted, name, 0 };
	else
		suggest(near, name);
	if (near->best == name)
		near->best = arena_strdup(arena, name);
}

static bool find(struct ctypes *all, const struct record *record,
		 struct member_search *s, struct suggestion *near,
		 unsigned int depth)
{
	size_t count = depth < MAX_DEPTH ? member_count(record) : 0;

	for (size_t i = 0; i < count && s->steps++ < MAX_STEPS; i++) {
		const char *name = member_name(record, i);
		struct member inner;

		if (!strcmp(name, s->name)) {
			s->found = member_at(all, record, i);
			s->found.name = s->name;
			return true;
		}
		if (*name && near)
			suggest_member(all->arena, near, name);
		if (*name)
			continue;
		inner = member_at(all, record, i);
		if (inner.type->record &&
		    ctype_complete(all, inner.type->record) &&
		    find(all, inner.type->record, s, near, depth + 1)) {
			s->found.offset += inner.offset;
			return true;
		}
	}
	return false;
}

bool ctype_find_member(struct ctypes *all, const struct record *record,
		       struct member_search *search)
{
	return find(all, record, search, NULL, 0);
}

const char *ctype_nearest_member(struct ctypes *all,
				 const struct record *record, const char *name)
{
	struct suggestion near = { .wanted = name };

	find(all, record, &(struct member_search){ .name = name }, &near, 0);
	return near.best;
}

/* As in the System V ABIs, a bit-field does not cross a unit of its type. */
void ctype_add_member(struct ctypes *all, struct record *record,
		      struct member member, uint64_t width, uint32_t alignment)
{
	uint64_t unit = alignment * 8ull;

	member.offset = record->is_union ? 0 : record->end;
	if (!member.bits || member.offset % unit + width > unit)
		member.offset = roundup(member.offset, unit);
	record->end = MAX(record->end, member.offset + width);
	if (!member.name && !member.type->record)
		return;
	vec_push(all->arena, &record->members, member);
	record->alignment = MAX(record->alignment, alignment);
}

void ctype_close_record(struct record *record)
{
	record->alignment = MAX(record->alignment, 1);
	record->size = roundup(record->end, record->alignment * 8ull) / 8;
	record->state = RECORD_COMPLETE;
}
