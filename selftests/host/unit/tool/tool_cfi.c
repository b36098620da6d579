// SPDX-License-Identifier: GPL-2.0
/* Unwind tables, against libdw's reading of the same files. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "host/process/debugfile.h"
#include "object/cfi/cfi.h"
#include "object/elf/elffile.h"
#include "object/elf/symtab.h"

#include "kselftest_harness.h"

#define LIBC "/lib/x86_64-linux-gnu/libc.so.6"
#define LOADER "/lib64/ld-linux-x86-64.so.2"
#define SMALL "/usr/bin/true"

/* A register's offset from the CFA; 0 if it is not saved; else INT_MAX. */
static int saved_at(Dwarf_Frame *frame, int number)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return INT_MAX;
	if (!count)
		return 0;
	if (count != 2 || ops[0].atom != DW_OP_call_frame_cfa ||
	    ops[1].atom != DW_OP_plus_uconst)
		return INT_MAX;
	return (int)ops[1].number;
}

static bool same_cfa(Dwarf_Frame *frame, const struct sonde_unwind_rule *rule)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return false;
	if (ops[0].atom == DW_OP_bregx)
		return rule->kind == SONDE_RULE_OFFSET &&
		       ops[0].number == rule->base &&
		       (int)ops[0].number2 == rule->offset;
	return ops[0].atom == DW_OP_breg0 + rule->base &&
	       (int)ops[0].number == rule->offset && count > 1 &&
	       rule->kind == (ops[1].atom == DW_OP_deref ? SONDE_RULE_LOAD :
							   SONDE_RULE_PLT);
}

static bool agrees(Dwarf_Frame *frame, const struct sonde_unwind_rule *rule,
		   bool at_entry)
{
	int ip = saved_at(frame, SONDE_DWARF_RA),
	    bp = saved_at(frame, SONDE_DWARF_FP);
	int bx = saved_at(frame, SONDE_DWARF_AUX);
	bool signal;

	dwarf_frame_info(frame, NULL, NULL, &signal);
	switch (rule->kind) {
	case SONDE_RULE_NONE:
		return false;
	case SONDE_RULE_END:
		return !ip || at_entry;
	case SONDE_RULE_SIGNAL:
		return signal;
	case SONDE_RULE_UNKNOWN:
		return true;
	default:
		return same_cfa(frame, rule) &&
		       ip == (rule->return_in ? INT_MAX : -8) &&
		       bp == (rule->flags & SONDE_RULE_FP_FROM_FP ? INT_MAX :
								    rule->fp) &&
		       (bx == INT_MAX || bx == rule->aux);
	}
}

struct comparison {
	unsigned int rows, wrong, kinds[SONDE_RULE_KINDS];
};

/* At the first and the last byte of each of libdw's rows. */
static struct comparison compare(Elf *elf)
{
	struct comparison result = {};
	struct arena arena = {};
	struct cfi_table table = cfi_read(&arena, elf);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	GElf_Phdr code;
	GElf_Ehdr file;

	gelf_getehdr(elf, &file);
	for (int i = 0; gelf_getphdr(elf, i, &code); i++)
		if (code.p_type == PT_LOAD && (code.p_flags & PF_X))
			break;
	for (Dwarf_Addr at = code.p_vaddr, end;
	     at < code.p_vaddr + code.p_filesz; at = end) {
		uint64_t shift = code.p_offset - code.p_vaddr;
		const struct sonde_unwind_rule *rule;
		Dwarf_Frame *frame;

		end = at + 1;
		if (dwarf_cfi_addrframe(cfi, at, &frame))
			continue;
		dwarf_frame_info(frame, NULL, &end, NULL);
		rule = cfi_find(&table, at + shift);
		result.rows++;
		result.kinds[rule->kind]++;
		result.wrong += !agrees(frame, rule, at - file.e_entry < 64) ||
				rule != cfi_find(&table, end - 1 + shift);
		free(frame);
	}
	dwarf_cfi_end(cfi);
	arena_free(&arena);
	elf_end(elf);
	return result;
}

static struct comparison compare_file(const char *path)
{
	return compare(elffile_open(open(path, O_RDONLY)));
}

TEST(rules_equal_libdws)
{
	static const char *const paths[] = { LIBC, LOADER, "/usr/bin/bash",
					     "/proc/self/exe" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct comparison result = compare_file(paths[i]);

		EXPECT_LT(500, result.rows);
		EXPECT_EQ(0, result.wrong);
		EXPECT_GT(result.rows / 200 + 1,
			  result.kinds[SONDE_RULE_UNKNOWN]);
	}
}

TEST(libc_has_stubs_a_signal_frame_and_thread_entries)
{
	struct comparison result = compare_file(LIBC);

	EXPECT_EQ(1, result.kinds[SONDE_RULE_PLT]);
	EXPECT_EQ(1, result.kinds[SONDE_RULE_SIGNAL]);
	EXPECT_LE(2, result.kinds[SONDE_RULE_END]);
}

