// SPDX-License-Identifier: GPL-2.0
/* fbt:MODULE:FUNCTION:entry and :return, and sdt:SYSTEM::TRACEPOINT. */
#include <string.h>

#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"

static void add_functions(struct search *s, bool returns)
{
	const char *module = d_pattern(s, D_MODULE),
		   *side = d_side_name(returns);
	struct point_query query = {
		.kind = POINT_FUNCTION,
		.name = d_pattern(s, D_FUNCTION),
		.returns = returns,
		.in_kernel = d_matches(s, D_MODULE, D_KERNEL),
		.modules = strcmp(module, D_KERNEL) ? module : NULL,
	};
	struct site_list list = d_find_sites(s, &query);

	vec_for_each(site, &list) {
		const char *const fields[] = { "fbt",
					       d_module_name(site->module),
					       site->function, side };

		/* A wildcard name skips the entries or returns that are unsafe. */
		if (strcmp(d_pattern(s, D_NAME), side) != 0)
			site->desc.flags |= SONDE_PROBE_OPTIONAL;
		d_add_match(s, fields, &d_fbt_provider, site);
	}
}

static void search_functions(struct search *s)
{
	if (s->named)
		s->hint =
			"write fbt::FUNCTION:entry or :return; a function that was inlined has no probe";
	for (int returns = 0; returns < 2; returns++)
		if (d_wants_side(s, returns))
			add_functions(s, returns);
}

/* In a return, DTrace's arg0 is the instruction's offset. That is unknown here. */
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
	struct site_variable wanted = { .number = n + 1 };

	if (site_returns(site) && n != 1) {
		*value = d_number(&d_int, 0);
		return !n;
	}
	if (site_returns(site))
		wanted = (struct site_variable){ .is_result = true };
	return d_site_variable(c, site, wanted, NULL, value);
}

const struct provider d_fbt_provider = { .name = "fbt",
					 .search = search_functions,
					 .raw = d_function_argument,
					 .typed = d_function_typed };

static void search_tracepoints(struct search *s)
{
	struct kernel *kernel = s->c->env->points->kernel;
	struct point_query query = { .kind = POINT_TRACEPOINT,
				     .name = d_pattern(s, D_NAME),
				     .in_kernel = true,
				     .modules = "*" };
	struct site_list list;

	/* Unless sdt is named, these two names mean functions and system calls. */
	if (!d_matches(s, D_FUNCTION, "") ||
	    (!s->named &&
	     (!strcmp(query.name, "entry") || !strcmp(query.name, "return"))))
		return;
	list = d_find_sites(s, &query);
	vec_for_each(site, &list) {
		const char *module = d_module_name(site->module);
		const char *const fields[] = {
			"sdt",
			kernel_event_system(kernel, site->tracepoint) ?: module,
			"", site->tracepoint
		};

		if (d_matches(s, D_MODULE, fields[D_MODULE]) ||
		    d_matches(s, D_MODULE, module))
			d_add_match(s, fields, &d_sdt_provider, site);
		else if (!kernel_has_tracefs(kernel))
			s->hint =
				"leave the module blank, or " KERNEL_TRACEFS_HINT;
	}
}

/* Past the last argument this gives 0, and not what the register holds. */
static struct ir_value
tracepoint_argument(struct compiler *c, const struct site *site, unsigned int n)
{
	struct site_variable wanted = { .number = n + 1 };
	struct site_object object;
	struct point_error error;

	if (site_find_variable(c->env->points, site, wanted, &object, &error))
		return ir_number(0);
	if (object.type && object_load(&object, &error))
		return d_register_argument(c, n);
	return plan_lower(d_builder(c), ir_number(0), &object.plan, NULL);
}

const struct provider d_sdt_provider = { .name = "sdt",
					 .search = search_tracepoints,
					 .raw = tracepoint_argument,
					 .typed = d_function_typed,
					 .raw_by_site = true };
