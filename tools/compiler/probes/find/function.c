// SPDX-License-Identifier: GPL-2.0
/* Finds the kernel's functions by their names in the source, in kallsyms. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "compiler/probes/find/search.h"
#include "host/kernel/debuginfo.h"

/* A wildcard's return probes share this many instances, to bound their memory. */
#define ACTIVE_BUDGET 8192
#define MOST_ACTIVE 512
#define LEAST_ACTIVE 32

#define LONGEST_SYMBOL 512

/* Counts the matches that have the same name in the same module. */
struct namesakes {
	unsigned int entries; /* all but NAME.part.N */
	unsigned int plain; /* without any suffix from the compiler */
};

struct symbol_match {
	const struct ksym *symbol;
	const char *name;
	struct namesakes *namesakes;
	bool part;
};

struct function_search {
	struct site_search *search;
	const struct point_query *query;
	struct arena *arena;
	bool literal; /* the name has a dot, so it means symbols, suffix and all */
	VEC(struct symbol_match) matches;
	struct map namesakes;
	struct map sources; /* by module: a map of the source file's functions */
	const char *no_debuginfo; /* the first debuginfo file that is missing */
};

static const char *module_of(const struct ksym *symbol)
{
	return symbol->module ?: "kernel";
}

/* The name by which a script knows the symbol, or NULL. It may be in @buffer. */
static const char *script_name(const struct function_search *s,
			       const struct ksym *symbol,
			       char buffer[LONGEST_SYMBOL],
			       enum ksym_form *form)
{
	size_t length;

	*form = ksym_form(symbol->name, &length);
	if (*form == KSYM_LABEL && !(s->literal && s->query->has_offset))
		return NULL;
	if (s->literal || !symbol->name[length] || length >= LONGEST_SYMBOL)
		return symbol->name;
	memcpy(buffer, symbol->name, length);
	buffer[length] = '\0';
	return buffer;
}

static struct namesakes *namesakes_of(struct function_search *s,
				      const char *module, const char *name)
{
	void **slot;

	if (module)
		name = arena_printf(s->arena, "%s:%s", module, name);
	slot = map_slot(s->arena, &s->namesakes, name, strlen(name));
	if (!*slot)
		*slot = arena_new(s->arena, struct namesakes);
	return *slot;
}

static void consider(struct function_search *s, const struct ksym *symbol)
{
	char buffer[LONGEST_SYMBOL];
	enum ksym_form form;
	struct symbol_match match = { .symbol = symbol };

	match.name = script_name(s, symbol, buffer, &form);
	if (!match.name || !point_matches(s->query->name, match.name) ||
	    !search_covers(s->search, module_of(symbol)) ||
	    (s->query->exported && symbol->type == 't'))
		return;
	if (match.name == buffer)
		match.name = arena_strdup(s->arena, buffer);
	match.part = form == KSYM_PART;
	match.namesakes = namesakes_of(s, symbol->module, match.name);
	match.namesakes->entries += !match.part;
	match.namesakes->plain += form == KSYM_PLAIN;
	vec_push(s->arena, &s->matches, match);
}

static void scan(struct function_search *s, const struct ksym_table *table)
{
	size_t fixed = strcspn(s->query->name, "*?[");

	vec_for_each(symbol, table)
		if (!fixed || (*symbol->name == *s->query->name &&
			       !strncmp(symbol->name, s->query->name, fixed)))
			consider(s, symbol);
}

static int add_site(struct function_search *s, const struct symbol_match *match)
{
	const struct ksym *symbol = match->symbol;
	enum sonde_probe_kind kind = SONDE_PROBE_FUNCTION;
	struct site *site;

	if (s->query->offset && s->query->offset >= symbol->size)
		return point_fail(s->search->error, FIELD_NAME, NULL,
				  "%s is only %#x bytes long", symbol->name,
				  symbol->size);
	if (s->query->returns || s->query->has_offset)
		kind = s->query->returns ? SONDE_PROBE_RETURN :
					   SONDE_PROBE_KPROBE;
	site = search_add(s->search, kind);
	site->desc.value = symbol->address + s->query->offset;
	site->desc.flags =
		point_is_glob(s->query->name) ? SONDE_PROBE_OPTIONAL : 0;
	site->function = match->name;
	site->module = module_of(symbol);
	site->symbol = symbol->name;
	site->past_entry = s->query->offset;
	site->ambiguous = match->namesakes->plain > 1;
	return 0;
}

static bool is_in_file(struct function_search *s,
		       const struct symbol_match *match)
{
	const char *module = module_of(match->symbol), *key = match->name;
	struct map *functions = map_get(&s->sources, module);

	if (!functions) {
		const char *path = kernel_debug_path(s->arena, module);

		functions = arena_new(s->arena, struct map);
		map_put(s->arena, &s->sources, module, functions);
		if (!kernel_source_functions(s->arena, path, s->query->source,
					     functions))
			s->no_debuginfo = s->no_debuginfo ?: path;
	}
	if (match->namesakes->entries > 1)
		key = kernel_source_key(s->arena, key, match->symbol->address);
	return map_get(functions, key);
}

