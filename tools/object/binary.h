/* SPDX-License-Identifier: GPL-2.0 */
/* A user program or library: the symbols and code that probes are placed in. */
#ifndef SONDE_OBJECT_BINARY_H
#define SONDE_OBJECT_BINARY_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <sys/types.h>

#include "arch/arch.h"
#include "base/vec.h"

struct binary_symbol {
	uint64_t address;
	uint64_t size;
	const char *name; /* without its version */
	unsigned char type; /* STT_FUNC, STT_GNU_IFUNC or STT_OBJECT */
	bool local;
};

/* Addresses are the file's link-time addresses, as nm prints them. */
struct binary {
	struct arena *arena;
	const char *path;
	int fd;
	Elf *elf;
	bool is_64bit;
	bool is_go;
	uint64_t entry;
	pid_t pid; /* the process under whose root it was found, or 0 */
	/* Opens its separate debug file, as debugfile_open() does. May be NULL. */
	int (*open_debug_file)(Elf *elf, const char *section, const char *path,
			       pid_t pid);

	/* Private to binary.c and dwarf/. */
	bool symbols_read;
	int debug_fd;
	Elf *debug_elf;
	const struct cfi_table *cfi;
	VEC(struct binary_symbol) symbols;
	VEC(const char *) imports;
	struct debuginfo *debuginfo;
	bool debuginfo_read;
};

/*
 * Takes over @fd, or returns NULL if it is not code for this machine. @path is
 * the file's name, and @pid is 0 or a process under whose root the file lies.
 */
struct binary *binary_open(struct arena *arena, int fd, const char *path,
			   pid_t pid);
void binary_close(struct binary *binary);

/*
 * Fills in @symbols and @debug_elf, from the file and its separate debug file.
 * Symbols are in order of address, and among aliases the best name is first.
 */
void binary_read_symbols(struct binary *binary);
/* NULL if there is none, or there are several at different addresses. */
const struct binary_symbol *binary_find(struct binary *binary,
					const char *name);
/* The function that holds @address, or NULL. */
const struct binary_symbol *binary_function_at(struct binary *binary,
					       uint64_t address);
bool binary_imports(struct binary *binary, const char *name);

/* Whether it is a program that is not PIE, and so is never relocated. */
bool binary_is_fixed(const struct binary *binary);
/* The file offset of @address, or 0 unless its segment has all PF_* @flags. */
uint64_t binary_offset(const struct binary *binary, uint64_t address,
		       uint32_t flags);
/* The instruction at @offset in the file. */
struct arch_insn binary_insn(const struct binary *binary, uint64_t offset);
/*
 * Whether @address looks like the start of a called function. False if the CFI
 * says that the return address is not where a call leaves it.
 */
bool binary_is_called(struct binary *binary, uint64_t address);

/* Whether @name can be shown on a terminal as it is. */
bool binary_name_is_clean(const char *name);

#endif
