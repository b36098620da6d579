/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading ELF files that anyone may have written.
 *
 * They are never mapped: an owner could truncate one, and we would get SIGBUS.
 * Close them with elf_end(). Every call here takes a NULL file or section.
 */
#ifndef SONDE_OBJECT_ELF_ELFFILE_H
#define SONDE_OBJECT_ELF_ELFFILE_H

#include <gelf.h>
#include <stdbool.h>

#include "arch/arch.h"
#include "base/arena.h"

/* The most that is read of a section: a sparse or compressed file can be huge. */
#define ELFFILE_MAX_BYTES (512u << 20)

/* NULL if it is not an ELF file. */
Elf *elffile_open(int fd);
Elf *elffile_open_vdso(struct arena *arena);
/* Whether it is 64-bit code for this machine. */
bool elffile_is_native(Elf *elf);

/* The section that has this name and some contents, or NULL. */
Elf_Scn *elffile_section(Elf *elf, const char *name, GElf_Shdr *header);
bool elffile_has_section(Elf *elf, const char *name);
/* A section's contents, decompressed, or NULL. */
Elf_Data *elffile_data(Elf_Scn *section);
Elf_Data *elffile_section_data(Elf *elf, const char *name, GElf_Shdr *header);
/* The sections in which it may have PLT stubs. */
const struct arch_plt_section *elffile_plt_sections(Elf *elf);
/* The first segment of a type. */
bool elffile_segment(Elf *elf, unsigned int type, GElf_Phdr *header);
/* What is loaded from @address on, up to @size bytes, or NULL. */
Elf_Data *elffile_loaded(Elf *elf, uint64_t address, size_t size);

#endif
