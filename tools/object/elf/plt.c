// SPDX-License-Identifier: GPL-2.0
/*
 * Names the stubs of the procedure linkage table (PLT). They have no symbols,
 * but each jumps through a slot of the GOT, whose relocation names the target.
 */

#include "base/map.h"
#include "object/elf/elffile.h"
#include "object/elf/symtab.h"

#define MAX_SLOTS (1 << 20)

struct stubs {
	struct arena scratch;
	struct map targets; /* names, by the address of their slot in the GOT */
	Elf *elf;
	struct symtab *symtab;
};

static const char *target_of(struct stubs *s, const GElf_Rela *relocation,
			     size_t symbols)
{
	const struct symtab_symbol *resolver;
	Elf_Scn *section;
	GElf_Shdr header;
	GElf_Sym symbol;

	switch (arch_relocation_kind(GELF_R_TYPE(relocation->r_info))) {
	case ARCH_RELOC_IFUNC:
		resolver = symtab_find(s->symtab, relocation->r_addend);
		return resolver ? resolver->name : NULL;
	case ARCH_RELOC_SYMBOL:
		section = elf_getscn(s->elf, symbols);
		if (!gelf_getshdr(section, &header) ||
		    !gelf_getsym(elffile_data(section),
				 (int)GELF_R_SYM(relocation->r_info),
				 &symbol) ||
		    !elffile_data(elf_getscn(s->elf, header.sh_link)))
			return NULL;
		return elf_strptr(s->elf, header.sh_link, symbol.st_name);
	default:
		return NULL;
	}
}

static void read_targets(struct stubs *s, const char *section)
{
	GElf_Shdr header;
	Elf_Data *data = elffile_section_data(s->elf, section, &header);
	GElf_Rela entry;

	for (int i = 0;
	     s->targets.count < MAX_SLOTS && gelf_getrela(data, i, &entry);
	     i++) {
		const char *name = target_of(s, &entry, header.sh_link);

		if (name && *name)
			*map_slot(&s->scratch, &s->targets, &entry.r_offset,
				  sizeof(entry.r_offset)) = (void *)name;
	}
}

static void name_stubs(struct stubs *s, struct arena *arena,
		       const char *section)
{
	GElf_Shdr header;
	Elf_Data *data = elffile_section_data(s->elf, section, &header);
	size_t size = data ? arch_plt_stub_size(header.sh_entsize) : 0;

	for (size_t at = 0;
	     data && at + size <= data->d_size && at / size < MAX_SLOTS;
	     at += size) {
		struct symtab_symbol stub = { .address = header.sh_addr + at,
					      .size = size };
		uint64_t slot = arch_plt_slot((uint8_t *)data->d_buf + at, size,
					      stub.address);
		const char *name = *map_slot(&s->scratch, &s->targets, &slot,
					     sizeof(slot));

		if (!slot || !name)
			continue;
		stub.name = arena_printf(arena, "%.1024s@plt", name);
		vec_push(arena, &s->symtab->stubs, stub);
	}
}

void symtab_read_stubs(struct arena *arena, struct symtab *symtab, Elf *elf)
{
	struct stubs s = { .elf = elf, .symtab = symtab };

	if (!elffile_is_native(elf))
		return;
	read_targets(&s, ".rela.plt");
	read_targets(&s, ".rela.dyn");
	for (__auto_type plt = elffile_plt_sections(elf); plt->name; plt++)
		name_stubs(&s, arena, plt->name);
	arena_free(&s.scratch);
}
