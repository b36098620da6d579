// SPDX-License-Identifier: GPL-2.0
#include "compiler/probes/variables/object.h"

#include <string.h>
#include <sys/param.h>

#include "object/dwarf/info.h"

#define COMPOSITES (TYPES_KIND(STRUCT) | TYPES_KIND(UNION))

bool plan_add(struct target_plan *plan, enum target_op op, int64_t n,
	      uint32_t m)
{
	if (plan->count == TARGET_MAX_STEPS)
		return false;
	plan->steps[plan->count++] = (struct target_step){ n, m, op };
	if ((op == TARGET_ARG || op == TARGET_ARG_HIGH) &&
	    n != SONDE_ARG_RESULT)
		plan->args = MAX(plan->args, n + 1);
	return true;
}

static void step(struct target_walk *w, enum target_op op, uint64_t n,
		 uint32_t m)
{
	if (!plan_add(w->plan, op, (int64_t)n, m))
		w->too_long = true;
}

static const struct btf_type *current(const struct target_walk *w)
{
	return types_resolve(w->types, w->id);
}

static const char *type_name(const struct target_walk *w)
{
	return types_name(&w->points->arena, w->types, w->id);
}

static void narrow(struct target_walk *w, uint32_t shift, uint32_t bits,
		   uint32_t loaded)
{
	bool is_signed = types_signed(w->types, w->id);

	if (is_signed ? bits < 64 : bits < loaded)
		step(w, is_signed ? TARGET_SIGNED_BITS : TARGET_BITS, shift,
		     bits);
}

static int load_register(struct target_walk *w, uint32_t bits)
{
	uint64_t word = w->offset / 64;
	bool result = w->place == WALK_RESULT;

	if (w->words)
		word = word < 2 ? w->words[word] : ARCH_NO_WORD;
	if (word >= (result ? 1 : SONDE_MAX_ARGS) || w->offset % 64 + bits > 64)
		return point_fail(
			w->error, w->index,
			"this value is passed where a probe cannot see it");
	if (w->place != WALK_VALUE)
		step(w, TARGET_ARG, result ? SONDE_ARG_RESULT : word, 0);
	narrow(w, w->offset % 64, bits, 64);
	return 0;
}

static void load_memory(struct target_walk *w, uint32_t bits)
{
	uint32_t shift = w->offset % 8, bytes = howmany(shift + bits, 8);

	if (w->offset / 8)
		step(w, TARGET_ADD, w->offset / 8, 0);
	step(w, w->debuginfo ? TARGET_READ_USER : TARGET_READ, bytes, shift);
	narrow(w, 0, bits, bytes * 8 - shift);
}

/* Makes the plan give the object's value. */
static int load(struct target_walk *w)
{
	const struct btf_type *type = current(w);
	uint32_t size = types_size(w->types, w->id);

	if (btf_is_composite(type)) {
		point_fail(w->error, w->index,
			   "%s is not a number or a pointer", type_name(w));
		return point_hint(w->error, "choose a member with '->'%s",
				  w->place == WALK_MEMORY ?
					  ", or take its address with '&'" :
					  "");
	}
	if (!size || size > 8 ||
	    !(btf_is_ptr(type) || btf_is_int(type) || btf_is_any_enum(type)))
		return point_fail(w->error, w->index,
				  "a value of type %s cannot be read",
				  type_name(w));
	if (w->place != WALK_MEMORY)
		return load_register(w, w->bits ?: size * 8);
	load_memory(w, w->bits ?: size * 8);
	return 0;
}

static bool find_in(struct target_walk *w, struct types *types,
		    const char *name, uint32_t kinds)
{
	for (struct types *own = types; own; own = own->base) {
		uint32_t id = types_find(own, name, kinds);

		if (id) {
			w->types = types;
			w->id = id;
			return true;
		}
	}
	return false;
}

/* Where the type was only declared, looks for its definition. */
static void complete(struct target_walk *w)
{
	const char *name = types_text(w->types, current(w)->name_off);

	if (!btf_is_fwd(current(w)))
		return;
	if (w->debuginfo)
		w->id = debuginfo_find_type(w->debuginfo, name, COMPOSITES) ?:
				w->id;
	else
		find_in(w, w->types, name, COMPOSITES);
}

