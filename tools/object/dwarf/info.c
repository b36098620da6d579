// SPDX-License-Identifier: GPL-2.0
/* Opens a binary's DWARF, and finds functions and types in it. */
#include "object/dwarf/info.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SCOPES 16

bool die_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	if (!dwarf_formref_die(
		    dwarf_attr_integrate(die, DW_AT_type, &attribute), type))
		return false;
	/* The type itself may be in a unit of its own. */
	if (dwarf_attr(type, DW_AT_signature, &attribute))
		dwarf_formref_die(&attribute, type);
	return true;
}

uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word value;

	if (dwarf_formudata(dwarf_attr(die, attribute, &found), &value))
		return otherwise;
	return value;
}

bool die_is_composite(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
	       tag == DW_TAG_union_type;
}

static bool member_bytes(Dwarf_Die *member, uint64_t *bytes)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	*bytes = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &location) ||
	    !dwarf_formudata(&location, bytes))
		return true;
	if (dwarf_getlocation(&location, &ops, &count) || count != 1 ||
	    ops->atom != DW_OP_plus_uconst)
		return false;
	*bytes = ops->number;
	return true;
}

bool die_member_offset(Dwarf_Die *member, uint64_t *offset)
{
	int tag = dwarf_tag(member);
	Dwarf_Word size = 0;
	Dwarf_Die type;

	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    dwarf_hasattr(member, DW_AT_declaration) ||
	    !member_bytes(member, offset))
		return false;
	*offset = *offset * 8 + die_number(member, DW_AT_data_bit_offset, 0);
	if (!dwarf_hasattr(member, DW_AT_bit_offset))
		return true;
	/* Before DWARF 5, bits count down from the top of their unit. */
	if (die_type(member, &type))
		dwarf_aggregate_size(&type, &size);
	*offset += die_number(member, DW_AT_byte_size, size) * 8 -
		   die_number(member, DW_AT_bit_offset, 0) -
		   die_number(member, DW_AT_bit_size, 0);
	return true;
}

/* Reads the units' address ranges, since clang omits .debug_aranges. */
static void read_ranges(struct debuginfo *info)
{
	struct unit_range range;
	Dwarf_CU *unit = NULL;
	Dwarf_Addr base;

	while (!dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL,
				&range.unit, NULL)) {
		ptrdiff_t next = 0;

		while ((next = dwarf_ranges(&range.unit, next, &base,
					    &range.start, &range.end)) > 0)
			vec_push(info->arena, &info->ranges, range);
	}
}

static bool holds_strings(const char *section)
{
	return section && strstr(section, "debug_") &&
	       (strstr(section, "_str") || strstr(section, "_info") ||
		strstr(section, "_types"));
}

/* Ends each section with a NUL: libdw would return an unterminated string. */
static void terminate_strings(struct arena *arena, Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section))) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) ||
		    !holds_strings(elf_strptr(elf, names, header.sh_name)))
			continue;
		data = elf_getdata(section, NULL);
		if (data && data->d_buf && data->d_size &&
		    ((char *)data->d_buf)[data->d_size - 1])
			data->d_buf =
				arena_strndup(arena, data->d_buf, data->d_size);
	}
}

struct debuginfo *binary_debuginfo(struct binary *binary)
{
	struct debuginfo *info;
	Dwarf *dwarf;

	if (binary->debuginfo_read)
		return binary->debuginfo;
	binary->debuginfo_read = true;
	binary_read_symbols(binary);
	dwarf = dwarf_begin_elf(binary->debug_elf ?: binary->elf, DWARF_C_READ,
				NULL);
	if (!dwarf)
		return NULL;
	terminate_strings(binary->arena, dwarf);
	terminate_strings(binary->arena, dwarf_getalt(dwarf));
	info = binary->debuginfo = arena_new(binary->arena, struct debuginfo);
	info->arena = binary->arena;
	info->dwarf = dwarf;
	info->types.arena = binary->arena;
	info->types.module = binary->path;
	info->types.btf = btf__new_empty();
	if (!info->types.btf)
		abort();
	btf__set_pointer_size(info->types.btf, binary->is_64bit ? 8 : 4);
	read_ranges(info);
	return info;
}

static void **entry_slot(struct debuginfo *info, uint64_t address)
{
	return map_slot(info->arena, &info->entries, &address, sizeof(address));
}

static int index_function(Dwarf_Die *function, void *context)
{
	struct debuginfo *info = context;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(function, next, &base, &start, &end)) > 0)
		*entry_slot(info, start) = arena_dup(info->arena, function);
	return DWARF_CB_OK;
}

bool debuginfo_function(struct debuginfo *info, uint64_t address,
			Dwarf_Die *function)
{
	const Dwarf_Die *found;

	vec_for_each(range, &info->ranges) {
		if (address < range->start || address >= range->end ||
		    !map_add(info->arena, &info->indexed, &range->unit.addr,
			     sizeof(range->unit.addr)))
			continue;
		/* An assembler's DWARF has no parameters or real result type. */
		if (dwarf_srclang(&range->unit) != DW_LANG_Mips_Assembler)
			dwarf_getfuncs(&range->unit, index_function, info, 0);
	}
	found = *entry_slot(info, address);
	if (found)
		*function = *found;
	return found;
}

/* Structs, unions and classes share one namespace, and typedefs have another. */
static void index_type(struct debuginfo *info, Dwarf_Die *die, const char *name)
{
	struct map *map = die_is_composite(die) ? &info->composites :
						  &info->typedefs;

	if (!map_get(map, name))
		map_put(info->arena, map, name, arena_dup(info->arena, die));
}

/* A type is found by its name, with or without the prefix @scope. */
static void index_types(struct debuginfo *info, Dwarf_Die *parent,
			const char *scope, unsigned int depth)
{
	struct arena *arena = info->arena;
	Dwarf_Die child;

	die_for_each_child(&child, parent) {
		int tag = dwarf_tag(&child);
		const char *name, *inner = scope;

		if (tag != DW_TAG_namespace && tag != DW_TAG_typedef &&
		    tag != DW_TAG_base_type && !die_is_composite(&child))
			continue;
		name = dwarf_diename(&child);
		if (tag == DW_TAG_namespace) {
			if (name)
				inner = arena_printf(arena, "%s%s::", scope,
						     name);
			if (depth < MAX_SCOPES)
				index_types(info, &child, inner, depth + 1);
		} else if (name && !dwarf_hasattr(&child, DW_AT_declaration)) {
			index_type(info, &child, name);
			if (*scope)
				index_type(info, &child,
					   arena_printf(arena, "%s%s", scope,
							name));
		}
	}
}

uint32_t debuginfo_find_type(struct debuginfo *info, const char *name,
			     uint32_t kinds)
{
	Dwarf_Die top, *type = NULL;
	Dwarf_CU *unit = NULL;

	if (!info->composites.count && !info->typedefs.count)
		while (!dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL,
					&top, NULL))
			index_types(info, &top, "", 0);
	if (kinds & (TYPES_KIND(STRUCT) | TYPES_KIND(UNION)))
		type = map_get(&info->composites, name);
	if (!type && kinds & TYPES_KIND(TYPEDEF))
		type = map_get(&info->typedefs, name);
	return type ? debuginfo_type(info, type) : 0;
}
