// SPDX-License-Identifier: GPL-2.0
/* The $variables of user functions and marks. */
#include <string.h>

#include "compiler/probes/variables/object.h"
#include "object/dwarf/info.h"
#include "object/elf/usdt.h"

#define ARG_HINT "int_arg(N), pointer_arg(N) and returnval() read the registers"

static void add_register(struct target_plan *plan,
			 const struct arch_register *reg, unsigned int scale)
{
	if (reg->bits)
		plan_add(plan, TARGET_REGISTER, reg->word, scale);
}

/* A symbol is as far from the probed instruction as it is in the file. */
static const char *plan_operand(const struct site *site,
				const struct usdt_operand *operand,
				struct target_plan *plan)
{
	const struct arch_operand *value = &operand->value;
	unsigned int bits = operand->size * 8;
	uint64_t offset = value->offset;

	if (value->symbol) {
		const struct binary_symbol *symbol =
			binary_find(site->binary, value->symbol);

		if (!symbol)
			return "the file has no single symbol of that name";
		plan_add(plan, TARGET_REGISTER, arch_register_ip, 1);
		offset += symbol->address - site->address;
	}
	add_register(plan, &value->base, 1);
	add_register(plan, &value->index, value->scale);
	plan_add(plan, TARGET_ADD, (int64_t)offset, 0);
	if (value->memory) {
		if (value->base.bits == 32 || value->index.bits == 32)
			plan_add(plan, TARGET_BITS, 0, 32);
		plan_add(plan, TARGET_READ_USER, operand->size, 0);
	} else if (value->base.bits && value->base.bits < bits) {
		bits = value->base.bits;
	}
	if (bits < 64)
		plan_add(plan,
			 operand->is_signed ? TARGET_SIGNED_BITS : TARGET_BITS,
			 value->base.shift, bits);
	return NULL;
}

static int mark_variable(struct target_walk *w, const struct site *site,
			 const char *name, const struct target_path *path)
{
	unsigned int number = target_arg_number(name);
	struct usdt_operand operand;
	const char *text, *problem;

	if (*name != '$' && (!number || number > site->mark->operands.count))
		return target_unknown(w->points, site, name, w->error);
	if (path->count || path->address) {
		point_fail(w->error, -1, "a mark's arguments have no types");
		return point_hint(
			w->error,
			"give it one with @cast(VALUE, \"TYPE\", \"PATH\")");
	}
	if (*name == '$')
		return 0;
	text = site->mark->operands.items[number - 1];
	problem = usdt_parse(&w->points->arena, text, &operand) ?:
			  plan_operand(site, &operand, w->plan);
	if (!problem)
		return 0;
	return point_absent(w->error, -1,
			    "$%s, which is %s, cannot be read: %s", name, text,
			    problem);
}

static int find_signature(const struct site *site,
			  struct debug_function *signature,
			  struct point_error *error)
{
	struct debuginfo *info = binary_debuginfo(site->binary);
	Dwarf_Die function;

	if (!site->binary->is_64bit) {
		point_absent(error, -1,
			     "the variables of 32-bit code are not supported");
		return point_hint(error, "%s", arch_compat_argument_hint);
	}
	if (!info || !debuginfo_function(info, site->address, &function)) {
		point_absent(error, -1, "%s has no DWARF for %s", site->module,
			     site->function);
		return point_hint(
			error,
			"install its debug symbols or build it with -g; " ARG_HINT);
	}
	debuginfo_signature(info, &function, site->address, site->clone,
			    signature);
	return 0;
}

static bool is_return(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_USER_RETURN;
}

/* On entry the stack can be read in place. On return only ARG has it. */
static void start_on_stack(struct target_walk *w, const struct site *site,
			   int word)
{
	if (is_return(site)) {
		w->offset = word * 64ull;
		return;
	}
	plan_add(w->plan, TARGET_REGISTER, arch_register_sp, 1);
	w->place = WALK_MEMORY;
	w->offset = arch_stack_argument(word) * 8ull;
}