static int dereference(struct target_walk *w)
{
	uint32_t target = current(w)->type;

	if (load(w))
		return -1;
	w->id = target;
	w->place = WALK_MEMORY;
	w->offset = 0;
	complete(w);
	return 0;
}

static int select_member(struct target_walk *w, const char *name)
{
	struct suggestion near = { .wanted = name };
	const struct btf_type *type = current(w);
	struct types_member member;

	/* An array stands for its first element, as in C. */
	if (btf_is_array(type))
		w->id = btf_array(type)->type;
	complete(w);
	type = current(w);
	if (!btf_is_composite(type)) {
		point_absent(w->error, w->index, "%s has no members",
			     type_name(w));
		return point_hint(
			w->error,
			"say what it points to with @cast(VALUE, \"TYPE\")->%s",
			name);
	}
	if (!types_member(w->types, type, name, &member, &near)) {
		point_absent(w->error, w->index, "%s has no member '%s'",
			     type_name(w), name);
		if (near.best)
			point_hint(w->error, "did you mean '%s'?", near.best);
		return -1;
	}
	w->id = member.id;
	w->offset += member.bit_offset;
	w->bits = member.bits;
	return 0;
}

static int select_element(struct target_walk *w, bool pointed_at)
{
	const struct btf_type *type = current(w);

	if (!pointed_at && !btf_is_array(type))
		return point_absent(w->error, w->index,
				    "%s is not an array or a pointer",
				    type_name(w));
	if (!pointed_at)
		w->id = btf_array(type)->type;
	if (w->place != WALK_MEMORY)
		return point_fail(
			w->error, w->index,
			"an array that is passed by value cannot be indexed");
	if (!types_size(w->types, w->id))
		return point_fail(w->error, w->index,
				  "the size of %s is not known", type_name(w));
	step(w, TARGET_INDEX, types_size(w->types, w->id), w->index);
	return 0;
}

static int take_address(struct target_walk *w)
{
	if (w->place != WALK_MEMORY || w->bits)
		return point_fail(w->error, w->index, "%s has no address",
				  w->bits ? "a bit-field" :
					    "a value in a register");
	if (w->offset)
		step(w, TARGET_ADD, w->offset / 8, 0);
	return 0;
}

static void tell_pointee(const struct target_walk *w, bool address,
			 const struct target_path *path)
{
	const struct btf_type *type = current(w);
	uint32_t id = w->id;

	if (btf_is_array(type) && !path->address)
		id = btf_array(type)->type;
	else if (!address)
		id = btf_is_ptr(type) ? type->type : 0;
	if (id && path->pointee)
		*path->pointee =
			(struct target_type){ w->types, w->debuginfo, id };
}

/* With @pointed_at, the first access applies to a pointer to the object. */
static int follow(struct target_walk *w, const struct target_path *path,
		  bool pointed_at)
{
	int error;

	for (size_t i = 0; i < path->count; i++, pointed_at = false) {
		const char *member = path->accesses[i].member;

		w->index = (int)i;
		if (btf_is_ptr(current(w)) && (member || !pointed_at)) {
			/* @cast(p, "ptr_typedef") is that pointer already. */
			if (pointed_at)
				w->id = current(w)->type;
			else if (dereference(w))
				return -1;
			pointed_at = true;
		}
		if (member ? select_member(w, member) :
			     select_element(w, pointed_at))
			return -1;
	}
	if (path->type)
		*path->type =
			(struct target_type){ w->types, w->debuginfo, w->id };
	if (path->show) {
		if (path->show->level && !pointed_at && !path->address &&
		    target_shows_pointee(w) && dereference(w))
			return -1;
		target_show(w, path->show);
		return 0;
	}
	if (pointed_at || path->address || path->in_place ||
	    btf_is_array(current(w)))
		error = take_address(w);
	else
		error = load(w);
	if (!error && w->too_long)
		return point_fail(w->error, -1, "this chain is too long");
	if (!error)
		tell_pointee(w, pointed_at || path->address, path);
	return error;
}

int target_walk(struct target_walk *w, const struct target_path *path)
{
	w->index = -1;
	return follow(w, path, false);
}

