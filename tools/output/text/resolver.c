// SPDX-License-Identifier: GPL-2.0
#include "output/names.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "object/demangle.h"
#include "object/elf/elffile.h"
#include "object/elf/symtab.h"
#include "object/perfmap.h"
#include "uapi/record.h"

struct user_file {
	const char *path;
	struct symtab symtab;
};

struct user_process {
	struct perfmap map;
	unsigned int checked; /* the age then, plus one */
};

struct spelling {
	const char *full, *brief;
};

static struct user_process *find_process(struct names *names, uint32_t pid)
{
	void **slot =
		map_slot(&names->arena, &names->processes, &pid, sizeof(pid));
	struct user_process *process = *slot;

	if (!process) {
		*slot = process = arena_new(&names->arena, struct user_process);
		process->map.pid = (pid_t)pid;
	}
	return process;
}

void names_prepare(struct names *names)
{
	if (names->unwind_loader && names->unwind_loader->pool &&
	    names->unwind_loader->target) {
		names->held =
			&find_process(names, names->unwind_loader->target)->map;
		perfmap_hold(&names->arena, names->held);
	}
	kmodules_update(&names->arena, &names->modules, KMODULES_PATH);
}

void names_age(struct names *names)
{
	names->age++;
}

/* True once in each age. */
static bool is_due(const struct names *names, unsigned int *checked)
{
	bool due = *checked != names->age + 1;

	*checked = names->age + 1;
	return due;
}

static bool is_in_core(struct kallsyms *kallsyms, uint64_t address)
{
	const struct ksym_table *core = kallsyms_table(kallsyms, KALLSYMS_CORE);
	const struct ksym *last;

	if (!core->count)
		return true;
	last = &core->items[core->count - 1];
	return address < last->address + last->size;
}

/* A frame does not tell its time, so a place that two modules had is nameless. */
static const struct ksym *find_in_module(struct names *names, uint64_t address)
{
	struct kallsyms *kallsyms = names->kallsyms;
	const struct ksym *symbol;

	if (is_due(names, &names->modules_checked) &&
	    kmodules_update(&names->arena, &names->modules, KMODULES_PATH))
		vec_push(&names->arena, &names->rereads,
			 kallsyms_again(kallsyms));
	if (names->rereads.count)
		kallsyms = names->rereads.items[names->rereads.count - 1];
	symbol = kallsyms_find(kallsyms, address);
	if (symbol && symbol->module &&
	    kmodules_disputed(&names->modules, address, symbol->module))
		return NULL;
	return symbol;
}

struct frame names_kernel(struct names *names, uint64_t address, bool returns)
{
	uint64_t within = address - returns;
	const struct ksym *symbol =
		is_in_core(names->kallsyms, within) ?
			kallsyms_find(names->kallsyms, within) :
			find_in_module(names, within);

