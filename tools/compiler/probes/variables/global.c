// SPDX-License-Identifier: GPL-2.0
/* @var(), and a $variable that is not a parameter. */
#include <string.h>

#include "compiler/probes/variables/object.h"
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

static int find_address(struct target_walk *w, const char *module,
			const char *name, uint64_t *address)
{
	struct kallsyms *symbols = kernel_symbols(w->points->kernel);
	bool proper = !strcmp(module, "kernel");
	unsigned int count =
		kallsyms_variable(symbols, proper ? NULL : module, name, address) ?:
			kallsyms_function(symbols, proper ? "" : module, name,
					  address);

	if (count == 1 && !kallsyms_error(symbols))
		return 0;
	if (kallsyms_error(symbols)) {
		point_fail(w->error, -1,
			   "/proc/kallsyms does not give the address of '%s'",
			   name);
		return point_hint(w->error, KERNEL_KPTR_HINT);
	}
	if (count)
		return point_fail(
			w->error, -1,
			"'%s' has %u variables called '%s', and kallsyms does not tell them apart",
			module, count, name);
	point_absent(w->error, -1, "'%s' has no variable '%s'", module, name);
	return point_hint(
		w->error,
		"a module's is @var(\"NAME\", \"MODULE\"); kallsyms lists data only with CONFIG_KALLSYMS_ALL");
}

/* The symbol of a per-CPU variable is an offset from the CPU's own area. */
static int add_cpu_area(struct target_walk *w)
{
	uint64_t areas;

	if (find_address(w, "kernel", "__per_cpu_offset", &areas))
		return -1;
	plan_add(w->plan, TARGET_CONTEXT, SONDE_CONTEXT_CPU, 0);
	plan_add(w->plan, TARGET_SCALE, sizeof(areas), 0);
	plan_add(w->plan, TARGET_ADD, (int64_t)areas, 0);
	plan_add(w->plan, TARGET_READ, sizeof(areas), 0);
	return 0;
}

static uint32_t find_described(struct target_walk *w, const char *module,
			       const char *name)
{
	w->types = kernel_types(w->points->kernel, module);
	return w->types ? types_find(w->types, name, TYPES_KIND(VAR)) : 0;
}

static int kernel_variable(struct target_walk *w, const char *module,
			   const char *name, const struct target_path *path)
{
	uint32_t id = find_described(w, module, name);
	uint64_t address;

	if (find_address(w, module, name, &address))
		return -1;
	if (!id && (path->count || !path->address)) {
		point_absent(w->error, -1, "BTF does not give the type of '%s'",
			     name);
		return point_hint(
			w->error,
			"its address is known: write kernel_long(&@var(...)), or @cast(&@var(...), \"TYPE\")");
	}
	if (id && !path->address && is_per_cpu(w->types, id) && add_cpu_area(w))
		return -1;
	plan_add(w->plan, TARGET_ADD, (int64_t)address, 0);
	if (!id)
		return 0;
	w->id = btf__type_by_id(w->types->btf, id)->type;
	w->place = WALK_MEMORY;
	return target_walk(w, path);
}

/* A variable is as far from the probed code as it is in the file. */
static int add_load_address(struct target_walk *w, const struct site *site,
			    const struct binary *binary)
{
	if (binary_is_fixed(binary))
		return 0;
	if (!site || !site_is_user_code(site) || site->binary != binary) {
		point_fail(w->error, -1,
			   "where %s is loaded is known only to probes in it",
			   binary->path);
		return point_hint(
			w->error,
			"take the address with &@var() in such a probe, and @cast() it here");
	}
	plan_add(w->plan, TARGET_CONTEXT, SONDE_CONTEXT_ADDRESS, 0);
	plan_add(w->plan, TARGET_ADD, -(int64_t)site->address, 0);
	return 0;
}

/* Gives 1 if @binary has no such variable. */
static int user_variable(struct target_walk *w, const struct site *site,
			 struct binary *binary, const char *name,
			 const char *file, const struct target_path *path)
{
	struct debuginfo *info = binary_debuginfo(binary);
	uint64_t near = site && site->binary == binary ? site->address : 0;
	struct debug_global global;

	if (!info || !debuginfo_global(info, name, file, near, &global))
		return 1;
	if (!global.address)
		return point_absent(
			w->error, -1,
			"'%s' has no fixed address: it is thread-local, or was optimized away",
			name);
	if (add_load_address(w, site, binary))
		return -1;
	plan_add(w->plan, TARGET_ADD, (int64_t)global.address, 0);
	w->debuginfo = info;
	w->types = &info->types;
	w->id = debuginfo_type(info, &global.type);
	w->place = WALK_MEMORY;
	return target_walk(w, path);
}

int target_global(struct target_walk *w, const struct site *site,
		  const char *name, const struct target_path *path)
{
	const char *const modules[] = { *site->module ? site->module : "kernel",
					"kernel" };
	int status = 1;

	if (site_is_user_code(site))
		status = user_variable(w, site, site->binary, name, NULL, path);
	/* A static of some other file must not pass for a missing parameter. */
	for (size_t i = 0; i < 2 && !site->binary; i++) {
		uint32_t id = find_described(w, modules[i], name);

		if (id && btf_var(btf__type_by_id(w->types->btf, id))->linkage)
			return kernel_variable(w, modules[i], name, path);
	}
	return status > 0 ? target_unknown(w->points, site, name, w->error) :
			    status;
}

static int in_binary(struct target_walk *w, const struct site *site,
		     struct binary *binary, const char *name, const char *file,
		     const struct target_path *path)
{
	int status = user_variable(w, site, binary, name, file, path);

	if (status <= 0)
		return status;
	if (!binary_debuginfo(binary))
		return target_no_dwarf(w->error, binary->path);
	return point_absent(w->error, -1, "%s has no variable '%s'%s%s",
			    binary->path, name, file ? " in " : "", file ?: "");
}

static int in_file(struct target_walk *w, const struct site *site,
		   const char *module, const char *name, const char *file,
		   const struct target_path *path)
{
	struct binary_list list = {};
	struct binary *binary;

	if (binaries_find(&w->points->binaries, module, &list))
		return point_absent(w->error, -1,
				    "%s is not a program or library", module);
	binary = list.files.items[0];
	vec_for_each(other, &list.files)
		if (site && *other == site->binary)
			binary = *other;
	return in_binary(w, site, binary, name, file, path);
}

int target_var(struct points *points, const struct site *site, const char *text,
	       const char *module, const struct target_path *path,
	       struct target_plan *plan, struct point_error *error)
{
	struct target_walk w = { .points = points,
				 .plan = plan,
				 .error = error };
	const char *at = strchrnul(text, '@'), *file = *at ? at + 1 : NULL;
	const char *name = arena_strndup(&points->arena, text, at - text);
	uint64_t address;

	if (site && !file && !module && *name != '$') {
		int status =
			target_variable(points, site, name, path, plan, error);

		if (!status || !error->absent || error->index >= 0)
			return status;
	}
	memset(plan, 0, sizeof(*plan));
	if (module && strchr(module, '/'))
		return in_file(&w, site, module, name, file, path);
	if (!module && site && site_is_user_code(site))
		return in_binary(&w, site, site->binary, name, file, path);
	if (!module && site && site->symbol &&
	    kallsyms_variable(kernel_symbols(points->kernel), site->module,
			      name, &address))
		module = site->module;
	return kernel_variable(&w, module && *module ? module : "kernel", name,
			       path);
}
