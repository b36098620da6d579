// SPDX-License-Identifier: GPL-2.0
/* From a function's name in the source to the places where it is entered. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "compiler/probes/find/search.h"
#include "host/kernel/debuginfo.h"

/* Pending returns are shared out, so that a wildcard's bill stays modest. */
#define ACTIVE_BUDGET 8192
#define MOST_ACTIVE 512
#define LEAST_ACTIVE 32

#define LONGEST_SYMBOL 512

/* The matches that have one name, in one module. */
struct namesakes {
	unsigned int entries; /* all but parts */
	unsigned int plain;
};

struct match {
	const struct ksym *symbol;
	const char *name;
	struct namesakes *namesakes;
	bool part;
};

struct function_search {
	struct query *q;
	const struct module_scope *scope;
	int index; /* of the component function() */
	const char *pattern;
	const char *file; /* a glob, or NULL */
	bool literal; /* it has a dot, so it is about the compiler's names */
	bool has_offset;
	uint64_t offset;
	bool returns;
	uint32_t maxactive;
	VEC(struct match) matches;
	struct map namesakes;
	struct map sources; /* by module: a map of the functions of @file */
	const char *no_debuginfo; /* the first file that was missed */
};

static const char *module_of(const struct ksym *symbol)
{
	return symbol->module ?: "kernel";
}

/* The name by which a script knows the symbol, or NULL. It may be in @room. */
static const char *script_name(const struct function_search *s,
			       const struct ksym *symbol,
			       char room[LONGEST_SYMBOL], enum ksym_form *form)
{
	size_t length;

	*form = ksym_form(symbol->name, &length);
	if (*form == KSYM_LABEL && !(s->literal && s->has_offset))
		return NULL;
	if (s->literal || !symbol->name[length] || length >= LONGEST_SYMBOL)
		return symbol->name;
	memcpy(room, symbol->name, length);
	room[length] = '\0';
	return room;
}

static struct namesakes *namesakes_of(struct function_search *s,
				      const char *module, const char *name)
{
	struct arena *arena = s->q->arena;
	void **slot;

	if (module)
		name = arena_printf(arena, "%s:%s", module, name);
	slot = map_slot(arena, &s->namesakes, name, strlen(name));
	if (!*slot)
		*slot = arena_new(arena, struct namesakes);
	return *slot;
}

static void consider(struct function_search *s, const struct ksym *symbol)
{
	struct arena *arena = s->q->arena;
	char room[LONGEST_SYMBOL];
	enum ksym_form form;
	struct match match = { .symbol = symbol };

	match.name = script_name(s, symbol, room, &form);
	if (!match.name || !point_matches(s->pattern, match.name) ||
	    !scope_includes(s->scope, module_of(symbol)) ||
	    (s->q->exported && symbol->type == 't'))
		return;
	if (match.name == room)
		match.name = arena_strdup(arena, room);
	match.part = form == KSYM_PART;
	match.namesakes = namesakes_of(s, symbol->module, match.name);
	match.namesakes->entries += !match.part;
	match.namesakes->plain += form == KSYM_PLAIN;
	vec_push(arena, &s->matches, match);
}

static const struct ksym_table *table_of(const struct function_search *s,
					 enum kallsyms_part part)
{
	return kallsyms_table(kernel_symbols(s->q->points->kernel), part);
}

static void search(struct function_search *s, enum kallsyms_part part)
{
	const struct ksym_table *table = table_of(s, part);
	size_t fixed = strcspn(s->pattern, "*?[");

	for (size_t i = 0; i < table->count; i++) {
		const char *name = table->items[i].name;

		if (!fixed ||
		    (*name == *s->pattern && !strncmp(name, s->pattern, fixed)))
			consider(s, &table->items[i]);
	}
}

static const char *function_pp(const struct function_search *s,
			       const struct match *match)
{
	const char *module = match->symbol->module, *owner, *offset = "";
	const char *kprobe = s->scope->kprobe ? "kprobe." : "";
	struct arena *arena = s->q->arena;

	if (module)
		owner = arena_printf(arena, "module(\"%s\").", module);
	else
		owner = *kprobe ? "" : "kernel.";
	if (s->has_offset)
		offset = arena_printf(arena, "+0x%" PRIx64, s->offset);
	return arena_printf(arena, "%s%sfunction(\"%s%s\")%s", kprobe, owner,
			    match->name, offset, s->returns ? ".return" : "");
}

