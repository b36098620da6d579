// SPDX-License-Identifier: GPL-2.0
/* The parameters and results of kernel functions and tracepoints, from BTF. */
#include <string.h>

#include "compiler/probes/variables/sources.h"
#include "object/btf.h"

#define no_prototype(s, ...) \
	point_fail_for((s)->error, FIELD_NONE, REASON_NO_PROTOTYPE, __VA_ARGS__)

/* What BTF says of the function behind a site. */
struct prototype {
	struct types *types;
	const struct btf_type *btf;
	unsigned int first; /* a tracepoint's iterator has an extra parameter */
	unsigned int count;
};

static int find_prototype(struct variable_search *s, struct prototype *proto)
{
	const struct site *site = s->site;
	struct ctype_origin function;
	const char *name;
	size_t length;

	if (!kernel_types(s->points->kernel, site->module))
		return point_absent(s->error, FIELD_NONE, KERNEL_BTF_HINT,
				    "there is no BTF for '%s'", site->module);
	if (site->ambiguous)
		return no_prototype(
			s,
			"several functions are called %s, and BTF does not tell them apart",
			site->function);
	ksym_form(site->symbol, &length);
	name = arena_strndup(&s->points->arena, site->symbol, length);
	function = ctype_find_in(&s->points->types, site->module, name,
				 TYPES_KIND(FUNC));
	if (!function.types)
		return no_prototype(s, "the kernel's BTF does not describe %s",
				    name);
	proto->types = function.types;
	proto->btf = types_resolve(
		function.types,
		btf__type_by_id(function.types->btf, function.id)->type);
	proto->first = site->desc.kind == SONDE_PROBE_TRACEPOINT;
	proto->count = btf_vlen(proto->btf);
	/* "..." is a last parameter without a type. */
	if (proto->count && !btf_params(proto->btf)[proto->count - 1].type)
		proto->count--;
	return 0;
}

/* NULL if it has none. */
static const char *param_name(const struct prototype *proto, unsigned int n)
{
	const char *name =
		types_text(proto->types, btf_params(proto->btf)[n].name_off);

	return *name ? name : NULL;
}

/* Whether the prototype in the source still holds for the compiled function. */
static bool is_unchanged(const struct site *site, bool result)
{
	size_t length;
	enum ksym_form form = ksym_form(site->symbol, &length);

	return form == KSYM_PLAIN || (result && form == KSYM_CONSTPROP);
}

static void set_type(struct variable_search *s, const struct prototype *proto,
		     uint32_t id)
{
	s->object->type =
		ctype_import(&s->points->types,
			     (struct ctype_origin){ proto->types, NULL, id });
}

static int find_result(struct variable_search *s, const struct prototype *proto)
{
	if (!proto->btf->type)
		return point_absent(s->error, FIELD_NONE, NULL,
				    "%s returns nothing", s->site->function);
	set_type(s, proto, proto->btf->type);
	s->object->storage = OBJECT_RESULT;
	if (types_result_is_indirect(proto->types, proto->btf)) {
		/* So large a result is returned by its address. */
		plan_add(&s->object->plan, PLAN_ARG, SONDE_ARG_RESULT, 0);
		s->object->storage = OBJECT_MEMORY;
	}
	return 0;
}

static int find_parameter(struct variable_search *s,
			  const struct prototype *proto)
{
	unsigned int n = s->wanted.number ?
				 proto->first + s->wanted.number - 1 :
				 proto->count;

	for (unsigned int i = proto->first; s->wanted.name && i < proto->count;
	     i++)
		if (!strcmp(param_name(proto, i) ?: "", s->wanted.name))
			n = i;
	if (n >= proto->count)
		return no_such_variable(s);
	set_type(s, proto, btf_params(proto->btf)[n].type);
	s->object->storage = OBJECT_ARGS;
	s->object->offset =
		(types_param_word(proto->types, proto->btf, n) - proto->first) *
		64ull;
	return 0;
}

static int find(struct variable_search *s)
{
	bool result = s->wanted.is_result;
	struct prototype proto;

	if (s->site->past_entry)
		return point_fail_for(
			s->error, FIELD_NONE, REASON_PAST_ENTRY,
			"parameters are known only at a function's entry");
	if (!is_unchanged(s->site, result))
		no_prototype(
			s,
			"the compiler turned this function into %s, and may have changed its %s",
			s->site->symbol, result ? "result" : "parameters");
	else if (!find_prototype(s, &proto))
		return result ? find_result(s, &proto) :
				find_parameter(s, &proto);
	if (!s->wanted.number)
		return -1;
	plan_add(&s->object->plan, PLAN_ARG, s->wanted.number - 1, 0);
	return 0;
}

static void list(struct variable_search *s)
{
	struct arena *arena = &s->points->arena;
	const struct site *site = s->site;
	struct prototype proto;

	if (site->past_entry || find_prototype(s, &proto))
		return;
	if (site_returns(site) && proto.btf->type && is_unchanged(site, true))
		list_variable(s, NULL, 0,
			      types_name(arena, proto.types, proto.btf->type));
	if (!is_unchanged(site, false))
		return;
	for (unsigned int n = proto.first; n < proto.count; n++)
		list_variable(s, param_name(&proto, n), n + 1 - proto.first,
			      types_name(arena, proto.types,
					 btf_params(proto.btf)[n].type));
}

const struct variable_source kernel_variables = { list, find };