static int none_in_file(const struct function_search *s)
{
	struct point_error *error = s->search->error;

	if (!s->no_debuginfo)
		return point_absent(error, FIELD_NAME, NULL,
				    "no function of '%s' matches '%s'",
				    s->query->source, s->query->name);
	point_fail_for(
		error, FIELD_NAME, REASON_NO_SOURCES,
		"choosing functions by source file takes debuginfo, and %s is missing",
		s->no_debuginfo);
	return point_hint(error, "install the kernel's -dbg package");
}

/* A call must hit once: not once per alias, nor again in NAME.part.N. */
static int add_sites(struct function_search *s)
{
	struct site_search *search = s->search;
	uint64_t last = 0;
	uint32_t active;

	vec_for_each(match, &s->matches) {
		if (match->symbol->address == last ||
		    (match->part && match->namesakes->entries) ||
		    (s->query->source && !is_in_file(s, match)))
			continue;
		last = match->symbol->address;
		if (add_site(s, match))
			return -1;
	}
	if (s->query->has_offset && search->sites.count > 1) {
		point_fail(search->error, FIELD_NAME, NULL,
			   "an offset needs one function, and '%s' matches %zu",
			   s->query->name, search->sites.count);
		return point_hint(
			search->error,
			"use its name in /proc/kallsyms, such as '%s'",
			search->sites.items[0].symbol);
	}
	active = ACTIVE_BUDGET / MAX(search->sites.count, 1);
	active = MIN(MAX(active, LEAST_ACTIVE), MOST_ACTIVE);
	active = s->query->maxactive ?: search->points->kretactive ?: active;
	for (size_t i = 0; s->query->returns && i < search->sites.count; i++)
		search->sites.items[i].desc.extra = active;
	return 0;
}

/* What may explain why nothing matched. */
struct lookalikes {
	struct suggestion near;
	const struct ksym *elsewhere; /* a match in another module */
	bool module_exists;
};

static void find_lookalikes(struct function_search *s,
			    const struct ksym_table *table,
			    struct lookalikes *found)
{
	char buffer[LONGEST_SYMBOL];
	enum ksym_form form;

	vec_for_each(symbol, table) {
		const char *name = script_name(s, symbol, buffer, &form);

		if (!name)
			continue;
		if (!search_covers(s->search, module_of(symbol))) {
			if (point_matches(s->query->name, name) &&
			    strcmp(module_of(symbol), "sonde") != 0)
				found->elsewhere = symbol;
			continue;
		}
		found->module_exists = true;
		/* Comparing with every name would take seconds. */
		if (name[0] != s->query->name[0])
			continue;
		suggest(&found->near, name);
		if (found->near.best == buffer)
			found->near.best = arena_strdup(s->arena, buffer);
	}
}

static int no_such_function(struct function_search *s)
{
	struct kallsyms *symbols = kernel_symbols(s->search->points->kernel);
	struct lookalikes found = { .near.wanted = s->query->name };
	struct point_error *error = s->search->error;

	find_lookalikes(s, kallsyms_table(symbols, KALLSYMS_CORE), &found);
	find_lookalikes(s, kallsyms_table(symbols, KALLSYMS_MODULES), &found);
	if (found.module_exists)
		point_fail_for(error, FIELD_NAME, REASON_NO_MATCH,
			       "no function matches '%s'", s->query->name);
	else
		point_absent(error, FIELD_OWNER, "load it with modprobe first",
			     "no loaded module matches '%s'",
			     s->query->modules);
	if (!found.elsewhere)
		return point_suggest(error, found.near.best);
	error->reason = REASON_ELSEWHERE;
	error->subject = module_of(found.elsewhere);
	return -1;
}

int find_functions(struct site_search *search)
{
	const struct point_query *query = search->query;
	struct function_search s = { .search = search,
				     .query = query,
				     .arena = search->arena,
				     .literal = strchr(query->name, '.') };
	struct kallsyms *symbols = kernel_symbols(search->points->kernel);
	int error = kallsyms_error(symbols);

	if (query->has_offset && query->returns)
		return point_fail(search->error, FIELD_NAME, NULL,
				  "a return probe cannot have an offset");
	if (error == EPERM)
		return point_fail(
			search->error, FIELD_NONE, KERNEL_KPTR_HINT,
			"/proc/kallsyms hides the kernel's addresses");
	if (error)
		return point_fail(search->error, FIELD_NONE, NULL,
				  "cannot read /proc/kallsyms: %s",
				  strerror(error));
	if (query->in_kernel)
		scan(&s, kallsyms_table(symbols, KALLSYMS_CORE));
	if (query->modules)
		scan(&s, kallsyms_table(symbols, KALLSYMS_MODULES));
	if (add_sites(&s))
		return -1;
	if (!search->sites.count)
		return query->source && s.matches.count ? none_in_file(&s) :
							  no_such_function(&s);
	if (s.no_debuginfo)
		search_warn(
			search,
			"modules without debuginfo were left out: %s is missing",
			s.no_debuginfo);
	return 0;
}