static int add_site(struct function_search *s, const struct match *match)
{
	const struct ksym *symbol = match->symbol;
	enum sonde_probe_kind kind = SONDE_PROBE_FUNCTION;
	struct site *site;

	if (s->offset && s->offset >= symbol->size)
		return point_fail(s->q->error, s->index,
				  "%s is only %#x bytes long", symbol->name,
				  symbol->size);
	if (s->returns || s->has_offset)
		kind = s->returns ? SONDE_PROBE_RETURN : SONDE_PROBE_KPROBE;
	site = query_add(s->q, kind);
	site->desc.value = symbol->address + s->offset;
	site->desc.flags = point_is_glob(s->pattern) ? SONDE_PROBE_OPTIONAL : 0;
	site->pp = function_pp(s, match);
	site->function = match->name;
	site->module = module_of(symbol);
	site->symbol = symbol->name;
	site->past_entry = s->offset;
	site->ambiguous = match->namesakes->plain > 1;
	return 0;
}

static bool is_in_file(struct function_search *s, const struct match *match)
{
	const char *module = module_of(match->symbol), *key = match->name;
	struct map *functions = map_get(&s->sources, module);
	struct arena *arena = s->q->arena;

	if (!functions) {
		const char *path = kernel_debug_path(arena, module);

		functions = arena_new(arena, struct map);
		map_put(arena, &s->sources, module, functions);
		if (!kernel_source_functions(arena, path, s->file, functions))
			s->no_debuginfo = s->no_debuginfo ?: path;
	}
	if (match->namesakes->entries > 1)
		key = kernel_source_key(arena, key, match->symbol->address);
	return map_get(functions, key);
}

static int none_in_file(const struct function_search *s)
{
	struct point_error *error = s->q->error;

	if (!s->no_debuginfo)
		return point_absent(error, s->index,
				    "no function of '%s' matches '%s'", s->file,
				    s->pattern);
	point_absent(
		error, s->index,
		"choosing functions by source file takes debuginfo, and %s is missing",
		s->no_debuginfo);
	return point_hint(
		error,
		"install the kernel's -dbg package, or leave out the part from '@' on");
}

/* One hit for a call: not for each alias, nor again in the function's part. */
static int add_sites(struct function_search *s)
{
	struct query *q = s->q;
	uint64_t last = 0;
	uint32_t active;

	for (size_t i = 0; i < s->matches.count; i++) {
		const struct match *match = &s->matches.items[i];

		if (match->symbol->address == last ||
		    (match->part && match->namesakes->entries) ||
		    (s->file && !is_in_file(s, match)))
			continue;
		last = match->symbol->address;
		if (add_site(s, match))
			return -1;
	}
	if (s->has_offset && q->sites.count > 1) {
		point_fail(q->error, s->index,
			   "an offset needs one function, and '%s' is %zu",
			   s->pattern, q->sites.count);
		return point_hint(
			q->error,
			"use its name in /proc/kallsyms, such as '%s'",
			q->sites.items[0].symbol);
	}
	active = ACTIVE_BUDGET / MAX(q->sites.count, 1);
	active = MIN(MAX(active, LEAST_ACTIVE), MOST_ACTIVE);
	active = s->maxactive ?: q->points->kretactive ?: active;
	for (size_t i = 0; s->returns && i < q->sites.count; i++)
		q->sites.items[i].desc.extra = active;
	return 0;
}

struct lookalikes {
	struct suggestion near;
	const struct ksym *elsewhere;
	bool scope_exists;
};

static void find_lookalikes(struct function_search *s, enum kallsyms_part part,
			    struct lookalikes *found)
{
	const struct ksym_table *table = table_of(s, part);
	char room[LONGEST_SYMBOL];
	enum ksym_form form;

