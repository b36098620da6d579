// SPDX-License-Identifier: GPL-2.0
/* Finds the functions and PLT stubs of programs and libraries, by name. */
#include <string.h>

#include "arch/arch.h"
#include "compiler/probes/find/search.h"
#include "object/demangle.h"
#include "object/dwarf/info.h"
#include "object/elf/elffile.h"
#include "object/elf/symtab.h"
#include "object/elf/usdt.h"

/* Calls whose arguments are kept until they return, in the whole session. */
#define DEFAULT_ACTIVE 2048

struct user_search {
	struct site_search *search;
	const struct point_query *query;
	struct arena *arena;
	const char *pattern;
	bool stubs; /* search the PLT, and not the functions */
	bool wild;
	const struct process_file *file;
	struct map entered; /* names that have a symbol besides NAME.part.N */
	struct map indirect; /* names of IFUNCs */
};

/* A symbol's name, taken apart. */
struct user_name {
	const char *name; /* as in the source */
	const char *full; /* with its parameters, if it is C++ */
	bool cold;
	bool part;
	bool clone;
};

/* The length without the compiler's suffix. Not every dot starts one. */
static size_t stem_length(const char *symbol)
{
	static const char *const suffixes[] = {
		".cold",      ".part.",	      ".isra.",	     ".constprop.",
		".lto_priv.", ".llvm.",	      ".localalias", ".__uniq.",
		".argprom",   ".specialized."
	};
	const char *dot = symbol;

	for (; *(dot = strchrnul(dot, '.')); dot++)
		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
			if (!strncmp(dot, suffixes[i], strlen(suffixes[i])))
				return dot - symbol;
	return dot - symbol;
}

static bool is_mangled(const char *name)
{
	return !strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2);
}

static struct user_name name_of(const struct user_search *s, const char *symbol)
{
	size_t length = s->file->binary->is_go ? strlen(symbol) :
						 stem_length(symbol);
	const char *suffix = symbol + length;
	struct user_name name = {
		.name = *suffix ? arena_strndup(s->arena, symbol, length) :
				  symbol,
		.cold = strstr(suffix, ".cold"),
		.part = strstr(suffix, ".part."),
	};

	name.clone = name.part || strstr(suffix, ".isra.") ||
		     strstr(suffix, ".constprop.") ||
		     strstr(suffix, ".argprom") ||
		     strstr(suffix, ".specialized.");
	name.full = name.name;
	if (is_mangled(symbol) && !is_mangled(s->pattern)) {
		name.full = demangle(s->arena, name.name, true);
		name.name = demangle(s->arena, name.name, false);
	}
	return name;
}

/* A pattern that has such a suffix is matched against whole symbols. */
static bool matches(const struct user_search *s,
		    const struct binary_symbol *symbol, struct user_name *name)
{
	const char *text;

	if (symbol->type == STT_OBJECT || (symbol->local && s->query->exported))
		return false;
	*name = name_of(s, symbol->name);
	if (s->pattern[stem_length(s->pattern)])
		name->name = name->full = symbol->name;
	text = strchr(s->pattern, '(') ? name->full : name->name;
	return !name->cold &&
	       (!strcmp(s->pattern, text) || point_matches(s->pattern, text));
}

static int reject_ifunc(struct user_search *s, const char *name)
{
	return process_reject(
		s->search, s->wild, name,
		"it is an IFUNC, which only picks the code for this CPU",
		arena_printf(
			s->arena,
			"probe the variants, such as \"__%s_*\"; finding those may need the library's debug symbols",
			name));
}

/* A mark may be the first instruction, and its probes must share a semaphore. */
static int add_site(struct user_search *s, const struct binary_symbol *symbol,
		    const struct user_name *name, uint64_t offset)
{
	uint32_t active = s->query->maxactive ?: s->search->points->kretactive;
	uint64_t semaphore =
		usdt_semaphore_at(s->file->binary, symbol->address);
	bool returns = s->query->returns;
	struct site *site = process_add(s->search, s->file,
					returns ? SONDE_PROBE_USER_RETURN :
						  SONDE_PROBE_USER);

	if (!site)
		return -1;
	site->desc.value = offset;
	site->desc.extra = returns ? (active ?: DEFAULT_ACTIVE) : semaphore;
	site->desc.event = returns ? semaphore : 0;
	site->desc.flags |= s->wild ? SONDE_PROBE_OPTIONAL : 0;
	site->signature = name->full;
	site->function = name->name;
	site->symbol = symbol->name;
	site->address = symbol->address;
	site->stub = s->stubs;
	site->clone = name->clone;
	site->foreign = site->binary->is_go || !site->binary->is_64bit;
	return 0;
}

static bool is_in_source(const struct user_search *s, uint64_t address)
{
	struct debuginfo *info = binary_debuginfo(s->file->binary);
	Dwarf_Die function;

	return info && debuginfo_function(info, address, &function) &&
	       source_matches(s->query->source, dwarf_decl_file(&function));
}

