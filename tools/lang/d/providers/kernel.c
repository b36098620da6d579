// SPDX-License-Identifier: GPL-2.0
/* fbt:MODULE:FUNCTION:entry and :return, and sdt:SYSTEM::TRACEPOINT. */
#include <string.h>

#include "compiler/probes/plan.h"
#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"

static void offer_functions(struct search *s, struct point_part owner,
			    const char *side)
{
	const struct point_part parts[] = {
		owner,
		{ .name = "function",
		  .argument = POINT_STRING,
		  .string = d_pattern(s, D_FUNCTION) },
		{ .name = *side == 'e' ? "call" : "return" },
	};
	struct site_list list = d_resolve_point(s, parts, ARRAY_SIZE(parts));

	for (size_t i = 0; i < list.count; i++) {
		struct site *site = &list.sites[i];
		const char *const fields[] = { "fbt",
					       d_module_name(site->module),
					       site->function, side };

		/* A blank name asks only for the sides that can be had. */
		if (strcmp(d_pattern(s, D_NAME), side) != 0)
			site->desc.flags |= SONDE_PROBE_OPTIONAL;
		d_offer(s, fields,
			(struct probe_site){ .site = *site,
					     .provider = &d_fbt_provider });
	}
}

static void search_functions(struct search *s)
{
	static const char *const sides[] = { "entry", "return" };
	const char *module = d_pattern(s, D_MODULE);

	if (s->named)
		s->hint =
			"write fbt::FUNCTION:entry or :return; a function that was inlined has no probe";
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		if (!d_matches(s, D_NAME, sides[i]) ||
		    strpbrk(d_pattern(s, D_FUNCTION), "+@"))
			continue;
		if (!strcmp(module, "*"))
			offer_functions(s,
					(struct point_part){ .name = "kprobe" },
					sides[i]);
		else if (d_matches(s, D_MODULE, D_KERNEL))
			offer_functions(s,
					(struct point_part){ .name = "kernel" },
					sides[i]);
		if (strcmp(module, "*") != 0 && strcmp(module, D_KERNEL) != 0)
			offer_functions(
				s,
				(struct point_part){ .name = "module",
						     .argument = POINT_STRING,
						     .string = module },
				sides[i]);
	}
}

/* In a return, dtrace's arg0 is the offset of the instruction, which is not known. */
struct ir_value d_function_argument(struct compiler *c, const struct site *site,
				    unsigned int n)
{
	if (site_returns(site))
		return n == 1 ? d_register_argument(c, SONDE_ARG_RESULT) :
				ir_number(0);
	return d_register_argument(c, n);
}

bool d_function_typed(struct compiler *c, const struct site *site,
		      unsigned int n, struct value *value)
{
	const struct target_name *names;
	size_t count;

	if (site_returns(site) && !n) {
		*value = d_number(&d_int, 0);
		return true;
	}
	if (site_returns(site))
		return n == 1 && d_site_variable(c, site, "return", value);
	count = target_list(c->env->points, site, &names);
	return n < count &&
	       d_site_variable(c, site,
			       site->binary ?
				       names[n].name + 1 :
				       arena_printf(c->arena, "arg%u", n + 1),
			       value);
}

const struct provider d_fbt_provider = { .name = "fbt",
					 .search = search_functions,
					 .raw = d_function_argument,
					 .typed = d_function_typed };

static void search_tracepoints(struct search *s)
{
	struct kernel *kernel = points_kernel(s->c->env->points);
	const struct point_part parts[] = {
		{ .name = "kernel" },
		{ .name = "trace",
		  .argument = POINT_STRING,
		  .string = d_pattern(s, D_NAME) },
	};
	struct site_list list;

	/* Without a provider, these two mean a function's or a call's. */
	if (!d_matches(s, D_FUNCTION, "") ||
	    (!s->named && (!strcmp(parts[1].string, "entry") ||
			   !strcmp(parts[1].string, "return"))))
		return;
	list = d_resolve_point(s, parts, ARRAY_SIZE(parts));
	for (size_t i = 0; i < list.count; i++) {
		struct site *site = &list.sites[i];
		const char *module = d_module_name(site->module);
		const char *const fields[] = {
			"sdt",
			kernel_event_system(kernel, site->tracepoint) ?: module,
			"", site->tracepoint
		};

		if (d_matches(s, D_MODULE, fields[D_MODULE]) ||
		    d_matches(s, D_MODULE, module))
			d_offer(s, fields,
				(struct probe_site){ .site = *site,
						     .provider =
							     &d_sdt_provider });
		else if (!kernel_has_tracefs(kernel))
			s->hint =
				"leave the module blank, or " KERNEL_TRACEFS_HINT;
	}
}

/* A register past the last argument holds anything. */
static struct ir_value
tracepoint_argument(struct compiler *c, const struct site *site, unsigned int n)
{
	const struct target_name *names;
	size_t count = target_list(c->env->points, site, &names);
	struct target_path path = {};
	struct point_error error;
	struct target_plan plan;

	if (count && n >= count)
		return ir_number(0);
	if (target_variable(c->env->points, site,
			    arena_printf(c->arena, "arg%u", n + 1), &path,
			    &plan, &error))
		return d_register_argument(c, n);
	return plan_lower(d_builder(c), ir_number(0), &plan, NULL);
}

const struct provider d_sdt_provider = { .name = "sdt",
					 .search = search_tracepoints,
					 .raw = tracepoint_argument,
					 .typed = d_function_typed,
					 .raw_by_site = true };
