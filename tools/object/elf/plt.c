// SPDX-License-Identifier: GPL-2.0
/* No symbol names a stub of the PLT, but a relocation names where it jumps. */
#include <string.h>

#include "base/map.h"
#include "object/elf/elffile.h"
#include "object/elf/symtab.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND_PREFIX 0xf2
#define JUMP "\xff\x25" /* jmp *disp32(%rip) */
#define JUMP_SIZE 6
#define MOST_SLOTS (1 << 20)

struct stubs {
	struct arena scratch;
	struct map targets; /* names, by the address of their slot in the GOT */
	Elf *elf;
};

static const char *target_of(Elf *elf, const struct symtab *symtab,
			     const GElf_Rela *relocation, size_t symbols)
{
	const struct symtab_symbol *resolver;
	Elf_Scn *section;
	GElf_Shdr header;
	GElf_Sym symbol;

	switch (GELF_R_TYPE(relocation->r_info)) {
	case R_X86_64_IRELATIVE:
		resolver = symtab_find(symtab, relocation->r_addend);
		return resolver ? resolver->name : NULL;
	case R_X86_64_JUMP_SLOT:
	case R_X86_64_GLOB_DAT:
		section = elf_getscn(elf, symbols);
		if (!gelf_getshdr(section, &header) ||
		    !gelf_getsym(elffile_data(section),
				 (int)GELF_R_SYM(relocation->r_info),
				 &symbol) ||
		    !elffile_data(elf_getscn(elf, header.sh_link)))
			return NULL;
		return elf_strptr(elf, header.sh_link, symbol.st_name);
	default:
		return NULL;
	}
}

static void read_targets(struct stubs *s, const struct symtab *symtab,
			 const char *section)
{
	GElf_Shdr header;
	Elf_Data *data =
		elffile_data(elffile_section(s->elf, section, &header));
	GElf_Rela entry;

	for (int i = 0;
	     s->targets.count < MOST_SLOTS && gelf_getrela(data, i, &entry);
	     i++) {
		const char *name =
			target_of(s->elf, symtab, &entry, header.sh_link);

		if (name && *name)
			*map_slot(&s->scratch, &s->targets, &entry.r_offset,
				  sizeof(entry.r_offset)) = (void *)name;
	}
}

/* The slot that the stub at @address jumps through, or 0. */
static uint64_t slot_of(const uint8_t *code, size_t size, uint64_t address)
{
	size_t at = memcmp(code, ENDBR64, 4) ? 0 : 4;
	int32_t distance;

	at += code[at] == BND_PREFIX;
	if (at + JUMP_SIZE > size || memcmp(code + at, JUMP, 2) != 0)
		return 0;
	memcpy(&distance, code + at + 2, sizeof(distance));
	return address + at + JUMP_SIZE + distance;
}

static void name_stubs(struct stubs *s, struct arena *arena,
		       struct symtab *symtab, const char *section)
{
	GElf_Shdr header;
	Elf_Data *data =
		elffile_data(elffile_section(s->elf, section, &header));
	size_t size = data && header.sh_entsize == 8 ? 8 : 16;

	for (size_t at = 0;
	     data && at + size <= data->d_size && at / size < MOST_SLOTS;
	     at += size) {
		uint64_t address = header.sh_addr + at;
		uint64_t slot =
			slot_of((uint8_t *)data->d_buf + at, size, address);
		const char *name = *map_slot(&s->scratch, &s->targets, &slot,
					     sizeof(slot));

		if (slot && name)
			vec_push(arena, &symtab->stubs,
				 (struct symtab_symbol){
					 .address = address,
					 .size = size,
					 .name = arena_printf(
						 arena, "%.1024s@plt", name) });
	}
}

void symtab_read_stubs(struct arena *arena, struct symtab *symtab, Elf *elf)
{
	struct stubs s = { .elf = elf };

	if (!elffile_is_x86_64(elf))
		return;
	read_targets(&s, symtab, ".rela.plt");
	read_targets(&s, symtab, ".rela.dyn");
	name_stubs(&s, arena, symtab, ".plt");
	name_stubs(&s, arena, symtab, ".plt.got");
	name_stubs(&s, arena, symtab, ".plt.sec");
	arena_free(&s.scratch);
}
