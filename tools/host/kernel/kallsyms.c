// SPDX-License-Identifier: GPL-2.0
/* Parses /proc/kallsyms into sorted tables, and classifies symbols by name. */
#include "host/kernel/kallsyms.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/vec.h"

#define BLOCK_SIZE (256 << 10)
#define FAKE_SYMBOL_SIZE 0x10000

struct kallsyms {
	struct arena arena;
	const char *path;
	int fd;
	int error;
	/* Names point into blocks of the file. This is the newest one. */
	char *line, *end, *limit;
	struct ksym_table tables[2];
	bool loaded[2];
	uint64_t core_end;
	struct ksym_table variables; /* of the lines that were read so far */
	uint64_t fake_address; /* the last that was made up, or 0 to make up none */
};

struct kallsyms *kallsyms_new(const char *path)
{
	struct arena arena = {};
	struct kallsyms *k = arena_new(&arena, struct kallsyms);

	k->path = arena_strdup(&arena, path);
	k->fd = -1;
	k->arena = arena;
	return k;
}

struct kallsyms *kallsyms_reopen(const struct kallsyms *k)
{
	return kallsyms_new(k->path);
}

void kallsyms_fake_hidden_addresses(struct kallsyms *k)
{
	k->fake_address = FAKE_SYMBOL_SIZE;
}

void kallsyms_free(struct kallsyms *k)
{
	struct arena arena = k->arena;

	if (k->fd >= 0)
		close(k->fd);
	free(k->tables[KALLSYMS_CORE].items);
	free(k->tables[KALLSYMS_MODULES].items);
	free(k->variables.items);
	arena_free(&arena);
}

static bool read_more(struct kallsyms *k)
{
	ssize_t got;

	if (k->fd < 0)
		return false;
	if (k->end == k->limit) {
		size_t kept = (k->end - k->line) % BLOCK_SIZE;
		char *block = arena_alloc(&k->arena, BLOCK_SIZE);

		if (kept)
			memcpy(block, k->line, kept);
		k->line = block;
		k->end = block + kept;
		k->limit = block + BLOCK_SIZE;
	}
	got = TEMP_FAILURE_RETRY(read(k->fd, k->end, k->limit - k->end));
	if (got > 0) {
		k->end += got;
		return true;
	}
	if (got < 0)
		k->error = errno;
	close(k->fd);
	k->fd = -1;
	return false;
}

/* "ffffffffc02d3010 t ovl_put_super\t[overlay]" */
#define TYPE_COLUMN 17
#define NAME_COLUMN 19

static bool parse_line(char *line, char *end, struct ksym *symbol)
{
	char *tab;

	if (end - line <= NAME_COLUMN)
		return false;
	*symbol = (struct ksym){ .name = line + NAME_COLUMN,
				 .type = line[TYPE_COLUMN] };
	for (int i = 0; i < TYPE_COLUMN - 1; i++)
		symbol->address = symbol->address << 4 |
				  ((line[i] & 0xf) + (line[i] >> 6 & 1) * 9);
	*end = '\0';
	tab = end[-1] == ']' ? strchr(line + NAME_COLUMN, '\t') : NULL;
	if (tab && tab[1] == '[') {
		*tab = '\0';
		end[-1] = '\0';
		symbol->module = tab + 2;
	}
	return true;
}

static void append(struct ksym_table *table, const struct ksym *symbol)
{
	const size_t step = 1 << 15;

	if (table->count % step == 0) {
		table->items = reallocarray(table->items, table->count + step,
					    sizeof(*symbol));
		if (!table->items)
			abort();
	}
	table->items[table->count++] = *symbol;
}

/* Returns the next code symbol, and collects the variables that it passes. */
static bool next_symbol(struct kallsyms *k, struct ksym *symbol)
{
	for (;;) {
		char *line = k->line;
		char *end = line ? memchr(line, '\n', k->end - line) : NULL;

		if (!end) {
			if (!read_more(k))
				return false;
			continue;
		}
		k->line = end + 1;
		if (!parse_line(line, end, symbol))
			continue;
		if (k->fake_address && !symbol->address)
			symbol->address = k->fake_address += FAKE_SYMBOL_SIZE;
		/* Past _etext, some kernels list their data as code. */
		if (strchr("tTwW", symbol->type) &&
		    (symbol->module || !k->core_end))
			return true;
		append(&k->variables, symbol);
	}
}

/*
 * The end of a module's last function is unknown. An unmapped page follows each
 * module, so extending it by one page cannot cover other code.
 */
static void set_sizes(struct ksym_table *table, uint64_t end)
{
	const uint64_t page = getpagesize();
	const struct ksym *next = NULL;

	for (size_t i = table->count; i-- > 0;) {
		struct ksym *symbol = &table->items[i];
		uint64_t size = (next ? next->address : end) - symbol->address;

		if (next && !size)
			size = next->size;
		else if (symbol->module &&
			 (!next || strcmp(next->module, symbol->module) != 0))
			size = MIN(size, 2 * page - symbol->address % page);
		symbol->size = MIN(size, UINT32_MAX);
		next = symbol;
	}
}