	if (!symbol) {
		names->kernel_hidden = kallsyms_error(names->kallsyms);
		return (struct frame){ .address = address };
	}
	return (struct frame){ .address = address,
			       .module = symbol->module ?: "kernel",
			       .function = symbol->name,
			       .brief = symbol->name,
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

/* Returns false if the file was written to meanwhile. */
static bool read_symbols(struct names *names, struct user_file *file, int fd,
			 uint32_t number)
{
	struct unwind_loader *unwind_loader = names->unwind_loader;
	int debug_fd = unwind_loader ?
			       unwind_loader_debug_file(unwind_loader, number) :
			       -1;
	struct stat before = {}, after = {};
	Elf *elf;

	fstat(fd, &before);
	elf = elffile_open(fd);
	file->path = path_of(&names->arena, fd);
	if (debug_fd >= 0)
		symtab_read_with(&names->arena, &file->symtab, elf, debug_fd);
	else
		symtab_read(&names->arena, &file->symtab, elf, file->path,
			    unwind_loader ? unwind_loader_mapper(unwind_loader,
								 number) :
					    0);
	elf_end(elf);
	fstat(fd, &after);
	return before.st_size == after.st_size &&
	       before.st_mtim.tv_sec == after.st_mtim.tv_sec &&
	       before.st_mtim.tv_nsec == after.st_mtim.tv_nsec;
}

static void read_vdso(struct names *names, struct user_file *file)
{
	Elf *elf = elffile_open_vdso(&names->arena);

	file->path = "vdso";
	symtab_read(&names->arena, &file->symtab, elf, NULL, 0);
	elf_end(elf);
}

static void read_file(struct names *names, struct user_file *file,
		      uint32_t number)
{
	int fd = names->open_file(names->context, number);
	bool changed = fd == -ESTALE;

	if (fd >= 0) {
		changed = !read_symbols(names, file, fd, number);
		close(fd);
	}
	if (changed) {
		*file = (struct user_file){ .path = "changed" };
		names->changed_files++;
	} else if (fd < 0) {
		file->path = "unknown";
		names->unreadable_files++;
	}
}

static const struct user_file *find_file(struct names *names, uint32_t number)
{
	void **slot =
		map_slot(&names->arena, &names->files, &number, sizeof(number));

	if (*slot)
		return *slot;
	*slot = arena_new(&names->arena, struct user_file);
	if (number == SONDE_FILE_VDSO)
		read_vdso(names, *slot);
	else
		read_file(names, *slot, number);
	return *slot;
}

/* Few of a file's symbols are ever shown, so only those are demangled. */
static void set_function(struct names *names, struct frame *frame,
			 const struct symtab_symbol *symbol)
{
	struct arena *arena = &names->arena;
	struct spelling *spelling;
	void **slot;

	if (!symbol)
		return;
	slot = map_slot(arena, &names->spellings, &symbol->name,
			sizeof(symbol->name));
	spelling = *slot;
	if (!spelling) {
		*slot = spelling = arena_new(arena, struct spelling);
		spelling->full = symtab_clean_name(
			arena, demangle(arena, symbol->name, true));
		spelling->brief = symtab_clean_name(
			arena, demangle(arena, symbol->name, false));
	}
	frame->function = spelling->full;
	frame->brief = spelling->brief;
	frame->offset = frame->address - symbol->address;
	frame->size = symbol->size;
}

struct frame names_user(struct names *names, uint64_t frame, bool returns)
{
	struct frame named = { .address = frame };
	const struct user_file *file;

	if (!SONDE_FRAME_HAS_FILE(frame))
		return named;
	file = find_file(names, SONDE_FRAME_FILE(frame));
	named.module = file->path;
	named.address =
		symtab_address(&file->symtab, SONDE_FRAME_OFFSET(frame));
	set_function(names, &named,
		     symtab_find(&file->symtab, named.address - returns));
	if (!named.function && file->symtab.start_count)
		named.offset =
			named.address -
			symtab_start(&file->symtab, named.address - returns);
	return named;
}

static struct frame name_bare(struct names *names, uint32_t pid,
			      uint64_t address, bool returns)
{
	struct user_process *process = find_process(names, pid);
	struct frame named = { .address = address };

	if (is_due(names, &process->checked))
		perfmap_update(&names->arena, &process->map);
	set_function(names, &named,
		     perfmap_find(&process->map, address - returns));
	if (named.function)
		named.module = process->map.path;
	return named;
}

/* No call led to a handler's return address, nor to the frame after that. */
static bool follows_call(struct names *names, const struct sonde_stack *stack,
			 unsigned int index)
{
	struct unwind_loader *unwind_loader = names->unwind_loader;

	if (!index || !unwind_loader)
		return index;
	return !unwind_loader_is_signal_return(unwind_loader,
					       stack->frames[index]) &&
	       !unwind_loader_is_signal_return(unwind_loader,
					       stack->frames[index - 1]);
}

struct frame names_frame(struct names *names, const struct sonde_stack *stack,
			 unsigned int index)
{
	uint64_t frame = stack->frames[index];
	bool returns;

	if (!(stack->flags & SONDE_STACK_USER))
		return names_kernel(names, frame, index > 0);
	returns = follows_call(names, stack, index);
	if (!SONDE_FRAME_HAS_FILE(frame) && stack->pid)
		return name_bare(names, stack->pid, frame, returns);
	return names_user(names, frame, returns);
}

bool names_is_guessed(struct names *names, const struct sonde_stack *stack,
		      unsigned int index)
{
	uint64_t callee;

	if (!(stack->flags & SONDE_STACK_USER) || !index ||
	    index >= stack->depth)
		return false;
	callee = stack->frames[index - 1];
	if (!SONDE_FRAME_HAS_FILE(callee))
		return true;
	return names->unwind_loader &&
	       unwind_loader_lacks_cfi(names->unwind_loader,
				       callee - follows_call(names, stack,
							     index - 1));
}

void names_free(struct names *names)
{
	vec_for_each(kallsyms, &names->rereads)
		kallsyms_free(*kallsyms);
	if (names->held)
		perfmap_release(names->held);
	arena_free(&names->arena);
	*names = (struct names){};
}
