// SPDX-License-Identifier: GPL-2.0
/* Looks up C types, members and enumerators in BTF. */
#include "object/btf.h"

#include <bpf/libbpf.h>
#include <string.h>
#include <sys/param.h>

#include "arch/arch.h"

#define INDEXED_KINDS                                                \
	(TYPES_KIND(FUNC) | TYPES_KIND(VAR) | TYPES_KIND(STRUCT) |   \
	 TYPES_KIND(UNION) | TYPES_KIND(TYPEDEF) | TYPES_KIND(INT) | \
	 TYPES_KIND(ENUM))
/* Types converted from a user's DWARF may be cyclic, so walks are bounded. */
#define MAX_DEPTH 32

struct types types_open(struct arena *arena, const char *path,
			const char *module, struct types *base)
{
	struct types types = { .arena = arena, .module = module, .base = base };

	libbpf_set_print(NULL);
	types.btf = btf__parse_raw_split(path, base ? base->btf : NULL);
	types.first = base ? base->end : 1;
	types.end = types.btf ? btf__type_cnt(types.btf) : 0;
	return types;
}

const char *types_text(const struct types *types, uint32_t offset)
{
	return btf__name_by_offset(types->btf, offset) ?: "";
}

static uint32_t hash(const char *name)
{
	uint32_t sum = 2166136261u;

	while (*name)
		sum = (sum ^ (unsigned char)*name++) * 16777619u;
	return sum;
}

/* libbpf searches linearly, which is too slow for a wildcard's many lookups. */
static void build_index(struct types *types)
{
	uint32_t size = 16;

	while (size <= types->end - types->first)
		size *= 2;
	types->index = arena_array(types->arena, uint32_t, size);
	types->mask = size - 1;
	for (uint32_t id = types->first; id < types->end; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);
		uint32_t at;

		if (!type->name_off || !(INDEXED_KINDS >> btf_kind(type) & 1))
			continue;
		at = hash(types_text(types, type->name_off));
		while (types->index[at & types->mask])
			at++;
		types->index[at & types->mask] = id;
	}
}

uint32_t types_find(struct types *types, const char *name, uint32_t kinds)
{
	uint32_t id;

	if (!types->index)
		build_index(types);
	for (uint32_t at = hash(name); (id = types->index[at & types->mask]);
	     at++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if ((kinds >> btf_kind(type) & 1) &&
		    !strcmp(types_text(types, type->name_off), name))
			return id;
	}
	return 0;
}

const struct btf_type *types_resolve(const struct types *types, uint32_t id)
{
	static const struct btf_type nothing;
	const struct btf_type *type = btf__type_by_id(types->btf, id);

	for (int depth = 0; type && (btf_is_mod(type) || btf_is_typedef(type));
	     depth++)
		type = depth < MAX_DEPTH ?
			       btf__type_by_id(types->btf, type->type) :
			       NULL;
	return type ?: &nothing;
}

uint32_t types_size(const struct types *types, uint32_t id)
{
	int64_t size = btf__resolve_size(types->btf, id);

	return size < 0 ? 0 : size;
}

/* Older BTF does not mark signed enums, so look for a small negative value. */
static bool enum_signed(const struct btf_type *type)
{
	if (btf_kflag(type))
		return true;
	for (int i = 0; btf_is_enum(type) && i < btf_vlen(type); i++)
		if (btf_enum(type)[i].val < 0 && btf_enum(type)[i].val > -4096)
			return true;
	return false;
}

bool types_signed(const struct types *types, uint32_t id)
{
	const struct btf_type *type = types_resolve(types, id);

	if (btf_is_any_enum(type))
		return enum_signed(type);
	return btf_is_int(type) && (btf_int_encoding(type) & BTF_INT_SIGNED);
}

