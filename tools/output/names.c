// SPDX-License-Identifier: GPL-2.0
#include "output/names.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "system/symtab.h"
#include "uapi/record.h"

struct user_file {
	const char *path;
	struct symtab symtab;
};

struct frame names_kernel(struct names *names, uint64_t address, bool returns)
{
	const struct ksym *symbol =
		kallsyms_find(names->kallsyms, address - returns);

	if (!symbol) {
		names->kernel_hidden = kallsyms_error(names->kallsyms);
		return (struct frame){ .address = address };
	}
	return (struct frame){ .address = address,
			       .module = symbol->module ?: "kernel",
			       .function = symbol->name,
			       .offset = address - symbol->address,
			       .size = symbol->size };
}

static const char *path_of(struct arena *arena, int fd)
{
	char path[PATH_MAX] = "";

	if (readlink(arena_printf(arena, "/proc/self/fd/%d", fd), path,
		     sizeof(path) - 1) < 0)
		return "unknown";
	return symtab_clean_name(arena, path);
}

static void read_file(struct names *names, struct user_file *file,
		      uint32_t number)
{
	int fd;

	if (number == SONDE_FILE_VDSO) {
		file->path = "vdso";
		symtab_read_vdso(&names->arena, &file->symtab);
		return;
	}
	fd = names->open_file(names->context, number);
	if (fd >= 0) {
		file->path = path_of(&names->arena, fd);
		symtab_read(&names->arena, &file->symtab, fd);
		close(fd);
	} else if (fd == -ESTALE) {
		file->path = "changed";
		names->changed_files++;
	} else {
		file->path = "unknown";
		names->unreadable_files++;
	}
}

static const struct user_file *find_file(struct names *names, uint32_t number)
{
	void **slot =
		map_slot(&names->arena, &names->files, &number, sizeof(number));

	if (!*slot) {
		*slot = arena_new(&names->arena, struct user_file);
		read_file(names, *slot, number);
	}
	return *slot;
}

struct frame names_user(struct names *names, uint64_t frame, bool returns)
{
	struct frame named = { .address = frame };
	const struct symtab_symbol *symbol;
	const struct user_file *file;

	if (!SONDE_FRAME_HAS_FILE(frame))
		return named;
	file = find_file(names, SONDE_FRAME_FILE(frame));
	named.module = file->path;
	named.address =
		symtab_address(&file->symtab, SONDE_FRAME_OFFSET(frame));
	symbol = symtab_find(&file->symtab, named.address - returns);
	if (symbol) {
		named.function = symbol->name;
		named.offset = named.address - symbol->address;
		named.size = symbol->size;
	}
	return named;
}

void names_free(struct names *names)
{
	arena_free(&names->arena);
	names->files = (struct map){};
}
