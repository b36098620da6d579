// SPDX-License-Identifier: GPL-2.0
/* Global variables of the kernel and of programs, and programs' types. */
#include <string.h>

#include "compiler/probes/variables/sources.h"
#include "object/dwarf/info.h"

static bool is_per_cpu(const struct types *types, uint32_t variable)
{
	/* The sections come last. */
	for (uint32_t id = types->end; id-- > types->first;) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (!btf_is_datasec(type) ||
		    !strstr(types_text(types, type->name_off), "percpu"))
			continue;
		for (int i = 0; i < btf_vlen(type); i++)
			if (btf_var_secinfos(type)[i].type == variable)
				return true;
	}
	return false;
}

static int find_address(struct points *points, const char *module,
			const char *name, uint64_t *address,
			struct point_error *error)
{
	struct kallsyms *symbols = kernel_symbols(points->kernel);
	bool core = !strcmp(module, "kernel");
	unsigned int count =
		kallsyms_variable(symbols, core ? NULL : module, name, address);

	if (!count)
		count = kallsyms_function(symbols, core ? "" : module, name,
					  address);
	if (kallsyms_error(symbols))
		return point_fail(
			error, FIELD_NONE, KERNEL_KPTR_HINT,
			"/proc/kallsyms does not give the address of '%s'",
			name);
	if (count > 1)
		return point_fail(
			error, FIELD_NONE, NULL,
			"'%s' has %u variables called '%s', and kallsyms does not tell them apart",
			module, count, name);
	if (!count)
		return point_fail_for(error, FIELD_NONE, REASON_NO_MATCH,
				      "'%s' has no variable '%s'", module,
				      name);
	return 0;
}

int find_kernel_global(struct points *points, const char *module,
		       const char *name, bool this_cpu,
		       struct site_object *object, struct point_error *error)
{
	struct types *types = kernel_types(points->kernel, module);
	uint32_t id = types ? types_find(types, name, TYPES_KIND(VAR)) : 0;
	uint64_t address, areas;

	*object = (struct site_object){ .storage = OBJECT_MEMORY };
	if (find_address(points, module, name, &address, error))
		return -1;
	/* The symbol of a per-CPU variable is an offset from the CPU's own area. */
	if (id && this_cpu && is_per_cpu(types, id)) {
		if (find_address(points, "kernel", "__per_cpu_offset", &areas,
				 error))
			return -1;
		plan_add(&object->plan, PLAN_CONTEXT, SONDE_CONTEXT_CPU, 0);
		plan_add(&object->plan, PLAN_SCALE, sizeof(areas), 0);
		plan_add(&object->plan, PLAN_ADD, (int64_t)areas, 0);
		plan_add(&object->plan, PLAN_READ, sizeof(areas), 0);
	}
	plan_add(&object->plan, PLAN_ADD, (int64_t)address, 0);
	if (id)
		object->type = ctype_import(
			&points->types,
			(struct ctype_origin){
				types, NULL,
				btf__type_by_id(types->btf, id)->type });
	return 0;
}

/* A static variable of some other file must not pass for a missing parameter. */
const char *site_global_owner(struct points *points, const struct site *site,
			      const char *name)
{
	struct types *types;

	if (site->binary)
		return NULL;
	types = *site->module ? kernel_types(points->kernel, site->module) :
				NULL;
	for (types = types ?: kernel_types(points->kernel, "kernel"); types;
	     types = types->base) {
		uint32_t id = types_find(types, name, TYPES_KIND(VAR));

		if (id && btf_var(btf__type_by_id(types->btf, id))->linkage)
			return types->module;
	}
	return NULL;
}

/* The files that @path names, or with NULL the one that @site is in. */
static int find_files(struct points *points, const struct site *site,
		      const char *path, struct binary_list *list,
		      struct point_error *error)
{
	if (!path)
		vec_push(&points->arena, &list->files, site->binary);
	else if (binaries_find(points->binaries, path, list))
		return point_absent(error, FIELD_NONE, NULL,
				    "%s is not a program or library", path);
	return 0;
}

int find_user_global(struct points *points, const struct site *site,
		     const char *path, const char *name, const char *source,
		     struct site_object *object, struct point_error *error)
{
	struct binary_list list = {};
	struct debug_global global;
	struct debuginfo *info;
	struct binary *binary;
	uint64_t near = 0;

	*object = (struct site_object){ .storage = OBJECT_MEMORY };
	if (find_files(points, site, path, &list, error))
		return -1;
	binary = list.files.items[0];
	vec_for_each(other, &list.files) {
		if (site && *other == site->binary) {
			binary = *other;
			near = site->address;
		}
	}
	info = binary_debuginfo(binary);
	if (!info)
		return fail_without_dwarf(error, binary->path);
	if (!debuginfo_global(info, name, source, near, &global))
		return point_fail_for(error, FIELD_NONE, REASON_NO_MATCH,
				      "%s has no variable '%s'%s%s",
				      binary->path, name, source ? " in " : "",
				      source ?: "");
	if (!global.address)
		return point_absent(
			error, FIELD_NONE, NULL,
			"'%s' has no fixed address: it is thread-local, or was optimized away",
			name);
	if (!binary_is_fixed(binary)) {
		if (!site || !site_is_user_code(site) || site->binary != binary)
			return point_fail_for(
				error, FIELD_NONE, REASON_NOT_LOADED,
				"where %s is loaded is known only to probes in it",
				binary->path);
		/* It is as far from the probed code in memory as in the file. */
		plan_add(&object->plan, PLAN_CONTEXT, SONDE_CONTEXT_ADDRESS, 0);
		plan_add(&object->plan, PLAN_ADD, -(int64_t)site->address, 0);
	}
	plan_add(&object->plan, PLAN_ADD, (int64_t)global.address, 0);
	object->type = ctype_import(
		&points->types,
		(struct ctype_origin){ &info->types, info,
				       debuginfo_type(info, &global.type) });
	return 0;
}

const struct ctype *find_user_type(struct points *points,
				   const struct site *site, const char *path,
				   const char *name, uint32_t kinds,
				   struct point_error *error)
{
	struct binary_list list = {};
	struct ctype_origin found = {};

	if (find_files(points, site, path, &list, error))
		return NULL;
	vec_for_each(binary, &list.files) {
		found = ctype_find_user(binary_debuginfo(*binary), name, kinds);
		if (found.types)
			return ctype_import(&points->types, found);
	}
	path = path ?: site->module;
	if (found.debuginfo)
		point_fail_for(error, FIELD_NONE, REASON_NO_MATCH,
			       "%s has no type '%s'", path, name);
	else
		fail_without_dwarf(error, path);
	return NULL;
}
