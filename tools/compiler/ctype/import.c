// SPDX-License-Identifier: GPL-2.0
/*
 * Finds types by name in BTF and DWARF, and turns them into struct ctype.
 * A program's BTF grows and moves as its DWARF is read, so names are copied.
 */
#include <string.h>
#include <sys/param.h>

#include "compiler/ctype/ctype.h"
#include "host/kernel/kernel.h"
#include "object/dwarf/info.h"

/* Corrupt DWARF can define a pointer or a typedef in terms of itself. */
#define MAX_DEPTH 64

static const struct ctype *import(struct ctypes *all, struct ctype_origin from,
				  uint32_t id, unsigned int depth);

static struct record *import_record(struct ctypes *all,
				    struct ctype_origin from,
				    const struct btf_type *type)
{
	struct record *record = arena_new(all->arena, struct record);
	const char *tag = types_text(from.types, type->name_off);

	record->tag = *tag ? arena_strdup(all->arena, tag) : NULL;
	record->is_union = btf_is_fwd(type) ? btf_kflag(type) :
					      btf_is_union(type);
	record->origin = from;
	record->module = from.types->module;
	return record;
}

static struct ctype convert(struct ctypes *all, struct ctype_origin from,
			    const struct btf_type *type, unsigned int depth)
{
	struct ctype made = { .size = types_size(from.types, from.id) };

	if (btf_is_ptr(type))
		return ctype_pointer_to(all->arena,
					import(all, from, type->type, depth));
	if (btf_is_array(type)) {
		struct ctype array = ctype_array_of(
			all->arena,
			import(all, from, btf_array(type)->type, depth),
			btf_array(type)->nelems);

		array.size = made.size;
		return array;
	}
	if (btf_is_mod(type) || btf_is_typedef(type)) {
		made = *import(all, from, type->type, depth);
	} else if (btf_is_composite(type) || btf_is_fwd(type)) {
		made.kind = CTYPE_RECORD;
		made.record = import_record(all, from, type);
	} else if (btf_is_func_proto(type)) {
		made.kind = CTYPE_FUNCTION;
	} else if (btf_is_float(type) || made.size > sizeof(uint64_t)) {
		made.kind = CTYPE_FLOAT;
	} else if (made.size) {
		made.kind = CTYPE_INT;
		made.is_signed = types_signed(from.types, from.id);
		made.is_char =
			!strcmp(types_text(from.types, type->name_off), "char");
	}
	made.name = types_name(all->arena, from.types, from.id);
	made.user = from.debuginfo;
	return made;
}

static const struct ctype *import(struct ctypes *all, struct ctype_origin from,
				  uint32_t id, unsigned int depth)
{
	static const struct ctype unknown = { .name = "..." };
	const struct btf_type *type = btf__type_by_id(from.types->btf, id);
	const uintptr_t key[] = { (uintptr_t)from.types, id };
	struct ctype *known =
		*map_slot(all->arena, &all->imported, key, sizeof(key));

	if (known)
		return known;
	if (!type || depth == MAX_DEPTH)
		return &unknown;
	from.id = id;
	known = arena_new(all->arena, struct ctype);
	*known = convert(all, from, type, depth + 1);
	*map_slot(all->arena, &all->imported, key, sizeof(key)) = known;
	return known;
}

const struct ctype *ctype_import(struct ctypes *all, struct ctype_origin from)
{
	return import(all, from, from.id, 0);
}

/* A module's BTF leaves out the types that the kernel's has. */
struct ctype_origin ctype_find_in(struct ctypes *all, const char *module,
				  const char *name, uint32_t kinds)
{
	for (struct types *types = kernel_types(all->kernel, module); types;
	     types = types->base) {
		uint32_t id = types_find(types, name, kinds);

		if (id)
			return (struct ctype_origin){ types, NULL, id };
	}
	return (struct ctype_origin){};
}

struct ctype_origin ctype_find_kernel(struct ctypes *all, const char *module,
				      const char *name, uint32_t kinds)
{
	struct ctype_origin found = {};

	if (module)
		found = ctype_find_in(all, module, name, kinds);
	for (const char *const *other = kernel_typed_modules(all->kernel);
	     *other && !found.types; other++)
		found = ctype_find_in(all, *other, name, kinds);
	return found;
}

struct ctype_origin ctype_find_user(struct debuginfo *info, const char *name,
				    uint32_t kinds)
{
	uint32_t id = info ? debuginfo_find_type(info, name, kinds) : 0;

	return (struct ctype_origin){ id ? &info->types : NULL, info, id };
}

static struct ctype_origin find_definition(struct ctypes *all,
					   const struct record *record)
{
	struct ctype_origin from = record->origin;
	uint32_t kinds = record->is_union ? TYPES_KIND(UNION) :
					    TYPES_KIND(STRUCT);

	if (from.types && !btf_is_fwd(types_resolve(from.types, from.id)))
		return from;
	if (!record->tag)
		return (struct ctype_origin){};
	if (from.debuginfo)
		return ctype_find_user(from.debuginfo, record->tag, kinds);
	return ctype_find_kernel(all, record->module, record->tag, kinds);
}

bool ctype_complete(struct ctypes *all, struct record *record)
{
	struct ctype_origin from;

	if (record->state == RECORD_COMPLETE)
		return true;
	from = find_definition(all, record);
	if (!from.types)
		return false;
	record->origin = from;
	record->size = types_size(from.types, from.id);
	record->state = RECORD_COMPLETE;
	return true;
}

uint32_t ctype_alignment(struct record *record)
{
	struct ctype_origin from = record->origin;

	if (!record->alignment)
		record->alignment =
			MAX(btf__align_of(from.types->btf, from.id), 1);
	return record->alignment;
}
