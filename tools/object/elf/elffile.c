// SPDX-License-Identifier: GPL-2.0
/* Wraps libelf with the bounds that untrusted files need. */
#include "object/elf/elffile.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>

#define MAX_HEADERS 0xffff

/* Rejects a file with too many headers: libelf allocates memory for each. */
static Elf *checked(Elf *elf)
{
	size_t sections, segments;

	if (elf_kind(elf) == ELF_K_ELF && !elf_getshdrnum(elf, &sections) &&
	    !elf_getphdrnum(elf, &segments) && sections <= MAX_HEADERS &&
	    segments <= MAX_HEADERS)
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *elffile_open(int fd)
{
	elf_version(EV_CURRENT);
	return checked(elf_begin(fd, ELF_C_READ, NULL));
}

Elf *elffile_open_vdso(struct arena *arena)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	if (!image)
		return NULL;
	/* Its section headers come last. */
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	elf_version(EV_CURRENT);
	return checked(elf_memory(arena_copy(arena, image, size), size));
}

bool elffile_is_native(Elf *elf)
{
	GElf_Ehdr header;

	return gelf_getehdr(elf, &header) &&
	       header.e_machine == arch_elf_machine &&
	       header.e_ident[EI_CLASS] == ELFCLASS64 &&
	       header.e_ident[EI_DATA] == ELFDATA2LSB;
}

Elf_Scn *elffile_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	Elf_Data *names;
	size_t index, size = strlen(name) + 1;

	if (elf_getshdrstrndx(elf, &index))
		return NULL;
	names = elffile_data(elf_getscn(elf, index));
	if (!names || names->d_size < size)
		return NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) &&
		    header->sh_type != SHT_NOBITS &&
		    header->sh_name <= names->d_size - size &&
		    !memcmp((char *)names->d_buf + header->sh_name, name, size))
			return section;
	return NULL;
}

bool elffile_has_section(Elf *elf, const char *name)
{
	GElf_Shdr header;

	return elffile_section(elf, name, &header);
}

const struct arch_plt_section *elffile_plt_sections(Elf *elf)
{
	return arch_plt_sections(elffile_has_section(elf, ".plt.sec"));
}

Elf_Data *elffile_data(Elf_Scn *section)
{
	GElf_Chdr packed;
	GElf_Shdr header;
	Elf_Data *data;

	if (!gelf_getshdr(section, &header) ||
	    header.sh_size > ELFFILE_MAX_BYTES)
		return NULL;
	if ((header.sh_flags & SHF_COMPRESSED) &&
	    (!gelf_getchdr(section, &packed) ||
	     packed.ch_size > ELFFILE_MAX_BYTES ||
	     elf_compress(section, 0, 0) < 0))
		return NULL;
	data = elf_getdata(section, NULL);
	return data && data->d_buf && data->d_size ? data : NULL;
}

Elf_Data *elffile_section_data(Elf *elf, const char *name, GElf_Shdr *header)
{
	return elffile_data(elffile_section(elf, name, header));
}

bool elffile_segment(Elf *elf, unsigned int type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(elf, i, header); i++)
		if (header->p_type == type)
			return true;
	return false;
}

Elf_Data *elffile_loaded(Elf *elf, uint64_t address, size_t size)
{
	GElf_Phdr at;

	for (int i = 0; size && gelf_getphdr(elf, i, &at); i++) {
		uint64_t skip = address - at.p_vaddr;

		if (at.p_type != PT_LOAD || skip >= at.p_filesz)
			continue;
		size = MIN(MIN(size, at.p_filesz - skip), ELFFILE_MAX_BYTES);
		return elf_getdata_rawchunk(elf, (int64_t)(at.p_offset + skip),
					    size, ELF_T_BYTE);
	}
	return NULL;
}