int target_follow(struct points *points, struct target_type type,
		  const struct target_path *path, struct target_plan *plan,
		  struct point_error *error)
{
	struct target_walk w = { .points = points,
				 .types = type.types,
				 .debuginfo = type.debuginfo,
				 .id = type.id,
				 .place = WALK_MEMORY,
				 .plan = plan,
				 .error = error };

	memset(plan, 0, sizeof(*plan));
	if (type.types)
		return follow(&w, path, !btf_is_ptr(current(&w)));
	point_absent(error, 0, "what is before this '->' has no single C type");
	return point_hint(
		error,
		"name its type, as in @cast(pointer, \"task_struct\")->pid");
}

/* By name, since each module and each unit of DWARF has a copy of its own. */
bool target_same_type(struct target_type a, struct target_type b)
{
	const struct btf_type *x = types_resolve(a.types, a.id);
	const struct btf_type *y = types_resolve(b.types, b.id);

	return x == y || (a.debuginfo == b.debuginfo && x->name_off &&
			  !strcmp(types_text(a.types, x->name_off),
				  types_text(b.types, y->name_off)));
}

struct target_type target_task_type(struct points *points)
{
	struct target_walk w = { 0 };

	find_in(&w, kernel_types(points->kernel, "kernel"), "task_struct",
		COMPOSITES);
	return (struct target_type){ w.types, NULL, w.id };
}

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
	return COMPOSITES | TYPES_KIND(TYPEDEF) | TYPES_KIND(INT);
}

/* @modules is as "nfs:kernel<linux/fs.h>". BTF needs no headers. */
static bool find_cast(struct target_walk *w, const char *name, uint32_t kinds,
		      const char *modules)
{
	struct kernel *kernel = w->points->kernel;
	char *rest = arena_strdup(&w->points->arena, modules ?: "kernel");

	while (rest) {
		char *module = strsep(&rest, ":");

		*strchrnul(module, '<') = '\0';
		if (find_in(w, kernel_types(kernel, module), name, kinds))
			return true;
	}
	for (const char *const *module = kernel_typed_modules(kernel); *module;
	     module++)
		if (find_in(w, kernel_types(kernel, *module), name, kinds))
			return true;
	return false;
}

static int no_such_type(const struct types *types, const char *name,
			uint32_t kinds, struct point_error *error)
{
	struct suggestion near = { .wanted = name };

	for (uint32_t id = types->first; id < types->end; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (kinds >> btf_kind(type) & 1)
			suggest(&near, types_text(types, type->name_off));
	}
	point_absent(error, -1, "the kernel and its modules have no type '%s'",
		     name);
	if (near.best)
		point_hint(error, "did you mean '%s'?", near.best);
	return -1;
}

/* In a probe on user code, that file's types come before the kernel's. */
static bool find_at_site(struct target_walk *w, const struct site *site,
			 const char *type, uint32_t kinds, const char *module)
{
	struct debuginfo *info;

	if (module || !site || !site_is_user_code(site))
		return false;
	info = binary_debuginfo(site->binary);
	w->id = info ? debuginfo_find_type(info, type, kinds) : 0;
	if (w->id) {
		w->debuginfo = info;
		w->types = &info->types;
	}
	return w->id;
}

int target_cast(struct points *points, const struct site *site,
		const char *type, const char *module,
		const struct target_path *path, struct target_plan *plan,
		struct point_error *error)
{
	struct types *types = kernel_types(points->kernel, "kernel");
	struct target_walk w = { .points = points,
				 .place = WALK_MEMORY,
				 .index = -1,
				 .plan = plan,
				 .error = error };
	uint32_t kinds = wanted_kinds(&type);

	memset(plan, 0, sizeof(*plan));
	if (module && memchr(module, '/', strcspn(module, "<")))
		return target_user_type(&w, module, type, kinds) ?:
			       follow(&w, path, true);
	if (find_at_site(&w, site, type, kinds, module))
		return follow(&w, path, true);
	if (!types) {
		point_fail(error, -1,
			   "this kernel does not describe its types");
		return point_hint(error, KERNEL_BTF_HINT);
	}
	if (!find_cast(&w, type, kinds, module))
		return no_such_type(types, type, kinds, error);
	return follow(&w, path, true);
}
