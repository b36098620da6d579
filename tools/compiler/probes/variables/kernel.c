// SPDX-License-Identifier: GPL-2.0
/* The $variables of functions and tracepoints. */
#include <stdlib.h>
#include <string.h>

#include "compiler/probes/variables/object.h"

#define RAW_HINT "$arg1 to $arg6 are the registers, as they are"

/* What BTF says of the function behind a site. */
struct signature {
	struct types *types;
	const struct btf_type *proto;
	unsigned int first; /* a tracepoint's iterator has a parameter before */
	unsigned int count;
	enum ksym_form form;
};

static int find_proto(struct signature *sig, const char *name,
		      struct point_error *error)
{
	struct types *types = sig->types;
	uint32_t id = types_find(types, name, TYPES_KIND(FUNC));

	/* A module does not repeat what the kernel's BTF says alike. */
	if (!id && types->base) {
		types = types->base;
		id = types_find(types, name, TYPES_KIND(FUNC));
	}
	if (!id) {
		point_absent(error, -1, "the kernel's BTF does not describe %s",
			     name);
		return point_hint(error, RAW_HINT);
	}
	id = btf__type_by_id(types->btf, id)->type;
	sig->proto = types_resolve(types, id);
	return 0;
}

static int find_signature(struct points *points, const struct site *site,
			  struct signature *sig, struct point_error *error)
{
	size_t length;

	*sig = (struct signature){
		.types = kernel_types(points->kernel, site->module),
		.first = site->desc.kind == SONDE_PROBE_TRACEPOINT,
		.form = ksym_form(site->symbol, &length),
	};
	if (!sig->types) {
		point_absent(error, -1, "there is no BTF for '%s'",
			     site->module);
		return point_hint(error, KERNEL_BTF_HINT);
	}
	if (site->ambiguous) {
		point_absent(
			error, -1,
			"several functions are called %s, and BTF does not tell them apart",
			site->function);
		return point_hint(error, RAW_HINT);
	}
	if (find_proto(sig, arena_strndup(&points->arena, site->symbol, length),
		       error))
		return -1;
	sig->count = btf_vlen(sig->proto);
	/* "..." is a last parameter without a type. */
	if (sig->count && !btf_params(sig->proto)[sig->count - 1].type)
		sig->count--;
	return 0;
}

static const char *param_name(const struct signature *sig, unsigned int n)
{
	return types_text(sig->types, btf_params(sig->proto)[n].name_off);
}

static enum ksym_form form_of(const struct site *site)
{
	size_t length;

	return ksym_form(site->symbol, &length);
}

static bool keeps_result(enum ksym_form form)
{
	return form == KSYM_PLAIN || form == KSYM_CONSTPROP;
}

static int refuse_clone(const struct site *site, const char *what,
			const char *hint, struct point_error *error)
{
	point_absent(
		error, -1,
		"the compiler turned this function into %s, and may have changed its %s",
		site->symbol, what);
	return point_hint(error, "%s", hint);
}

unsigned int target_arg_number(const char *name)
{
	unsigned long n;
	char *end;

	if (strncmp(name, "arg", 3) != 0 || name[3] < '1' || name[3] > '9')
		return 0;
	n = strtoul(name + 3, &end, 10);
	return *end || n > SONDE_MAX_ARGS ? 0 : n;
}

int target_unknown(struct points *points, const struct site *site,
		   const char *name, struct point_error *error)
{
	struct suggestion near = { .wanted = name };
	const struct target_name *names;
	size_t count = target_list(points, site, &names);
	struct buffer all = {};

	for (size_t i = 0; i < count; i++) {
		if (names[i].name[0] != '$')
			continue;
		suggest(&near, names[i].name + 1);
		buffer_printf(&points->arena, &all, " %s", names[i].name);
	}
	point_absent(error, -1, "%s has no variable $%s", site->pp, name);
	if (!strcmp(name, "return"))
		return point_hint(error, "only a .return probe has it");
	if (near.best)
		return point_hint(error, "did you mean '$%s'?", near.best);
	if (all.length && *site->function && !site_is_syscall(site))
		return point_hint(
			error, "it has%s; a function's locals are out of reach",
			all.data);
	if (all.length)
		return point_hint(error, "it has%s", all.data);
	return -1;
}

static int raw_register(unsigned int n, const struct target_path *path,
			struct target_plan *plan, struct point_error *error)
{
	if (path->count || path->address) {
		point_fail(error, -1, "this register's type is not known");
		return point_hint(error,
				  "give it one with @cast(VALUE, \"TYPE\")");
	}
	plan_add(plan, TARGET_ARG, n, 0);
	return 0;
}

