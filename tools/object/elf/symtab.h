/* SPDX-License-Identifier: GPL-2.0 */
/* The symbolizer: finds the function at an address in a program or library. */
#ifndef SONDE_OBJECT_ELF_SYMTAB_H
#define SONDE_OBJECT_ELF_SYMTAB_H

#include <gelf.h>
#include <stdbool.h>

#include "base/vec.h"

struct symtab_symbol {
	uint64_t address;
	uint64_t size;
	const char *name; /* as in the file: mangled, and any bytes */
	unsigned int rank; /* among aliases, the lowest is shown */
};

NAMED_VEC(symtab_symbols, struct symtab_symbol);

/* Addresses are the file's link-time addresses, as nm and addr2line use them. */
struct symtab {
	struct symtab_symbols symbols, stubs;
	VEC(GElf_Phdr) segments; /* those that are loaded */
	/* Where functions begin, named or not: the index of .eh_frame. */
	const struct symtab_start *starts;
	size_t start_count;
	uint64_t start_base;
};

/*
 * Leaves @symtab empty if @elf is NULL. @debug_fd is the debug file of a stripped
 * @elf, which is closed here, or -1.
 */
void symtab_read(struct arena *arena, struct symtab *symtab, Elf *elf,
		 int debug_fd);
/* Adds only the PLT stubs, as "name@plt". symtab_read() includes them. */
void symtab_read_stubs(struct arena *arena, struct symtab *symtab, Elf *elf);

/* The address of what lies at @offset in the file. */
uint64_t symtab_address(const struct symtab *symtab, uint64_t offset);
/* The function that holds @address, or NULL. */
const struct symtab_symbol *symtab_find(const struct symtab *symtab,
					uint64_t address);

/* Where the nearest function with CFI begins, or else @address itself. */
uint64_t symtab_start(const struct symtab *symtab, uint64_t address);

/* Sorts by address, and then by rank. */
void symtab_sort(struct symtab_symbols *list);
/* How many symbols of a sorted list begin at or below @address. */
size_t symtab_count_below(const struct symtab_symbols *list, uint64_t address);

/* A copy that is safe on a terminal: anyone can name a file or a function. */
char *symtab_clean_name(struct arena *arena, const char *name);

#endif
