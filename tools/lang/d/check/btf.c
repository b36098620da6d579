// SPDX-License-Identifier: GPL-2.0
/* The types of the kernel, and of programs that have DWARF, as D's. */
#include <string.h>
#include <sys/param.h>

#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"
#include "object/btf.h"
#include "object/dwarf/info.h"

static struct target_type with_id(struct target_type type, uint32_t id)
{
	type.id = id;
	return type;
}

static struct record *import_record(struct compiler *c, struct target_type from,
				    const struct btf_type *type)
{
	struct record *record = arena_new(c->arena, struct record);
	const char *tag = types_text(from.types, type->name_off);

	record->tag = *tag ? arena_strdup(c->arena, tag) : NULL;
	record->is_union = btf_is_fwd(type) ? btf_kflag(type) :
					      btf_is_union(type);
	if (!btf_is_fwd(type))
		record->origin = from;
	else if (from.debuginfo)
		record->origin = with_id(
			from, debuginfo_find_type(from.debuginfo, record->tag,
						  TYPES_KIND(STRUCT) |
							  TYPES_KIND(UNION)));
	if (!record->origin.id)
		record->origin = (struct target_type){};
	return record;
}

static struct ctype *import(struct compiler *c, struct target_type from)
{
	const struct btf_type *type = types_resolve(from.types, from.id);
	struct ctype *made = d_copy_type(c, &d_void);
	uint32_t size = types_size(from.types, from.id);

	if (btf_is_ptr(type)) {
		made = d_copy_type(
			c,
			d_pointer_to(c, d_import_type(c, with_id(from,
								 type->type))));
	} else if (btf_is_array(type)) {
		struct btf_array array = *btf_array(type);

		made = d_copy_type(
			c,
			d_array_of(c,
				   d_import_type(c, with_id(from, array.type)),
				   array.nelems));
	} else if (btf_is_composite(type) || btf_is_fwd(type)) {
		made->kind = CTYPE_RECORD;
		made->record = import_record(c, from, type);
	} else if (btf_is_func_proto(type)) {
		made->kind = CTYPE_FUNCTION;
	} else if (size) {
		/* An __int128 is as unreadable as a float. */
		made->kind = btf_is_float(type) || size > sizeof(uint64_t) ?
				     CTYPE_FLOAT :
				     CTYPE_INT;
		made->size = size;
		made->is_signed = types_signed(from.types, from.id);
	}
	return made;
}

const struct ctype *d_import_type(struct compiler *c, struct target_type from)
{
	const uintptr_t key[] = { (uintptr_t)from.types, from.id };
	struct ctype *type =
		*map_slot(c->arena, &c->imported, key, sizeof(key));

	if (type)
		return type;
	type = import(c, from);
	if (!btf_is_ptr(btf__type_by_id(from.types->btf, from.id)) &&
	    !btf_is_array(btf__type_by_id(from.types->btf, from.id)))
		type->name = types_name(c->arena, from.types, from.id);
	type->user = from.debuginfo;
	*map_slot(c->arena, &c->imported, key, sizeof(key)) = type;
	return type;
}

void d_import_members(struct compiler *c, struct record *record)
{
	struct target_type from = record->origin;

	record->size = types_size(from.types, from.id);
	record->alignment = MAX(btf__align_of(from.types->btf, from.id), 1);
	/* A program's BTF grows, and moves, as its types are read. */
	for (int i = 0; i < btf_vlen(types_resolve(from.types, from.id)); i++) {
		const struct btf_type *type =
			types_resolve(from.types, from.id);
		const struct btf_member *own = btf_members(type) + i;
		const char *name = types_text(from.types, own->name_off);
		struct member member = {
			.name = *name ? arena_strdup(c->arena, name) : NULL,
			.offset = btf_member_bit_offset(type, i),
			.bits = btf_member_bitfield_size(type, i),
		};

		member.type = d_import_type(c, with_id(from, own->type));
		if (member.name || member.type->kind == CTYPE_RECORD)
			vec_push(c->arena, &record->members, member);
	}
}

static struct target_type find_in(struct kernel *kernel, const char *module,
				  const char *name, uint32_t kinds)
{
	struct types *types = kernel_types(kernel, module);
	uint32_t id = types ? types_find(types, name, kinds) : 0;

	return (struct target_type){ id ? types : NULL, NULL, id };
}

struct target_type d_find_kernel_type(struct compiler *c, const char *module,
				      const char *name, uint32_t kinds)
{
	struct kernel *kernel = points_kernel(c->env->points);
	struct target_type type = {};

	if (module)
		type = find_in(kernel, d_kernel_module(module), name, kinds);
	for (const char *const *other = kernel_typed_modules(kernel);
	     *other && !type.types; other++)
		type = find_in(kernel, *other, name, kinds);
	return type;
}

bool d_find_kernel_constant(struct compiler *c, const char *name,
			    int64_t *value)
{
	struct types *types =
		kernel_types(points_kernel(c->env->points), "kernel");

	return types && types_constant(types, name, value) == 1;
}
