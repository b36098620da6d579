// SPDX-License-Identifier: GPL-2.0
/* Finds a binary's global and file-static variables in its DWARF. */
#include <dwarf.h>
#include <fnmatch.h>
#include <string.h>

#include "object/dwarf/info.h"

/* One of the definitions that have a name. */
struct definition {
	Dwarf_Die die;
	Dwarf_Die unit;
	struct definition *next;
};

bool source_matches(const char *pattern, const char *path)
{
	while (path) {
		if (!fnmatch(pattern, path, 0))
			return true;
		path = strchr(path, '/');
		if (path)
			path++;
	}
	return false;
}

static void index_variables(struct debuginfo *info, Dwarf_Die *unit)
{
	struct definition def = { .unit = *unit };

	die_for_each_child(&def.die, unit) {
		bool is_variable = dwarf_tag(&def.die) == DW_TAG_variable;
		const char *name = is_variable ? dwarf_diename(&def.die) : NULL;

		if (!name || dwarf_hasattr(&def.die, DW_AT_declaration))
			continue;
		def.next = map_get(&info->variables, name);
		map_put(info->arena, &info->variables, name,
			arena_dup(info->arena, &def));
	}
}

static uint64_t address_of(Dwarf_Die *variable)
{
	Dwarf_Attribute location, indirect;
	Dwarf_Addr address;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) || count != 1)
		return 0;
	if (ops->atom == DW_OP_addr)
		return ops->number;
	if (ops->atom != DW_OP_addrx ||
	    dwarf_getlocation_attr(&location, ops, &indirect) ||
	    dwarf_formaddr(&indirect, &address))
		return 0;
	return address;
}

/* The lowest rank wins. SIZE_MAX means that the definition is not visible. */
static size_t rank_definition(struct definition *def, const char *file,
			      uint64_t near)
{
	const char *path = dwarf_diename(&def->unit) ?: "";

	if (file)
		return source_matches(file, path) ? strlen(path) : SIZE_MAX;
	if (near && dwarf_haspc(&def->unit, near) > 0)
		return 0;
	return dwarf_hasattr_integrate(&def->die, DW_AT_external) ? 1 :
								    SIZE_MAX;
}

bool debuginfo_global(struct debuginfo *info, const char *name,
		      const char *file, uint64_t near,
		      struct debug_global *global)
{
	struct definition *best = NULL;
	size_t best_rank = SIZE_MAX;
	Dwarf_CU *unit = NULL;
	Dwarf_Die top;

	if (!info->variables.count)
		while (!dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL,
					&top, NULL))
			index_variables(info, &top);
	for (struct definition *def = map_get(&info->variables, name); def;
	     def = def->next) {
		if (rank_definition(def, file, near) < best_rank) {
			best_rank = rank_definition(def, file, near);
			best = def;
		}
	}
	if (!best || !die_type(&best->die, &global->type))
		return false;
	global->address = address_of(&best->die);
	return true;
}
