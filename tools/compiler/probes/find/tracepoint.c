// SPDX-License-Identifier: GPL-2.0
/*
 * Finds tracepoints. Each has a function __traceiter_NAME. BTF is the quicker
 * list of those, and kallsyms covers the code that has no BTF.
 */
#include <string.h>

#include "compiler/probes/find/search.h"
#include "object/btf.h"

#define ITERATOR "__traceiter_"

struct trace_search {
	struct site_search *search;
	const struct point_query *query;
	struct suggestion near;
	const char *other_system; /* where the name alone matched */
};

static void consider(struct trace_search *s, const char *symbol,
		     const char *module)
{
	const char *name = symbol + strlen(ITERATOR), *system;
	struct site_search *search = s->search;
	struct site *site;

	if (!point_matches(s->query->name, name)) {
		suggest(&s->near, name);
		return;
	}
	system = kernel_event_system(search->points->kernel, name);
	if (s->query->group && !point_matches(s->query->group, system ?: "")) {
		s->other_system = system;
		return;
	}
	/* BTF may describe a function twice. */
	vec_for_each(known, &search->sites)
		if (!strcmp(known->tracepoint, name))
			return;
	site = search_add(search, SONDE_PROBE_TRACEPOINT);
	site->desc.flags =
		point_is_glob(s->query->name) ? SONDE_PROBE_OPTIONAL : 0;
	site->tracepoint = name;
	site->symbol = symbol;
	site->module = module;
}

static bool is_iterator(const char *name)
{
	return name[0] == '_' && !strncmp(name, ITERATOR, strlen(ITERATOR)) &&
	       !strchr(name, '.');
}

static void scan_types(struct trace_search *s, const struct types *types)
{
	for (uint32_t id = types->first; id < types->end; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (btf_is_func(type) &&
		    is_iterator(types_text(types, type->name_off)))
			consider(s, types_text(types, type->name_off),
				 types->module);
	}
}

static void scan_symbols(struct trace_search *s, enum kallsyms_part part)
{
	const struct ksym_table *table =
		kallsyms_table(kernel_symbols(s->search->points->kernel), part);

	vec_for_each(symbol, table) {
		const char *module = symbol->module ?: "kernel";

		if (is_iterator(symbol->name) &&
		    search_covers(s->search, module))
			consider(s, symbol->name, module);
	}
}

static void scan(struct trace_search *s)
{
	struct kernel *kernel = s->search->points->kernel;

	for (const char *const *module = kernel_typed_modules(kernel); *module;
	     module++) {
		const struct types *types;

		if (!search_covers(s->search, *module))
			continue;
		types = kernel_types(kernel, *module);
		if (types)
			scan_types(s, types);
		if (s->search->sites.count && !point_is_glob(s->query->name))
			return;
	}
	if (!s->search->sites.count)
		scan_symbols(s, KALLSYMS_CORE);
	/* A wildcard may have more matches in modules that have no BTF. */
	if (s->query->modules)
		scan_symbols(s, KALLSYMS_MODULES);
}

static int no_such_tracepoint(struct trace_search *s)
{
	const char *system = s->query->group, *name = s->query->name;
	struct point_error *error = s->search->error;

	point_fail_for(error, FIELD_NAME, REASON_NO_MATCH,
		       "no tracepoint matches '%s%s%s'", system ?: "",
		       system ? ":" : "", name);
	if (system && !kernel_has_tracefs(s->search->points->kernel)) {
		error->reason = REASON_ABSENT;
		return point_hint(error,
				  "leave out '%s:', or " KERNEL_TRACEFS_HINT,
				  system);
	}
	if (!s->other_system || point_is_glob(name))
		return point_suggest(error, s->near.best);
	error->reason = REASON_ELSEWHERE;
	error->subject = s->other_system;
	return -1;
}

int find_tracepoints(struct site_search *search)
{
	struct trace_search s = { .search = search,
				  .query = search->query,
				  .near.wanted = search->query->name };

	scan(&s);
	return search->sites.count ? 0 : no_such_tracepoint(&s);
}
