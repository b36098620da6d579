// SPDX-License-Identifier: GPL-2.0
/* The parameters and results of functions in processes, from DWARF. */
#include <string.h>

#include "arch/arch.h"
#include "compiler/probes/variables/sources.h"
#include "object/dwarf/info.h"

static int find_signature(const struct site *site,
			  struct debug_function *signature,
			  struct point_error *error)
{
	struct debuginfo *info = binary_debuginfo(site->binary);
	Dwarf_Die function;

	if (!site->binary->is_64bit)
		return point_fail_for(
			error, FIELD_NONE, REASON_COMPAT_CODE,
			"the variables of 32-bit code are not supported");
	if (!info || !debuginfo_function(info, site->address, &function)) {
		point_fail_for(error, FIELD_NONE, REASON_NO_PROTOTYPE,
			       "%s has no DWARF for %s", site->module,
			       site->function);
		return point_hint(
			error, "install its debug symbols or build it with -g");
	}
	debuginfo_signature(info, &function, site->address, site->clone,
			    signature);
	return 0;
}

static int locate(struct variable_search *s, struct debug_value *value)
{
	struct debuginfo *info = binary_debuginfo(s->site->binary);
	struct site_object *object = s->object;
	bool result = s->wanted.is_result;
	int word = result ? SONDE_ARG_RESULT : value->words[0];

	object->type = ctype_import(
		&s->points->types,
		(struct ctype_origin){ &info->types, info,
				       debuginfo_type(info, &value->type) });
	switch (value->location) {
	case VALUE_REGISTERS:
		object->storage = result ? OBJECT_RESULT : OBJECT_REGISTERS;
		memcpy(object->words, value->words, sizeof(object->words));
		return 0;
	case VALUE_STACK:
		/* On entry the stack can be read in place. On return, only ARG has a copy. */
		if (site_returns(s->site)) {
			object->storage = OBJECT_ARGS;
			object->offset = word * 64ull;
			return 0;
		}
		plan_add(&object->plan, PLAN_REGISTER, arch_register_sp, 1);
		object->storage = OBJECT_MEMORY;
		object->offset = arch_stack_argument(word) * 8ull;
		return 0;
	case VALUE_INDIRECT:
		if (!result && word >= SONDE_MAX_ARGS)
			return point_absent(s->error, FIELD_NONE, NULL,
					    "'%s' is too far up the stack",
					    value->name);
		plan_add(&object->plan, PLAN_ARG, word, 0);
		object->storage = OBJECT_MEMORY;
		return 0;
	case VALUE_CONSTANT:
		plan_add(&object->plan, PLAN_ADD, value->constant, 0);
		return 0;
	default:
		return point_absent(s->error, FIELD_NONE, NULL,
				    "'%s' of %s cannot be read: %s",
				    value->name, s->site->symbol, value->why);
	}
}

/* DWARF names parameters, so a number counts only if no name is given. */
static int find(struct variable_search *s)
{
	struct debug_function signature;
	unsigned int number = 0;

	if (find_signature(s->site, &signature, s->error))
		return -1;
	if (s->wanted.is_result && !signature.has_result)
		return point_absent(s->error, FIELD_NONE, NULL,
				    "%s returns nothing", s->site->function);
	if (s->wanted.is_result)
		return locate(s, &signature.result);
	vec_for_each(param, &signature.params)
		if (s->wanted.name ? !strcmp(param->name, s->wanted.name) :
				     ++number == s->wanted.number)
			return locate(s, param);
	return no_such_variable(s);
}

/* @number is 0 for the result. */
static void add(struct variable_search *s, struct debug_value *value,
		unsigned int number)
{
	struct debuginfo *info = binary_debuginfo(s->site->binary);

	if (value->location != VALUE_UNAVAILABLE && *value->name)
		list_variable(s, number ? value->name : NULL, number,
			      types_name(&s->points->arena, &info->types,
					 debuginfo_type(info, &value->type)));
}

static void list(struct variable_search *s)
{
	struct debug_function signature;

	if (find_signature(s->site, &signature, s->error))
		return;
	if (site_returns(s->site))
		add(s, &signature.result, 0);
	for (size_t i = 0; i < signature.params.count; i++)
		add(s, &signature.params.items[i], i + 1);
}

const struct variable_source user_variables = { list, find };
