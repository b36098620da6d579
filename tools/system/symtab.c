// SPDX-License-Identifier: GPL-2.0
#include "system/symtab.h"

#include <elf.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>

char *symtab_clean_name(struct arena *arena, const char *name)
{
	char *copy = arena_strdup(arena, name);

	for (char *c = copy; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
	return copy;
}

static void read_segments(struct arena *arena, struct symtab *symtab, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vec_push(arena, &symtab->segments,
				 (struct symtab_segment){ header.p_offset,
							  header.p_filesz,
							  header.p_vaddr });
}

/* "read" says more than "__libc_read", and either more than a local alias. */
static unsigned int rank_of(const GElf_Sym *symbol, const char *name)
{
	return (symbol->st_size ? 0 : 1 << 17) |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? 1 << 16 : 0) |
	       MIN(strspn(name, "_"), 255) << 8 | MIN(strlen(name), 255);
}

/* Hand-written code may have no size; then its section bounds it. */
static uint64_t size_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (symbol->st_size ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    symbol->st_value - section.sh_addr > section.sh_size)
		return symbol->st_size;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

static void read_symbols(struct arena *arena, struct symtab *symtab, Elf *elf,
			 Elf_Data *data, size_t strings)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		const char *name;

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) ||
		    symbol.st_shndx == SHN_UNDEF)
			continue;
		name = elf_strptr(elf, strings, symbol.st_name);
		if (!name || !*name)
			continue;
		vec_push(arena, &symtab->symbols,
			 (struct symtab_symbol){ symbol.st_value,
						 size_of(elf, &symbol),
						 symtab_clean_name(arena, name),
						 rank_of(&symbol, name) });
	}
}

static int by_address(const void *left, const void *right)
{
	const struct symtab_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (int)a->rank - (int)b->rank ?: strcmp(a->name, b->name);
}

static void sort_symbols(struct symtab *symtab)
{
	struct symtab_symbol *items = symtab->symbols.items, *last = items;

	if (!items)
		return;
	qsort(items, symtab->symbols.count, sizeof(*items), by_address);
	for (size_t i = 1; i < symtab->symbols.count; i++) {
		if (items[i].address == last->address)
			continue;
		last->size = MIN(last->size, items[i].address - last->address);
		*++last = items[i];
	}
	symtab->symbols.count = last - items + 1;
}

static void read_elf(struct arena *arena, struct symtab *symtab, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (!elf)
		return;
	read_segments(arena, symtab, elf);
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB ||
		     header.sh_type == SHT_DYNSYM))
			read_symbols(arena, symtab, elf,
				     elf_getdata(section, NULL),
				     header.sh_link);
	sort_symbols(symtab);
	elf_end(elf);
}

/* Not mapped: its owner could truncate the file, and we would get SIGBUS. */
void symtab_read(struct arena *arena, struct symtab *symtab, int fd)
{
	elf_version(EV_CURRENT);
	read_elf(arena, symtab, elf_begin(fd, ELF_C_READ, NULL));
}

void symtab_read_vdso(struct arena *arena, struct symtab *symtab)
{
	const Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	if (!image)
		return;
	/* Its section headers come last. */
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	elf_version(EV_CURRENT);
	read_elf(arena, symtab,
		 elf_memory(arena_copy(arena, image, size), size));
}

uint64_t symtab_address(const struct symtab *symtab, uint64_t offset)
{
	for (size_t i = 0; i < symtab->segments.count; i++) {
		const struct symtab_segment *at = &symtab->segments.items[i];

		if (offset - at->offset < at->size)
			return offset - at->offset + at->address;
	}
	/* A return address may be just past its segment. */
	for (size_t i = 0; i < symtab->segments.count; i++) {
		const struct symtab_segment *at = &symtab->segments.items[i];

		if (offset - at->offset == at->size)
			return at->address + at->size;
	}
	return offset;
}

const struct symtab_symbol *symtab_find(const struct symtab *symtab,
					uint64_t address)
{
	const struct symtab_symbol *items = symtab->symbols.items;
	size_t low = 0, high = symtab->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - items[low - 1].address >= items[low - 1].size)
		return NULL;
	return &items[low - 1];
}