	for (size_t i = 0; i < table->count; i++) {
		const struct ksym *symbol = &table->items[i];
		const char *name = script_name(s, symbol, room, &form);

		if (!name)
			continue;
		if (!scope_includes(s->scope, module_of(symbol))) {
			if (point_matches(s->pattern, name) &&
			    strcmp(module_of(symbol), "sonde") != 0)
				found->elsewhere = symbol;
			continue;
		}
		found->scope_exists = true;
		/* Comparing with every name would take seconds. */
		if (name[0] != s->pattern[0])
			continue;
		suggest(&found->near, name);
		if (found->near.best == room)
			found->near.best = arena_strdup(s->q->arena, room);
	}
}

static const char *syscall_behind(const char *name)
{
	const char *call = strstr(name, "sys_");

	if (!call || syscall_number(call + strlen("sys_"), false) < 0)
		return NULL;
	return call + strlen("sys_");
}

static int no_such_function(struct function_search *s)
{
	struct lookalikes found = { .near.wanted = s->pattern };
	struct point_error *error = s->q->error;

	find_lookalikes(s, KALLSYMS_CORE, &found);
	find_lookalikes(s, KALLSYMS_MODULES, &found);
	if (!found.scope_exists) {
		point_absent(error, s->index - 1,
			     "no loaded module matches '%s'",
			     s->scope->modules);
		point_hint(error, "load it with modprobe first");
	} else {
		point_absent(error, s->index, "no function matches '%s'",
			     s->pattern);
		point_hint(
			error,
			"it may have been inlined; look for its callers with 'sonde list'");
	}
	if (found.elsewhere && found.elsewhere->module)
		point_hint(
			error,
			"it is in a module: write module(\"%s\").function(\"%s\")",
			found.elsewhere->module, s->pattern);
	else if (found.elsewhere)
		point_hint(error,
			   "it is built in: write kernel.function(\"%s\")",
			   s->pattern);
	else if (syscall_behind(s->pattern))
		point_hint(error, "for the system call, write syscall.%s",
			   syscall_behind(s->pattern));
	else if (found.near.best)
		point_hint(error, "did you mean '%s'?", found.near.best);
	return -1;
}

/* "GLOB" | "NAME+OFFSET" */
static int parse_pattern(struct function_search *s, const char *text)
{
	struct point_error *error = s->q->error;
	const char *plus;
	char *end;

	if (query_split_source(s->q, s->index, &text, &s->file))
		return -1;
	plus = strchrnul(text, '+');
	s->pattern = arena_strndup(s->q->arena, text, plus - text);
	s->literal = strchr(s->pattern, '.');
	s->has_offset = *plus;
	if (!s->has_offset)
		return 0;
	s->offset = strtoull(plus + 1, &end, 0);
	if (plus[1] < '0' || plus[1] > '9' || *end)
		return point_fail(error, s->index, "'%s' is not an offset",
				  plus + 1);
	if (s->returns)
		return point_fail(error, s->index,
				  "a return probe cannot have an offset");
	return 0;
}

static int check_symbols(struct query *q)
{
	int error = kallsyms_error(kernel_symbols(q->points->kernel));

	if (!error)
		return 0;
	if (error != EPERM)
		return point_fail(q->error, -1,
				  "cannot read /proc/kallsyms: %s",
				  strerror(error));
	point_fail(q->error, -1, "/proc/kallsyms hides the kernel's addresses");
	return point_hint(q->error, KERNEL_KPTR_HINT);
}

int point_function(struct query *q, const struct module_scope *scope,
		   const struct point_part *function)
{
	struct function_search s = { .q = q,
				     .scope = scope,
				     .index = query_index(q, function) };

	if (query_call_suffix(q, &s.returns, &s.maxactive) ||
	    parse_pattern(&s, function->string) || check_symbols(q))
		return -1;
	if (scope->kernel)
		search(&s, KALLSYMS_CORE);
	if (scope->modules)
		search(&s, KALLSYMS_MODULES);
	if (add_sites(&s))
		return -1;
	if (!q->sites.count && s.file && s.matches.count)
		return none_in_file(&s);
	if (s.no_debuginfo)
		vec_push(
			q->arena, &q->warnings,
			arena_printf(
				q->arena,
				"modules without debuginfo were left out: %s is missing",
				s.no_debuginfo));
	return q->sites.count ? 0 : no_such_function(&s);
}