static void load_core(struct kallsyms *k)
{
	struct ksym_table *table = &k->tables[KALLSYMS_CORE];
	struct ksym symbol = {};

	k->fd = open(k->path, O_RDONLY | O_CLOEXEC);
	if (k->fd < 0) {
		k->error = errno;
		return;
	}
	while (next_symbol(k, &symbol) && !symbol.module &&
	       strcmp(symbol.name, "_etext") != 0)
		append(table, &symbol);
	k->core_end = symbol.address;
	if (!k->error && !k->core_end)
		k->error = table->count ? EPERM : ENODATA;
	set_sizes(table, k->core_end);
}

static int by_address(const void *left, const void *right)
{
	const struct ksym *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	/* A local name is the function's own; init_module is an alias. */
	return b->type - a->type ?: strcmp(a->name, b->name);
}

static void load_modules(struct kallsyms *k)
{
	struct ksym_table *table = &k->tables[KALLSYMS_MODULES];
	struct ksym symbol;

	/* The linker script's data, such as jiffies, may be marked as code. */
	while (next_symbol(k, &symbol))
		append(symbol.module ? table : &k->variables, &symbol);
	vec_sort(table, by_address);
	set_sizes(table, UINT64_MAX);
}

const struct ksym_table *kallsyms_table(struct kallsyms *k,
					enum kallsyms_part part)
{
	if (!k->loaded[KALLSYMS_CORE])
		load_core(k);
	k->loaded[KALLSYMS_CORE] = true;
	if (!k->loaded[part])
		load_modules(k);
	k->loaded[part] = true;
	return &k->tables[part];
}

int kallsyms_error(struct kallsyms *k)
{
	kallsyms_table(k, KALLSYMS_CORE);
	return k->error;
}

const struct ksym *kallsyms_find(struct kallsyms *k, uint64_t address)
{
	const struct ksym_table *table = kallsyms_table(k, KALLSYMS_CORE);
	const struct ksym *symbol, *best;
	size_t low = 0, high, length;

	if (k->error)
		return NULL;
	if (address >= k->core_end)
		table = kallsyms_table(k, KALLSYMS_MODULES);
	for (high = table->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (table->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	best = &table->items[--low];
	if (address - best->address >= best->size)
		return NULL;
	/* Of aliases, the first that names a function. */
	while (low && table->items[low - 1].address == best->address) {
		symbol = &table->items[--low];
		if (ksym_form(symbol->name, &length) != KSYM_LABEL)
			best = symbol;
	}
	return best;
}

unsigned int kallsyms_variable(struct kallsyms *k, const char *module,
			       const char *name, uint64_t *address)
{
	unsigned int count = 0;

	kallsyms_table(k, KALLSYMS_MODULES);
	vec_for_each(symbol, &k->variables) {
		if (*symbol->name != *name || strcmp(symbol->name, name) != 0 ||
		    strcmp(symbol->module ?: "", module ?: "") != 0)
			continue;
		*address = symbol->address;
		count++;
	}
	return count;
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool is_label(const char *name)
{
	if (name[0] != '_')
		return false;
	if (name[1] != '_')
		return !strcmp(name, "_text") || !strcmp(name, "_stext");
	return starts_with(name, "__pfx_") || starts_with(name, "__cfi_") ||
	       starts_with(name, "__SCT__") || strstr(name, "_text_start") ||
	       strstr(name, "_text_end");
}

static enum ksym_form suffix_form(const char *suffix)
{
	if (starts_with(suffix, ".part."))
		return KSYM_PART;
	if (starts_with(suffix, ".isra."))
		return KSYM_ISRA;
	if (starts_with(suffix, ".constprop."))
		return KSYM_CONSTPROP;
	if (starts_with(suffix, ".llvm.") ||
	    starts_with(suffix, ".lto_priv.") ||
	    (suffix[1] >= '0' && suffix[1] <= '9'))
		return KSYM_PLAIN;
	return KSYM_LABEL;
}

enum ksym_form ksym_form(const char *name, size_t *length)
{
	const char *dot = strchrnul(name, '.');
	enum ksym_form form = KSYM_PLAIN;

	*length = dot - name;
	if (!*length || is_label(name))
		return KSYM_LABEL;
	for (; *dot; dot = strchrnul(dot + 1, '.')) {
		enum ksym_form suffix = suffix_form(dot);

		if (suffix == KSYM_LABEL)
			return KSYM_LABEL;
		form = MAX(form, suffix);
	}
	return form;
}

bool kallsyms_function(struct kallsyms *k, const char *module, const char *name,
		       uint64_t *address)
{
	for (int part = KALLSYMS_CORE; part <= KALLSYMS_MODULES; part++) {
		const struct ksym_table *table = kallsyms_table(k, part);

		vec_for_each(symbol, table) {
			if (strcmp(symbol->name, name) != 0 ||
			    (module &&
			     strcmp(symbol->module ?: "", module) != 0))
				continue;
			*address = symbol->address;
			return true;
		}
	}
	return false;
}
