// SPDX-License-Identifier: GPL-2.0
/*
 * Converts DWARF types to BTF. Types can refer to each other in cycles, and BTF
 * numbers them in the order in which they are added. So each type is given the
 * next id when it is first mentioned, and queued; the queue is then added in
 * order, one BTF type for each.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "object/dwarf/info.h"

static int id_of(struct debuginfo *info, Dwarf_Die *type)
{
	void **slot = map_slot(info->arena, &info->ids, &type->addr,
			       sizeof(type->addr));

	if (!*slot) {
		vec_push(info->arena, &info->converted, *type);
		*slot = arena_dup(info->arena,
				  &(int){ (int)info->converted.count });
	}
	return *(int *)*slot;
}

static int id_of_type_in(struct debuginfo *info, Dwarf_Die *die)
{
	Dwarf_Die type;

	return die_type(die, &type) ? id_of(info, &type) : 0;
}

static const char *name_of(Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	return name && binary_name_is_clean(name) ? name : NULL;
}

static bool is_signed(Dwarf_Die *type)
{
	uint64_t encoding = die_number(type, DW_AT_encoding, 0);

	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static int add_base(struct btf *btf, Dwarf_Die *type)
{
	uint64_t encoding = die_number(type, DW_AT_encoding, 0);

	if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
	    encoding == DW_ATE_decimal_float)
		return btf__add_float(btf, name_of(type), dwarf_bytesize(type));
	return btf__add_int(btf, name_of(type), dwarf_bytesize(type),
			    is_signed(type) ? BTF_INT_SIGNED : 0);
}

/* Only the sign of the values matters, which BTF learns from a negative one. */
static int add_enum(struct btf *btf, Dwarf_Die *type)
{
	int id = btf__add_enum(btf, name_of(type), dwarf_bytesize(type));
	Dwarf_Die base;

	if (id > 0 && die_type(type, &base) && !dwarf_peel_type(&base, &base) &&
	    is_signed(&base))
		btf__add_enum_value(btf, "negative", -1);
	return id;
}

static void add_members(struct debuginfo *info, Dwarf_Die *type, int tag)
{
	Dwarf_Die member;
	uint64_t offset;

	die_for_each_child(&member, type)
		if (dwarf_tag(&member) == tag &&
		    die_member_offset(&member, &offset) && offset <= UINT32_MAX)
			btf__add_field(info->types.btf, name_of(&member),
				       id_of_type_in(info, &member), offset,
				       die_number(&member, DW_AT_bit_size, 0));
}

/*
 * Base classes become anonymous members. They come last, so that the derived
 * class's members hide theirs.
 */
static int add_composite(struct debuginfo *info, Dwarf_Die *type)
{
	bool is_union = dwarf_tag(type) == DW_TAG_union_type;
	struct btf *btf = info->types.btf;
	const char *name = name_of(type);
	int id;

	if (dwarf_hasattr(type, DW_AT_declaration))
		return btf__add_fwd(btf, name,
				    is_union ? BTF_FWD_UNION : BTF_FWD_STRUCT);
	id = is_union ? btf__add_union(btf, name, dwarf_bytesize(type)) :
			btf__add_struct(btf, name, dwarf_bytesize(type));
	if (id > 0) {
		add_members(info, type, DW_TAG_member);
		add_members(info, type, DW_TAG_inheritance);
	}
	return id;
}

/*
 * DWARF lists all of an array's dimensions in one type. Each but the first
 * becomes a type of its own, named by its DIE, with the array's elements.
 */
static int add_dimension(struct debuginfo *info, Dwarf_Die *range, int element)
{
	uint64_t count =
		die_number(range, DW_AT_count,
			   die_number(range, DW_AT_upper_bound, -1) + 1);
	Dwarf_Die next;

	if (!dwarf_siblingof(range, &next)) {
		*map_slot(info->arena, &info->elements, &next.addr,
			  sizeof(next.addr)) = arena_dup(info->arena, &element);
		element = id_of(info, &next);
	}
	return btf__add_array(info->types.btf, element, element, count);
}

static int add_type(struct debuginfo *info, Dwarf_Die *type)
{
	struct btf *btf = info->types.btf;
	const int *element;
	Dwarf_Die range;

	switch (dwarf_tag(type)) {
	case DW_TAG_base_type:
		return add_base(btf, type);
	case DW_TAG_enumeration_type:
		return add_enum(btf, type);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return btf__add_ptr(btf, id_of_type_in(info, type));
	case DW_TAG_const_type:
		return btf__add_const(btf, id_of_type_in(info, type));
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return btf__add_volatile(btf, id_of_type_in(info, type));
	case DW_TAG_typedef:
		return btf__add_typedef(btf, name_of(type),
					id_of_type_in(info, type));
	case DW_TAG_subroutine_type:
		return btf__add_func_proto(btf, id_of_type_in(info, type));
	case DW_TAG_array_type:
		if (dwarf_child(type, &range))
			return -1;
		return add_dimension(info, &range, id_of_type_in(info, type));
	case DW_TAG_subrange_type:
		element = *map_slot(info->arena, &info->elements, &type->addr,
				    sizeof(type->addr));
		return element ? add_dimension(info, type, *element) : -1;
	default:
		return die_is_composite(type) ? add_composite(info, type) : -1;
	}
}

uint32_t debuginfo_type(struct debuginfo *info, Dwarf_Die *type)
{
	struct btf *btf = info->types.btf;
	int id = id_of(info, type);

	while (btf__type_cnt(btf) <= info->converted.count) {
		Dwarf_Die next = info->converted.items[btf__type_cnt(btf) - 1];

		if (add_type(info, &next) < 0 &&
		    btf__add_fwd(btf, "(unknown)", BTF_FWD_STRUCT) < 0)
			abort();
	}
	return id;
}
