/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a user program or library. */
#ifndef SONDE_SYSTEM_SYMTAB_H
#define SONDE_SYSTEM_SYMTAB_H

#include <stdint.h>

#include "base/vec.h"

struct symtab_symbol {
	uint64_t address;
	uint64_t size;
	const char *name;
	unsigned int rank; /* among aliases, the lowest is shown */
};

struct symtab_segment {
	uint64_t offset;
	uint64_t size;
	uint64_t address;
};

/* Addresses are the file's own, as nm and addr2line have them. */
struct symtab {
	VEC(struct symtab_symbol) symbols;
	VEC(struct symtab_segment) segments;
};

/* These leave @symtab empty if there is no ELF file to read. */
void symtab_read(struct arena *arena, struct symtab *symtab, int fd);
void symtab_read_vdso(struct arena *arena, struct symtab *symtab);

/* The address of what lies at @offset in the file. */
uint64_t symtab_address(const struct symtab *symtab, uint64_t offset);
/* The function that holds @address, or NULL. */
const struct symtab_symbol *symtab_find(const struct symtab *symtab,
					uint64_t address);

/* A copy that is safe on a terminal: anyone can name a file or a function. */
char *symtab_clean_name(struct arena *arena, const char *name);

#endif
