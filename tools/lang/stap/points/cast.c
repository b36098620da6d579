// SPDX-License-Identifier: GPL-2.0
/* @cast(): finds a type by its name, and follows a pointer to it. */
#include <string.h>

#include "host/kernel/kernel.h"
#include "lang/stap/points/target.h"
#include "object/btf.h"

/* Takes "struct " and the like off @name. */
static uint32_t wanted_kinds(const char **name)
{
	static const struct {
		const char *keyword;
		uint32_t kinds;
	} tags[] = {
		{ "struct ", TYPES_KIND(STRUCT) },
		{ "union ", TYPES_KIND(UNION) },
		{ "enum ", TYPES_KIND(ENUM) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		size_t length = strlen(tags[i].keyword);

		if (!strncmp(*name, tags[i].keyword, length)) {
			*name += length + strspn(*name + length, " ");
			return tags[i].kinds;
		}
	}
	return TYPES_KIND(STRUCT) | TYPES_KIND(UNION) | TYPES_KIND(TYPEDEF) |
	       TYPES_KIND(INT);
}

static void no_such_type(struct points *points, const char *name,
			 uint32_t kinds, struct point_error *error)
{
	struct types *types = kernel_types(points_kernel(points), "kernel");
	struct suggestion near = { .wanted = name };

	if (!types) {
		point_fail(error, -1,
			   "this kernel does not describe its types");
		point_hint(error, KERNEL_BTF_HINT);
		return;
	}
	for (uint32_t id = types->first; id < types->end; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (kinds >> btf_kind(type) & 1)
			suggest(&near, types_text(types, type->name_off));
	}
	point_absent(error, -1, REASON_NO_MATCH,
		     "the kernel and its modules have no type '%s'", name);
	point_suggest(error, near.best);
}

/* @modules is like "nfs:kernel<linux/fs.h>". BTF needs no headers. */
static const struct ctype *kernel_type(struct points *points, const char *name,
				       uint32_t kinds, const char *modules,
				       struct point_error *error)
{
	struct ctypes *types = points_types(points);
	char *rest = modules ? arena_strdup(types->arena, modules) : NULL;
	struct ctype_origin found = {};

	while (rest && !found.types) {
		char *module = strsep(&rest, ":");

		*strchrnul(module, '<') = '\0';
		found = ctype_find_in(types, module, name, kinds);
	}
	if (!found.types)
		found = ctype_find_kernel(types, NULL, name, kinds);
	if (found.types)
		return ctype_import(types, found);
	no_such_type(points, name, kinds, error);
	return NULL;
}

int target_cast(struct points *points, const struct site *site,
		const char *type, const char *module,
		const struct target_path *path, struct access_plan *plan,
		struct point_error *error)
{
	bool in_file = module && memchr(module, '/', strcspn(module, "<"));
	struct site_object object = { .storage = OBJECT_MEMORY };
	uint32_t kinds = wanted_kinds(&type);

	*plan = (struct access_plan){};
	/* In a probe on user code, that file's types come before the kernel's. */
	if (in_file || (!module && site && site_is_user_code(site)))
		object.type = find_user_type(points, site, module, type, kinds,
					     error);
	if (!object.type && !in_file)
		object.type = kernel_type(points, type, kinds, module, error);
	if (!object.type)
		return -1;
	return follow_chain(points, &object, true, path, plan, error);
}

int target_follow(struct points *points, const struct ctype *type,
		  const struct target_path *path, struct access_plan *plan,
		  struct point_error *error)
{
	struct site_object object = { .type = type, .storage = OBJECT_MEMORY };

	*plan = (struct access_plan){};
	if (type)
		return follow_chain(points, &object,
				    type->kind != CTYPE_POINTER, path, plan,
				    error);
	point_absent(error, 0, REASON_OTHER,
		     "what is before this '->' has no single C type");
	return point_hint(
		error,
		"name its type, as in @cast(pointer, \"task_struct\")->pid");
}
