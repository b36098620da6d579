// SPDX-License-Identifier: GPL-2.0
/*
 * Each tracepoint has a function __traceiter_NAME. BTF is the quicker list of
 * those, and kallsyms has the ones of code that lacks it.
 */
#include <string.h>

#include "compiler/probes/find/search.h"
#include "object/btf.h"

#define ITERATOR "__traceiter_"

struct trace_search {
	struct query *q;
	const struct module_scope *scope;
	const char *system; /* a glob, or NULL */
	const char *name;
	struct suggestion near;
	const char *other_system; /* of one whose name alone matched */
};

static void consider(struct trace_search *s, const char *symbol,
		     const char *module)
{
	const char *name = symbol + strlen(ITERATOR), *system;
	struct query *q = s->q;
	struct site *site;

	if (!point_matches(s->name, name)) {
		suggest(&s->near, name);
		return;
	}
	system = kernel_event_system(q->points->kernel, name);
	if (s->system && !point_matches(s->system, system ?: "")) {
		s->other_system = system;
		return;
	}
	/* BTF may describe a function twice. */
	for (size_t i = 0; i < q->sites.count; i++)
		if (!strcmp(q->sites.items[i].tracepoint, name))
			return;
	site = query_add(q, SONDE_PROBE_TRACEPOINT);
	site->desc.flags = point_is_glob(s->name) ? SONDE_PROBE_OPTIONAL : 0;
	site->tracepoint = name;
	site->symbol = symbol;
	site->module = module;
	site->pp = arena_printf(q->arena, "kernel.trace(\"%s%s%s\")",
				system ?: "", system ? ":" : "", name);
}

static bool is_iterator(const char *name)
{
	return name[0] == '_' && !strncmp(name, ITERATOR, strlen(ITERATOR)) &&
	       !strchr(name, '.');
}

static void search_types(struct trace_search *s, const struct types *types)
{
	for (uint32_t id = types->first; id < types->end; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (btf_is_func(type) &&
		    is_iterator(types_text(types, type->name_off)))
			consider(s, types_text(types, type->name_off),
				 types->module);
	}
}

static void search_symbols(struct trace_search *s, enum kallsyms_part part)
{
	const struct ksym_table *table =
		kallsyms_table(kernel_symbols(s->q->points->kernel), part);

	for (size_t i = 0; i < table->count; i++) {
		const struct ksym *symbol = &table->items[i];
		const char *module = symbol->module ?: "kernel";

		if (is_iterator(symbol->name) &&
		    scope_includes(s->scope, module))
			consider(s, symbol->name, module);
	}
}

static void search(struct trace_search *s)
{
	struct kernel *kernel = s->q->points->kernel;

	for (const char *const *module = kernel_typed_modules(kernel); *module;
	     module++) {
		const struct types *types;

		if (!scope_includes(s->scope, *module))
			continue;
		types = kernel_types(kernel, *module);
		if (types)
			search_types(s, types);
		if (s->q->sites.count && !point_is_glob(s->name))
			return;
	}
	if (!s->q->sites.count)
		search_symbols(s, KALLSYMS_CORE);
	/* A wildcard may have more matches in modules that have no BTF. */
	if (s->scope->modules)
		search_symbols(s, KALLSYMS_MODULES);
}

static int no_such_tracepoint(struct trace_search *s,
			      const struct point_part *trace)
{
	struct point_error *error = s->q->error;
	const char *call = strchr(s->name, '_');

	point_absent(error, query_index(s->q, trace),
		     "no tracepoint matches '%s'", trace->string);
	if (s->system && !kernel_has_tracefs(s->q->points->kernel))
		return point_hint(error,
				  "leave out '%s:', or " KERNEL_TRACEFS_HINT,
				  s->system);
	if (s->other_system && !point_is_glob(s->name))
		return point_hint(error, "did you mean '%s:%s'?",
				  s->other_system, s->name);
	if (!strncmp(s->name, "sys_enter_", strlen("sys_enter_")))
		return point_hint(error, "write syscall.%s",
				  strchr(call + 1, '_') + 1);
	if (!strncmp(s->name, "sys_exit_", strlen("sys_exit_")))
		return point_hint(error, "write syscall.%s.return",
				  strchr(call + 1, '_') + 1);
	if (s->near.best)
		return point_hint(error, "did you mean '%s'?", s->near.best);
	return point_hint(error, "sonde list 'kernel.trace(\"*\")' names them; "
				 "a module's appear once it is loaded");
}

/* trace("[SYSTEM:]GLOB") */
int point_trace(struct query *q, const struct module_scope *scope,
		const struct point_part *trace)
{
	struct trace_search s = { .q = q, .scope = scope };
	const char *colon = strchr(trace->string, ':');

	if (query_end(q))
		return -1;
	s.name = colon ? colon + 1 : trace->string;
	if (colon)
		s.system = arena_strndup(q->arena, trace->string,
					 colon - trace->string);
	s.near.wanted = s.name;
	search(&s);
	return q->sites.count ? 0 : no_such_tracepoint(&s, trace);
}