static const char *keyword(const struct btf_type *type)
{
	if (btf_is_any_enum(type))
		return "enum ";
	if (btf_is_union(type) || (btf_is_fwd(type) && btf_kflag(type)))
		return "union ";
	return btf_is_struct(type) || btf_is_fwd(type) ? "struct " : "";
}

static const char *name_of(struct arena *arena, const struct types *types,
			   uint32_t id, unsigned int depth)
{
	/* For the kinds that are written after the type that they refer to. */
	static const char *const suffixes[] = {
		[BTF_KIND_PTR] = "*",	      [BTF_KIND_CONST] = " const",
		[BTF_KIND_FUNC_PROTO] = "()", [BTF_KIND_VOLATILE] = "",
		[BTF_KIND_RESTRICT] = "",     [BTF_KIND_TYPE_TAG] = "",
	};
	const struct btf_type *type = btf__type_by_id(types->btf, id);
	const char *name;

	if (!id || !type)
		return "void";
	if (depth == MAX_DEPTH)
		return "...";
	if (btf_is_array(type)) {
		name = name_of(arena, types, btf_array(type)->type, depth + 1);
		return arena_printf(arena, "%s[%u]", name,
				    btf_array(type)->nelems);
	}
	if (btf_kind(type) < ARRAY_SIZE(suffixes) && suffixes[btf_kind(type)]) {
		name = name_of(arena, types, type->type, depth + 1);
		return arena_printf(arena, "%s%s", name,
				    suffixes[btf_kind(type)]);
	}
	name = type->name_off ? types_text(types, type->name_off) : "{...}";
	return arena_printf(arena, "%s%s", keyword(type), name);
}

const char *types_name(struct arena *arena, const struct types *types,
		       uint32_t id)
{
	return name_of(arena, types, id, 0);
}

/* Kernel code has no floating point, so size decides how a type is passed. */
static struct arch_type as_integers(const struct types *types, uint32_t id)
{
	struct arch_type type = { .size = types_size(types, id) };

	memset(type.bytes, ARCH_INTEGER, MIN(type.size, sizeof(type.bytes)));
	return type;
}

bool types_result_is_indirect(const struct types *types,
			      const struct btf_type *proto)
{
	struct arch_type type = as_integers(types, proto->type);

	return arch_locate_result(&(struct arch_call){}, &type).indirect;
}

unsigned int types_param_word(const struct types *types,
			      const struct btf_type *proto, unsigned int n)
{
	struct arch_type type = as_integers(types, proto->type);
	struct arch_call call = {};
	int word = ARCH_NO_WORD;

	arch_locate_result(&call, &type);
	for (unsigned int i = 0; i <= n; i++) {
		type = as_integers(types, btf_params(proto)[i].type);
		word = arch_locate_param(&call, &type).words[0];
	}
	/* An empty struct takes no room. */
	return word == ARCH_NO_WORD ? call.integers : (unsigned int)word;
}

static int64_t enumerator_value(const struct btf_type *type, int i)
{
	if (btf_is_enum64(type))
		return (int64_t)btf_enum64_value(&btf_enum64(type)[i]);
	return btf_kflag(type) ? (int64_t)btf_enum(type)[i].val :
				 (int64_t)(uint32_t)btf_enum(type)[i].val;
}

static const char *enumerator_name(const struct types *types,
				   const struct btf_type *type, int i)
{
	if (btf_is_enum64(type))
		return types_text(types, btf_enum64(type)[i].name_off);
	return types_text(types, btf_enum(type)[i].name_off);
}

unsigned int types_constant(const struct types *types, const char *name,
			    int64_t *value)
{
	unsigned int values = 0;

	for (uint32_t id = types->first; id < types->end; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);
		int count = btf_is_any_enum(type) ? btf_vlen(type) : 0;

		for (int i = 0; i < count; i++) {
			if (strcmp(name, enumerator_name(types, type, i)) != 0)
				continue;
			values += !values ||
				  *value != enumerator_value(type, i);
			*value = enumerator_value(type, i);
		}
	}
	return values;
}
