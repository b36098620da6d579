// SPDX-License-Identifier: GPL-2.0
/* Opens a user program or library, and reads the symbols that probes can name. */
#include "object/binary.h"

#include <string.h>
#include <unistd.h>

#include "object/cfi/cfi.h"
#include "object/dwarf/info.h"
#include "object/elf/elffile.h"

struct binary *binary_open(struct arena *arena, int fd, const char *path,
			   pid_t pid)
{
	Elf *elf = elffile_open(fd);
	struct binary *binary;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN) ||
	    (header.e_machine != arch_elf_machine &&
	     header.e_machine != arch_elf_compat_machine)) {
		elf_end(elf);
		return NULL;
	}
	binary = arena_new(arena, struct binary);
	*binary = (struct binary){
		.arena = arena,
		.path = arena_strdup(arena, path),
		.fd = fd,
		.elf = elf,
		.is_64bit = gelf_getclass(elf) == ELFCLASS64,
		.is_go = elffile_has_section(elf, ".go.buildinfo") ||
			 elffile_has_section(elf, ".note.go.buildid") ||
			 elffile_has_section(elf, ".gopclntab"),
		.entry = header.e_entry,
		.pid = pid,
		.debug_fd = -1,
	};
	return binary;
}

void binary_close(struct binary *binary)
{
	if (binary->debuginfo) {
		btf__free(binary->debuginfo->types.btf);
		dwarf_end(binary->debuginfo->dwarf);
	}
	elf_end(binary->debug_elf);
	if (binary->debug_fd >= 0)
		close(binary->debug_fd);
	elf_end(binary->elf);
	close(binary->fd);
}

bool binary_name_is_clean(const char *name)
{
	for (; *name; name++)
		if ((unsigned char)*name < ' ' || *name == 0x7f)
			return false;
	return true;
}

static void add_symbol(struct binary *binary, Elf *elf, size_t strings,
		       const GElf_Sym *symbol)
{
	const char *name = elf_strptr(elf, strings, symbol->st_name) ?: "";
	unsigned char type = GELF_ST_TYPE(symbol->st_info);
	const char *version = strchr(name, '@');

	if (!*name || !binary_name_is_clean(name))
		return;
	if (version)
		name = arena_strndup(binary->arena, name, version - name);
	if (symbol->st_shndx == SHN_UNDEF)
		vec_push(binary->arena, &binary->imports, name);
	else if (type == STT_FUNC || type == STT_GNU_IFUNC ||
		 type == STT_OBJECT)
		vec_push(binary->arena, &binary->symbols,
			 (struct binary_symbol){
				 symbol->st_value, symbol->st_size, name, type,
				 GELF_ST_BIND(symbol->st_info) == STB_LOCAL });
}

static void read_tables(struct binary *binary, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	while (elf && (section = elf_nextscn(elf, section))) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB &&
		     header.sh_type != SHT_DYNSYM))
			continue;
		data = elffile_data(section);
		for (int i = 1; gelf_getsym(data, i, &symbol); i++)
			add_symbol(binary, elf, header.sh_link, &symbol);
	}
}

/* The lowest is the best name: global, with few leading underscores, and short. */
static size_t alias_rank(const struct binary_symbol *symbol)
{
	return (size_t)symbol->local << 24 | strspn(symbol->name, "_") << 16 |
	       strlen(symbol->name);
}

static int by_address(const void *left, const void *right)
{
	const struct binary_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (alias_rank(a) != alias_rank(b))
		return alias_rank(a) < alias_rank(b) ? -1 : 1;
	return strcmp(a->name, b->name);
}

void binary_read_symbols(struct binary *binary)
{
	if (binary->symbols_read)
		return;
	binary->symbols_read = true;
	if (binary->open_debug_file)
		binary->debug_fd = binary->open_debug_file(
			binary->elf, ".debug_info", binary->path, binary->pid);
	if (binary->debug_fd >= 0)
		binary->debug_elf = elffile_open(binary->debug_fd);
	read_tables(binary, binary->elf);
	read_tables(binary, binary->debug_elf);
	vec_sort(&binary->symbols, by_address);
}

const struct binary_symbol *binary_find(struct binary *binary, const char *name)
{
	const struct binary_symbol *found = NULL;

	binary_read_symbols(binary);
	vec_for_each(symbol, &binary->symbols) {
		if (strcmp(symbol->name, name) != 0)
			continue;
		if (found && found->address != symbol->address)
			return NULL;
		found = symbol;
	}
	return found;
}

const struct binary_symbol *binary_function_at(struct binary *binary,
					       uint64_t address)
{
	binary_read_symbols(binary);
	vec_for_each(symbol, &binary->symbols)
		if (symbol->type == STT_FUNC &&
		    address - symbol->address < symbol->size)
			return symbol;
	return NULL;
}

bool binary_imports(struct binary *binary, const char *name)
{
	binary_read_symbols(binary);
	vec_for_each(import, &binary->imports)
		if (!strcmp(*import, name))
			return true;
	return false;
}

uint64_t binary_offset(const struct binary *binary, uint64_t address,
		       uint32_t flags)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD &&
		    (segment.p_flags & flags) == flags &&
		    address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return 0;
}

struct arch_insn binary_insn(const struct binary *binary, uint64_t offset)
{
	struct arch_insn insn = {};

	if (pread(binary->fd, &insn, sizeof(insn), (off_t)offset) < 0)
		return (struct arch_insn){};
	return insn;
}

/*
 * Uses our own CFI reader: given malformed CFI, libdw reads the whole file into
 * memory, whatever its size.
 */
bool binary_is_called(struct binary *binary, uint64_t address)
{
	const struct sonde_unwind_rule *rule;

	if (!binary->cfi) {
		struct cfi_table table = cfi_read(binary->arena, binary->elf);

		binary->cfi = arena_dup(binary->arena, &table);
	}
	rule = cfi_find(binary->cfi, binary_offset(binary, address, PF_X));
	return rule->kind == SONDE_RULE_NONE ||
	       (rule->kind == arch_entry_rule.kind &&
		rule->base == arch_entry_rule.base &&
		rule->offset == arch_entry_rule.offset &&
		rule->return_in == arch_entry_rule.return_in);
}

bool binary_is_fixed(const struct binary *binary)
{
	GElf_Ehdr header;

	return gelf_getehdr(binary->elf, &header) && header.e_type == ET_EXEC;
}