TEST(loader_ends_at_its_entry_and_gaps_have_no_rule)
{
	Elf *elf = elffile_open(open(LOADER, O_RDONLY));
	struct arena arena = {};
	struct cfi_table table = cfi_read(&arena, elf);
	GElf_Ehdr file;

	gelf_getehdr(elf, &file);
	EXPECT_EQ(SONDE_RULE_END, cfi_find(&table, file.e_entry + 7)->kind);
	EXPECT_EQ(SONDE_RULE_NONE, cfi_find(&table, 0)->kind);
	EXPECT_EQ(SONDE_RULE_NONE, cfi_find(&table, UINT32_MAX)->kind);
	elf_end(elf);
	arena_free(&arena);
}

static char *slurp(struct arena *arena, const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat about;
	char *bytes;

	fstat(fd, &about);
	bytes = arena_alloc(arena, about.st_size);
	*size = read(fd, bytes, about.st_size);
	close(fd);
	return bytes;
}

/* Reads all that the tool does. The file is cut to @left once it is open. */
static struct cfi_table read_bytes(struct arena *arena, const char *bytes,
				   size_t size, size_t left)
{
	int fd = memfd_create("elf", 0);
	struct symtab symtab = {};
	struct cfi_table table;
	Elf *elf;

	if (write(fd, bytes, size) != (ssize_t)size)
		abort();
	elf = elffile_open(fd);
	if (ftruncate(fd, (off_t)left))
		abort();
	table = cfi_read(arena, elf);
	symtab_read(arena, &symtab, elf,
		    debugfile_open(elf, ".symtab", NULL, 0));
	elf_end(elf);
	close(fd);
	return table;
}

TEST(section_headers_are_not_needed)
{
	struct arena arena = {};
	size_t size;
	char *bytes = slurp(&arena, LIBC, &size);
	struct cfi_table with = read_bytes(&arena, bytes, size, size), without;
	Elf64_Ehdr *header = (void *)bytes;

	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	without = read_bytes(&arena, bytes, size, size);
	ASSERT_LT(10000, with.row_count);
	ASSERT_EQ(with.row_count, without.row_count);
	EXPECT_EQ(0, memcmp(with.starts, without.starts,
			    with.row_count * sizeof(*with.starts)));
	arena_free(&arena);
}

TEST(compressed_debug_frame_serves_without_eh_frame)
{
	char path[] = "/tmp/sonde-cfi-XXXXXX";
	struct arena arena = {};
	int fd = mkstemp(path);
	struct cfi_table table;
	GElf_Shdr header;
	Elf *elf;

	close(fd);
	/* NOLINTNEXTLINE(cert-env33-c) */
	ASSERT_EQ(
		0,
		system(arena_printf(
			&arena,
			"echo '.cfi_sections .debug_frame; .rept 50; .cfi_startproc; push %%rbx; .cfi_adjust_cfa_offset 8; ud2; .cfi_endproc; .endr' | cc -shared -nostdlib -gz -x assembler -o %s -",
			path)));
	elf = elffile_open(open(path, O_RDONLY));
	unlink(path);
	ASSERT_NE(NULL, elffile_section(elf, ".debug_frame", &header));
	EXPECT_TRUE(header.sh_flags & SHF_COMPRESSED);
	table = cfi_read(&arena, elf);
	elffile_section(elf, ".text", &header);
	EXPECT_EQ(101, table.row_count);
	EXPECT_EQ(8, cfi_find(&table, header.sh_offset + 3)->offset);
	EXPECT_EQ(16, cfi_find(&table, header.sh_offset + 4)->offset);
	elf_end(elf);
	arena_free(&arena);
}

static bool is_well_formed(const struct cfi_table *table)
{
	for (uint32_t i = 0; i < table->row_count; i++)
		if (table->choices[i] >= table->rule_count ||
		    (i && table->starts[i] <= table->starts[i - 1]))
			return false;
	for (uint32_t i = 0; i < table->rule_count; i++)
		if (table->rules[i].kind >= SONDE_RULE_KINDS ||
		    table->rules[i].base >= SONDE_UNWIND_REGISTERS ||
		    table->rules[i].return_in > SONDE_UNWIND_REGISTERS)
			return false;
	return true;
}

TEST(damaged_files_give_well_formed_tables)
{
	struct arena kept = {};
	size_t size;
	char *original = slurp(&kept, SMALL, &size);
	Elf *elf = elffile_open(open(SMALL, O_RDONLY));
	GElf_Shdr frames;

	ASSERT_NE(NULL, elffile_section(elf, ".eh_frame", &frames));
	for (int round = 0; round < 3000; round++) {
		/* The headers and the symbols, the CFI, or the sections' headers. */
		size_t from[] = { 0, frames.sh_offset, size - 2048 };
		size_t span[] = { round & 4 ? 1024 : 8192, frames.sh_size,
				  2048 };
		struct arena arena = {};
		char *bytes = arena_copy(&arena, original, size);
		struct cfi_table table;

		for (long n = 1 + random() % 40; n; n--)
			bytes[from[round % 3] + random() % span[round % 3]] =
				(char)(n & 1 ? random() : -(random() & 1));
		table = read_bytes(&arena, bytes, size,
				   round % 10 ? size : random() % size);
		ASSERT_TRUE(is_well_formed(&table));
		arena_free(&arena);
	}
	elf_end(elf);
	arena_free(&kept);
}

TEST_HARNESS_MAIN