static int result(struct target_walk *w, const struct site *site,
		  const struct target_path *path)
{
	const char *hint = "returnval() is the register, as it is";
	struct signature sig;

	if (!keeps_result(form_of(site)))
		return refuse_clone(site, "result", hint, w->error);
	if (find_signature(w->points, site, &sig, w->error))
		return point_hint(w->error, "%s", hint);
	if (!sig.proto->type)
		return point_absent(w->error, -1, "%s returns nothing",
				    site->function);
	w->types = sig.types;
	w->id = sig.proto->type;
	w->place = WALK_RESULT;
	if (types_result_is_indirect(sig.types, sig.proto)) {
		/* What comes back is the address of so large a result. */
		plan_add(w->plan, TARGET_ARG, SONDE_ARG_RESULT, 0);
		w->place = WALK_MEMORY;
	}
	return target_walk(w, path);
}

static int parameter(struct target_walk *w, const struct signature *sig,
		     unsigned int n, const struct target_path *path)
{
	unsigned int word = types_param_word(sig->types, sig->proto, n);

	w->types = sig->types;
	w->id = btf_params(sig->proto)[n].type;
	w->place = WALK_ARGS;
	w->offset = (word - sig->first) * 64ull;
	return target_walk(w, path);
}

int target_variable(struct points *points, const struct site *site,
		    const char *name, const struct target_path *path,
		    struct target_plan *plan, struct point_error *error)
{
	struct target_walk w = { .points = points,
				 .plan = plan,
				 .error = error };
	unsigned int number = target_arg_number(name);
	struct signature sig;

	memset(plan, 0, sizeof(*plan));
	if (!strcmp(name, "$name") && (site->tracepoint || site->stub))
		return 0;
	if (*name == '$' && !site->mark)
		return point_absent(error, -1, "only a mark has $%s", name);
	if (site_is_user_code(site))
		return target_user_variable(&w, site, name, path);
	if (site_is_syscall(site))
		return target_syscall_variable(points, site, name, path, plan,
					       error);
	if (!site->symbol)
		return target_global(&w, site, name, path);
	if (site->past_entry) {
		target_unknown(points, site, name, error);
		return point_hint(
			error,
			"parameters are known only at a function's entry; here, use register(\"NAME\")");
	}
	if (!strcmp(name, "return") && site->desc.kind == SONDE_PROBE_RETURN)
		return result(&w, site, path);
	if (form_of(site) != KSYM_PLAIN && !number)
		return refuse_clone(site, "parameters", RAW_HINT, error);
	if (form_of(site) != KSYM_PLAIN ||
	    find_signature(points, site, &sig, error))
		return number ? raw_register(number - 1, path, plan, error) :
				-1;
	for (unsigned int n = sig.first; n < sig.count; n++)
		if (!strcmp(param_name(&sig, n), name))
			return parameter(&w, &sig, n, path);
	if (number && sig.first + number <= sig.count)
		return parameter(&w, &sig, sig.first + number - 1, path);
	return target_global(&w, site, name, path);
}

size_t target_list(struct points *points, const struct site *site,
		   const struct target_name **names)
{
	struct arena *arena = &points->arena;
	VEC(struct target_name) list = {};
	struct point_error ignored;
	struct signature sig;

	*names = NULL;
	if (site_is_user_code(site))
		return target_user_list(points, site, names);
	if (site_is_syscall(site))
		return target_syscall_list(points, site, names);
	if (!site->symbol || site->past_entry ||
	    find_signature(points, site, &sig, &ignored))
		return 0;
	if (site->desc.kind == SONDE_PROBE_RETURN && sig.proto->type &&
	    keeps_result(sig.form))
		vec_push(arena, &list,
			 (struct target_name){ "$return",
					       types_name(arena, sig.types,
							  sig.proto->type) });
	for (unsigned int n = sig.first;
	     n < sig.count && sig.form == KSYM_PLAIN; n++) {
		struct target_name *item = vec_add(arena, &list);
		const char *name = param_name(&sig, n);

		item->name = *name ? arena_printf(arena, "$%s", name) :
				     arena_printf(arena, "$arg%u",
						  n + 1 - sig.first);
		item->type = types_name(arena, sig.types,
					btf_params(sig.proto)[n].type);
	}
	*names = list.items;
	return list.count;
}
