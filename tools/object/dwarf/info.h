/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A binary's functions, variables and types, from DWARF. Types are converted to
 * BTF on demand, so that one piece of code reads both user and kernel data.
 */
#ifndef SONDE_OBJECT_DWARF_INFO_H
#define SONDE_OBJECT_DWARF_INFO_H

#include "base/map.h"
#include "object/binary.h"
#include "object/btf.h"

enum value_location {
	VALUE_UNAVAILABLE, /* the default; see @why */
	VALUE_REGISTERS,
	VALUE_STACK,
	VALUE_INDIRECT, /* its address is in a register or on the stack */
	VALUE_CONSTANT,
};

/* A parameter at the function's first instruction, or the result on return. */
struct debug_value {
	const char *name;
	Dwarf_Die type;
	enum value_location location;
	int words[2]; /* as in struct arch_location */
	int64_t constant;
	const char *why;
};

struct debug_function {
	bool has_result;
	struct debug_value result;
	VEC(struct debug_value) params;
};

struct unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

struct debuginfo {
	struct arena *arena;
	Dwarf *dwarf;
	struct types types;

	VEC(struct unit_range) ranges;
	struct map indexed; /* units whose functions are in @entries */
	struct map entries; /* by address */
	struct map composites, typedefs; /* by name, built on first use */
	struct map variables; /* variables by name, likewise */
	struct map ids; /* BTF ids by DIE */
	struct map elements; /* element types, by the DIE of an inner dimension */
	VEC(Dwarf_Die) converted; /* by id, from 1 */
};

/* NULL if the binary has no DWARF. */
struct debuginfo *binary_debuginfo(struct binary *binary);

/* The function that starts at @address, if DWARF describes one. */
bool debuginfo_function(struct debuginfo *info, uint64_t address,
			Dwarf_Die *function);
/* The id in @info->types of the definition of @name, or 0. */
uint32_t debuginfo_find_type(struct debuginfo *info, const char *name,
			     uint32_t kinds);

/* variables.c */
struct debug_global {
	Dwarf_Die type;
	uint64_t address; /* or 0, if it has no fixed one */
};

/* Whether the glob @pattern matches @path, or what follows any '/' in it. */
bool source_matches(const char *pattern, const char *path);
/* Finds @name in @file, or if that is NULL, as the code at @near sees it. */
bool debuginfo_global(struct debuginfo *info, const char *name,
		      const char *file, uint64_t near,
		      struct debug_global *global);

/*
 * types.c: returns the BTF id of @type. Pointers into @info->types do not
 * survive the call, but ids do.
 */
uint32_t debuginfo_type(struct debuginfo *info, Dwarf_Die *type);

/* signature.c. A @clone is a function whose signature the compiler changed. */
void debuginfo_signature(struct debuginfo *info, Dwarf_Die *function,
			 uint64_t address, bool clone,
			 struct debug_function *signature);

/* Private to this folder. */
#define die_for_each_child(child, parent)                     \
	for (bool more_ = !dwarf_child(parent, child); more_; \
	     more_ = !dwarf_siblingof(child, child))

/* False if @die has none, which stands for void. */
bool die_type(Dwarf_Die *die, Dwarf_Die *type);
uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t otherwise);
/* The bit offset of a member or base class. False if it is not a constant. */
bool die_member_offset(Dwarf_Die *member, uint64_t *offset);
bool die_is_composite(Dwarf_Die *type);

#endif
