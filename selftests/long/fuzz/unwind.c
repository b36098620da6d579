// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes as a traced process's file, for each reader of those. Every unwind
 * table that comes of them must pass the module's check.
 *
 * Bytes that are no ELF file serve as an .eh_frame, a perf map, a mangled name
 * and a mark's operand, so that mutations need not find those within a file.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "host/kernel/kernel.h"
#include "host/process/debugfile.h"
#include "host/process/perfmap.h"
#include "lang/stap/points/target.h"
#include "object/cfi/cfi.h"
#include "object/demangle.h"
#include "object/elf/elffile.h"
#include "object/elf/usdt.h"

#include "module_checks.h"
#include "only_file.h"

#define MOST_SITES 64

/* The start of a file that is all code, and whose .eh_frame follows. */
static const struct wrapper {
	Elf64_Ehdr file;
	Elf64_Phdr code, frames;
	uint8_t encodings[4];
	uint32_t eh_frame;
} wrapper = {
	.file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			       ELFDATA2LSB, EV_CURRENT },
		  .e_type = ET_DYN,
		  .e_machine = EM_X86_64,
		  .e_version = EV_CURRENT,
		  .e_phoff = offsetof(struct wrapper, code),
		  .e_phentsize = sizeof(Elf64_Phdr),
		  .e_phnum = 2 },
	.code = { .p_type = PT_LOAD, .p_flags = PF_X },
	.frames = { .p_type = PT_GNU_EH_FRAME,
		    .p_vaddr = offsetof(struct wrapper, encodings) },
	.encodings = { 1, DW_EH_PE_udata4 },
	.eh_frame = 1 << 13, /* where the seeds had theirs, more or less */
};

static void write_at(const void *data, size_t size, off_t offset)
{
	if (pwrite(only_file, data, size, offset) != (ssize_t)size)
		abort();
}

static void resize(off_t size)
{
	if (ftruncate(only_file, size))
		abort();
}

static void read_cfi(struct arena *arena, Elf *elf)
{
	struct cfi_table table = cfi_read(arena, elf);

	assert_unwind_table_valid(&(struct sonde_unwind_table){
		.starts = (uintptr_t)table.starts,
		.choices = (uintptr_t)table.choices,
		.rules = (uintptr_t)table.rules,
		.row_count = table.row_count,
		.rule_count = table.rule_count,
	});
}

static void show(struct arena *arena, const struct symtab_symbol *symbol)
{
	if (symbol)
		symtab_clean_name(arena, demangle(arena, symbol->name, true));
}

static void read_symbols(struct arena *arena, Elf *elf)
{
	struct symtab symtab = {};

	symtab_read(arena, &symtab, elf,
		    debugfile_open(elf, ".symtab", "/" ONLY_FILE, 0));
	vec_for_each(symbol, &symtab.symbols) {
		show(arena, symtab_find(&symtab, symbol->address));
		symtab_start(&symtab, symtab_address(&symtab, symbol->address));
	}
	vec_for_each(stub, &symtab.stubs)
		show(arena, symtab_find(&symtab, stub->address));
}

static void read_variables(struct points *points, const struct site *site)
{
	static const char *const members[] = { NULL, "id" };
	const struct target chains[] = {
		{ points, site, members, .count = 0 },
		{ points, site, members, .count = 2 },
		{ points, site, members + 1, .count = 1 },
	};
	struct target_names names = target_list(points, site);
	struct target t;

	for (size_t i = 0; i < ARRAY_SIZE(chains); i++) {
		vec_for_each(name, &names) {
			t = chains[i];
			target_variable(&t, name->name + 1);
		}
		t = chains[i];
		target_cast(&t, "box", ONLY_FILE);
	}
}

static void read_sites(struct points *points, enum point_kind kind,
		       bool returns)
{
	struct point_query query = { .kind = kind,
				     .name = "*",
				     .returns = returns,
				     .program = ONLY_FILE };
	struct point_error error;
	struct site_list list;

	points_find(points, &query, &list, &error);
	for (size_t i = 0; i < MIN(list.count, MOST_SITES); i++) {
		list.items[i].name = ONLY_FILE;
		read_variables(points, &list.items[i]);
	}
}

static void read_program(struct arena *arena)
{
	struct kernel *kernel = kernel_new("/dev/null");
	struct points *points = points_new(kernel, 0);
	Elf *elf = elffile_open(only_file);

	read_cfi(arena, elf);
	read_symbols(arena, elf);
	elf_end(elf);
	read_sites(points, POINT_USER_FUNCTION, false);
	read_sites(points, POINT_USER_FUNCTION, true);
	read_sites(points, POINT_MARK, false);
	points_free(points);
	kernel_free(kernel);
}

static void read_text(struct arena *arena, const char *text)
{
	struct perfmap map = { .pid = getpid() };
	struct usdt_operand operand;

	perfmap_update(arena, &map);
	vec_for_each(symbol, &map.symbols)
		show(arena, perfmap_find(&map, symbol->address));
	demangle(arena, text, true);
	usdt_parse(arena, text, &operand);
}

static void read_eh_frame(struct arena *arena, const void *data, size_t size)
{
	struct wrapper head = wrapper;
	Elf *elf;

	/* The section ends with the segment, so ASan sees a read past it. */
	head.code.p_filesz = head.eh_frame + size;
	resize(head.eh_frame);
	write_at(&head, sizeof(head), 0);
	write_at(data, size, head.eh_frame);
	elf = elffile_open(only_file);
	read_cfi(arena, elf);
	elf_end(elf);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {};

	only_file = memfd_create(ONLY_FILE, 0);
	write_at(data, size, 0);
	if (size >= SELFMAG && !memcmp(data, ELFMAG, SELFMAG)) {
		read_program(&arena);
	} else {
		read_text(&arena,
			  arena_strndup(&arena, (const char *)data, size));
		read_eh_frame(&arena, data, size);
	}
	close(only_file);
	arena_free(&arena);
	return 0;
}