/* A call must hit once: not once per alias, nor again in NAME.part.N. */
static int add_function(struct user_search *s,
			const struct binary_symbol *first, size_t aliases)
{
	struct binary *binary = s->file->binary;
	uint64_t offset = binary_offset(binary, first->address, PF_X);
	struct user_name name;
	const char *hazard, *hint;

	for (size_t i = 0; offset && i < aliases; i++) {
		if (!matches(s, first + i, &name) ||
		    (s->query->source && !is_in_source(s, first->address)))
			continue;
		if (first[i].type == STT_GNU_IFUNC)
			return reject_ifunc(s, name.name);
		/* An old version of an IFUNC is not what programs call. */
		if (map_get(&s->indirect, name.full) ||
		    (name.part && map_get(&s->entered, name.full)))
			continue;
		hazard = arch_uprobe_hazard(binary_insn(binary, offset));
		hint = "probe its callers";
		if (!hazard) {
			hazard = user_copy_hazard(s->search, binary,
						  first->address);
			hint = USER_COPY_HINT;
		}
		if (!hazard && s->query->returns) {
			hazard = s->stubs ? user_name_hazard(first->name) :
					    user_return_hazard(binary, first,
							       aliases);
			hint = "a return probe would harm the process; its entry can be probed";
		}
		if (hazard)
			return process_reject(s->search, s->wild, name.name,
					      hazard, hint);
		return add_site(s, first + i, &name, offset);
	}
	return 0;
}

static void note_namesakes(struct user_search *s)
{
	struct user_name name;

	s->entered = s->indirect = (struct map){};
	vec_for_each(symbol, &s->file->binary->symbols) {
		if (!matches(s, symbol, &name) || name.part)
			continue;
		map_put(s->arena,
			symbol->type == STT_GNU_IFUNC ? &s->indirect :
							&s->entered,
			name.full, s);
	}
}

static int search_stubs(struct user_search *s)
{
	struct symtab table = {};

	symtab_read_stubs(s->arena, &table, s->file->binary->elf);
	vec_for_each(stub, &table.stubs) {
		struct binary_symbol symbol = {
			.address = stub->address,
			.name = arena_strndup(s->arena, stub->name,
					      strlen(stub->name) -
						      strlen("@plt")),
			.type = STT_FUNC,
		};

		if (binary_name_is_clean(symbol.name) &&
		    add_function(s, &symbol, 1))
			return -1;
	}
	return 0;
}

static int search_file(struct user_search *s)
{
	struct binary *binary = s->file->binary;
	const struct binary_symbol *symbols;
	size_t next;

	if (s->query->returns && binary->is_go)
		return process_reject(
			s->search, s->search->files.count > 1,
			"the returns of a Go program",
			"Go moves its stacks, and would crash on a changed return address",
			"probe the function's entry instead");
	if (s->stubs)
		return search_stubs(s);
	binary_read_symbols(binary);
	note_namesakes(s);
	symbols = binary->symbols.items;
	for (size_t i = 0; i < binary->symbols.count; i = next) {
		next = i + 1;
		while (next < binary->symbols.count &&
		       symbols[next].address == symbols[i].address)
			next++;
		if (add_function(s, symbols + i, next - i))
			return -1;
	}
	return 0;
}

static int no_such_function(struct user_search *s)
{
	struct suggestion near = { .wanted = s->pattern };
	struct point_error *error = s->search->error;
	struct binary *binary = s->search->files.items->binary;
	const char *files = process_files_text(s->search);

	s->file = s->search->files.items;
	if (s->stubs)
		return point_absent(error, FIELD_NAME, NULL,
				    "no stub in the PLT of %s matches '%s'",
				    files, s->pattern);
	if (s->query->source && !binary_debuginfo(binary))
		return fail_without_dwarf(error, files);
	if (s->query->source)
		return point_absent(error, FIELD_NAME, NULL,
				    "no function of '%s' matches '%s'",
				    s->query->source, s->pattern);
	point_absent(error, FIELD_NAME, NULL, "no function in %s matches '%s'",
		     files, s->pattern);
	if (binary_imports(binary, s->pattern)) {
		error->reason = REASON_IN_LIBRARY;
		return -1;
	}
	vec_for_each(symbol, &binary->symbols)
		if (symbol->type != STT_OBJECT &&
		    (*symbol->name == *s->pattern || is_mangled(symbol->name)))
			suggest(&near, name_of(s, symbol->name).name);
	if (near.best)
		return point_suggest(error, near.best);
	if (!binary->debug_elf && !elffile_has_section(binary->elf, ".symtab"))
		return point_hint(
			error,
			"the file is stripped, so only what it exports has a name; install its debug symbols");
	return point_hint(error, "it may have been inlined; probe its callers");
}

static void warn_about_risk(struct user_search *s)
{
	const char *risk = user_return_risk(s->file->binary) ?:
				   user_return_risk(s->file->executable);

	if (risk)
		search_warn(
			s->search,
			"%s dies if it %s a function that has a return probe",
			symtab_clean_name(s->arena, s->file->executable->path),
			risk);
}

int find_user_functions(struct site_search *search)
{
	const struct point_query *query = search->query;
	struct user_search s = {
		.search = search,
		.query = query,
		.arena = search->arena,
		.pattern = query->name,
		.stubs = query->kind == POINT_PLT,
		.wild = point_is_glob(query->name),
	};

	vec_for_each(file, &search->files) {
		size_t before = search->sites.count;

		s.file = file;
		if (search_file(&s))
			return -1;
		if (query->returns && search->sites.count > before)
			warn_about_risk(&s);
	}
	if (search->sites.count || search->left_out_count)
		return 0;
	return no_such_function(&s);
}
