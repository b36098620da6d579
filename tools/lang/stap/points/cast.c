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

static int no_such_type(struct target *t, const char *name, uint32_t kinds)
{
	struct types *types = kernel_types(t->points->kernel, "kernel");
	struct suggestion near = { .wanted = name };

	if (!types)
		return point_fail(&t->error, -1, KERNEL_BTF_HINT,
				  "this kernel does not describe its types");
	for (uint32_t id = types->first; id < types->end; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (kinds >> btf_kind(type) & 1)
			suggest(&near, types_text(types, type->name_off));
	}
	point_fail_for(&t->error, -1, REASON_NO_MATCH,
		       "the kernel and its modules have no type '%s'", name);
	return point_suggest(&t->error, near.best);
}

/* @modules is like "nfs:kernel<linux/fs.h>". BTF needs no headers. */
static int find_kernel_type(struct target *t, const char *name, uint32_t kinds,
			    const char *modules)
{
	struct ctypes *types = &t->points->types;
	char *rest = modules ? arena_strdup(types->arena, modules) : NULL;
	struct ctype_origin found = {};

	while (rest && !found.types) {
		char *module = strsep(&rest, ":");

		*strchrnul(module, '<') = '\0';
		found = ctype_find_in(types, module, name, kinds);
	}
	if (!found.types)
		found = ctype_find_kernel(types, NULL, name, kinds);
	if (!found.types)
		return no_such_type(t, name, kinds);
	t->object.type = ctype_import(types, found);
	return 0;
}

int target_cast(struct target *t, const char *type, const char *module)
{
	bool in_file = module && memchr(module, '/', strcspn(module, "<"));
	uint32_t kinds = wanted_kinds(&type);

	t->object.storage = OBJECT_MEMORY;
	/* In a probe on user code, that file's types come before the kernel's. */
	if (in_file || (!module && t->site && site_is_user_code(t->site)))
		t->object.type = find_user_type(t->points, t->site, module,
						type, kinds, &t->error);
	if (!t->object.type &&
	    (in_file || find_kernel_type(t, type, kinds, module)))
		return -1;
	return follow_chain(t, true);
}

int target_follow(struct target *t, const struct ctype *type)
{
	if (!type)
		return point_absent(
			&t->error, 0,
			"name its type, as in @cast(pointer, \"task_struct\")->pid",
			"what is before this '->' has no single C type");
	t->object.type = type;
	t->object.storage = OBJECT_MEMORY;
	return follow_chain(t, type->kind != CTYPE_POINTER);
}