static int walk_value(struct target_walk *w, const struct site *site,
		      struct debug_value *value, bool result,
		      const struct target_path *path)
{
	int word = result ? SONDE_ARG_RESULT : value->words[0];

	w->debuginfo = binary_debuginfo(site->binary);
	w->types = &w->debuginfo->types;
	w->id = debuginfo_type(w->debuginfo, &value->type);
	w->place = result ? WALK_RESULT : WALK_ARGS;
	if (value->location == VALUE_INDIRECT && !result &&
	    word >= SONDE_MAX_ARGS)
		return point_absent(w->error, -1, "$%s is too far up the stack",
				    value->name);
	switch (value->location) {
	case VALUE_REGISTERS:
		w->words = value->words;
		break;
	case VALUE_STACK:
		start_on_stack(w, site, word);
		break;
	case VALUE_INDIRECT:
		plan_add(w->plan, TARGET_ARG, word, 0);
		w->place = WALK_MEMORY;
		break;
	case VALUE_CONSTANT:
		plan_add(w->plan, TARGET_ADD, value->constant, 0);
		w->place = WALK_VALUE;
		break;
	default:
		return point_absent(w->error, -1,
				    "$%s of %s cannot be read: %s", value->name,
				    site->symbol, value->why);
	}
	return target_walk(w, path);
}

int target_user_variable(struct target_walk *w, const struct site *site,
			 const char *name, const struct target_path *path)
{
	struct debug_function signature;

	if (site->mark)
		return mark_variable(w, site, name, path);
	if (find_signature(site, &signature, w->error))
		return -1;
	if (is_return(site) && !strcmp(name, "return")) {
		if (!signature.has_result)
			return point_absent(w->error, -1, "%s returns nothing",
					    site->function);
		return walk_value(w, site, &signature.result, true, path);
	}
	vec_for_each(param, &signature.params)
		if (!strcmp(param->name, name))
			return walk_value(w, site, param, false, path);
	return target_global(w, site, name, path);
}

static size_t list_operands(struct arena *arena, const struct site *site,
			    struct target_name *names)
{
	size_t count = 0;

	for (size_t i = 0; i < site->mark->operands.count; i++) {
		struct usdt_operand operand;
		struct target_plan plan = {};

		if (!usdt_parse(arena, site->mark->operands.items[i],
				&operand) &&
		    !plan_operand(site, &operand, &plan))
			names[count++] = (struct target_name){
				arena_printf(arena, "$arg%zu", i + 1), "long"
			};
	}
	return count;
}

static bool name_value(struct debuginfo *info, struct debug_value *value,
		       struct target_name *name)
{
	if (value->location == VALUE_UNAVAILABLE || !*value->name)
		return false;
	name->name = arena_printf(info->arena, "$%s", value->name);
	name->type = types_name(info->arena, &info->types,
				debuginfo_type(info, &value->type));
	return true;
}

size_t target_user_list(struct points *points, const struct site *site,
			const struct target_name **names)
{
	struct debug_function signature;
	struct point_error ignored;
	struct target_name *list;
	struct debuginfo *info;
	size_t count = 0;

	if (site->mark) {
		*names = list = arena_array(&points->arena, struct target_name,
					    site->mark->operands.count + 1);
		return list_operands(&points->arena, site, list);
	}
	if (find_signature(site, &signature, &ignored))
		return 0;
	info = binary_debuginfo(site->binary);
	*names = list = arena_array(&points->arena, struct target_name,
				    signature.params.count + 1);
	if (is_return(site))
		count += name_value(info, &signature.result, list);
	vec_for_each(param, &signature.params)
		count += name_value(info, param, list + count);
	return count;
}

int target_user_type(struct target_walk *w, const char *path, const char *name,
		     uint32_t kinds)
{
	struct binary_list list = {};

	if (binaries_find(&w->points->binaries, path, &list))
		return point_absent(w->error, -1,
				    "%s is not a program or library", path);
	vec_for_each(binary, &list.files) {
		w->debuginfo = binary_debuginfo(*binary);
		w->id = w->debuginfo ?
				debuginfo_find_type(w->debuginfo, name, kinds) :
				0;
		if (w->id) {
			w->types = &w->debuginfo->types;
			return 0;
		}
	}
	if (w->debuginfo)
		return point_absent(w->error, -1, "%s has no type '%s'", path,
				    name);
	return target_no_dwarf(w->error, path);
}

int target_no_dwarf(struct point_error *error, const char *path)
{
	point_absent(error, -1, "%s has no DWARF", path);
	return point_hint(error,
			  "install its debug symbols, or build it with -g");
}
