// SPDX-License-Identifier: GPL-2.0
/* Reads a file's function symbols, and finds the one that holds an address. */
#include "object/elf/symtab.h"

#include <dwarf.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "object/elf/elffile.h"

#define MAX_SYMBOLS (1 << 23)

/* Penalties that decide which alias of a function is shown, the worst first. */
#define RANK_LABEL (1 << 18)
#define RANK_SIZELESS (1 << 17)
#define RANK_LOCAL (1 << 16)

struct symtab_start {
	int32_t code, fde;
};

char *symtab_clean_name(struct arena *arena, const char *name)
{
	char *copy = arena_strdup(arena, name);

	for (unsigned char *c = (unsigned char *)copy; *c; c++) {
		/* The second range of control characters, in UTF-8. */
		if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
			c[0] = c[1] = '?';
		if (*c < ' ' || *c == 0x7f)
			*c = '?';
	}
	return copy;
}

/* Prefers "read" to "__libc_read", and either to a local alias. */
static unsigned int rank_of(const GElf_Sym *symbol, const char *name)
{
	unsigned int underscores = 0;

	while (name[underscores] == '_' && underscores < 255)
		underscores++;
	return (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE ? RANK_LABEL : 0) |
	       (symbol->st_size ? 0 : RANK_SIZELESS) |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? RANK_LOCAL : 0) |
	       underscores << 8 | strnlen(name, 255);
}

/* Hand-written code may have no size; then its section bounds it. */
static uint64_t size_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (symbol->st_size ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - section.sh_addr > section.sh_size)
		return symbol->st_size;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

/*
 * Hand-written code may have no symbol type either. Accept that only from
 * .symtab, where the next symbol shows where such code ends.
 */
static bool may_be_code(const GElf_Sym *symbol, unsigned int table)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return symbol->st_shndx != SHN_UNDEF &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC ||
		(type == STT_NOTYPE && table == SHT_SYMTAB));
}

/* A copy in which each name ends before its version, as in "read@@GLIBC_2". */
static const char *copy_names(struct arena *arena, const Elf_Data *data)
{
	char *names = arena_strndup(arena, data->d_buf, data->d_size);
	const char *end = names + data->d_size;

	for (char *at = names; (at = memchr(at, '@', end - at));)
		*at = '\0';
	return names;
}

/* Reads the first table of a type. */
static void read_table(struct arena *arena, struct symtab *symtab, Elf *elf,
		       unsigned int type)
{
	Elf_Data *data, *strings = NULL;
	Elf_Scn *section = NULL;
	const char *names;
	GElf_Shdr header;
	GElf_Sym symbol;

	while (!strings && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == type)
			strings = elffile_data(elf_getscn(elf, header.sh_link));
	data = elffile_data(section);
	if (!data || !strings)
		return;
	names = copy_names(arena, strings);
	for (int i = 0; i < MAX_SYMBOLS && gelf_getsym(data, i, &symbol); i++) {
		struct symtab_symbol found = { .address = symbol.st_value };

		if (!may_be_code(&symbol, type) ||
		    symbol.st_name >= strings->d_size || !names[symbol.st_name])
			continue;
		found.size = size_of(elf, &symbol);
		found.name = names + symbol.st_name;
		found.rank = rank_of(&symbol, found.name);
		if (found.size)
			vec_push(arena, &symtab->symbols, found);
	}
}

static int by_address(const void *left, const void *right)
{
	const struct symtab_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (int)a->rank - (int)b->rank ?: strncmp(a->name, b->name, 255);
}

void symtab_sort(struct symtab_symbols *list)
{
	vec_sort(list, by_address);
}

static bool is_label_in(const struct symtab_symbol *symbol,
			const struct symtab_symbol *function)
{
	return (symbol->rank & RANK_LABEL) &&
	       !(function->rank & RANK_SIZELESS) &&
	       symbol->address - function->address < function->size;
}

/* Also cuts each symbol short where the next begins. */
static void sort_and_drop_aliases(struct symtab_symbols *list)
{
	struct symtab_symbol *last = list->items;

	if (!list->count)
		return;
	symtab_sort(list);
	vec_for_each(symbol, list) {
		if (symbol->address == last->address ||
		    is_label_in(symbol, last))
			continue;
		last->size = MIN(last->size, symbol->address - last->address);
		*++last = *symbol;
	}
	list->count = last - list->items + 1;
}

/* Reads the search table of .eh_frame_hdr, which all linkers encode alike. */
static void read_starts(struct arena *arena, struct symtab *symtab, Elf *elf)
{
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
					 DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const size_t head = sizeof(usual) + 2 * sizeof(uint32_t);
	GElf_Phdr segment;
	Elf_Data *data;

	if (!elffile_segment(elf, PT_GNU_EH_FRAME, &segment))
		return;
	data = elffile_loaded(elf, segment.p_vaddr, segment.p_filesz);
	if (!data || data->d_size < head ||
	    memcmp(data->d_buf, usual, sizeof(usual)) != 0)
		return;
	symtab->starts = arena_copy(arena, (char *)data->d_buf + head,
				    data->d_size - head);
	symtab->start_count = (data->d_size - head) / sizeof(*symtab->starts);
	symtab->start_base = segment.p_vaddr;
}

void symtab_read(struct arena *arena, struct symtab *symtab, Elf *elf,
		 int debug_fd)
{
	GElf_Phdr segment;

	if (debug_fd >= 0) {
		Elf *debug = elffile_open(debug_fd);

		read_table(arena, symtab, debug, SHT_SYMTAB);
		elf_end(debug);
		close(debug_fd);
	}
	if (!elf)
		return;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			vec_push(arena, &symtab->segments, segment);
	read_starts(arena, symtab, elf);
	read_table(arena, symtab, elf, SHT_SYMTAB);
	read_table(arena, symtab, elf, SHT_DYNSYM);
	sort_and_drop_aliases(&symtab->symbols);
	symtab_read_stubs(arena, symtab, elf);
	sort_and_drop_aliases(&symtab->stubs);
}

uint64_t symtab_address(const struct symtab *symtab, uint64_t offset)
{
	vec_for_each(at, &symtab->segments)
		if (offset - at->p_offset < at->p_filesz)
			return offset - at->p_offset + at->p_vaddr;
	/* A return address may be just past its segment. */
	vec_for_each(at, &symtab->segments)
		if (offset - at->p_offset == at->p_filesz)
			return at->p_vaddr + at->p_filesz;
	return offset;
}

size_t symtab_count_below(const struct symtab_symbols *list, uint64_t address)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct symtab_symbol *find_in(const struct symtab_symbols *list,
					   uint64_t address)
{
	size_t below = symtab_count_below(list, address);
	const struct symtab_symbol *last = below ? &list->items[below - 1] :
						   NULL;

	return last && address - last->address < last->size ? last : NULL;
}

const struct symtab_symbol *symtab_find(const struct symtab *symtab,
					uint64_t address)
{
	return find_in(&symtab->symbols, address) ?:
		       find_in(&symtab->stubs, address);
}

uint64_t symtab_start(const struct symtab *symtab, uint64_t address)
{
	size_t low = 0, high = symtab->start_count;
	uint64_t start = address;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		uint64_t at = symtab->start_base + symtab->starts[middle].code;

		if (at <= address) {
			start = at;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return start;
}
