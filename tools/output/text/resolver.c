// SPDX-License-Identifier: GPL-2.0
/* Resolves addresses to function names, and caches what it has read. */
#include "output/text/resolver.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "host/process/debugfile.h"
#include "host/process/perfmap.h"
#include "object/demangle.h"
#include "object/elf/elffile.h"
#include "object/elf/symtab.h"
#include "uapi/record.h"

struct user_file {
	const char *path;
	struct symtab symtab;
};

struct user_process {
	struct perfmap map;
	unsigned int checked; /* see needs_check() */
};

struct demangled_name {
	const char *full, *brief;
};

static struct user_process *find_process(struct resolver *resolver,
					 uint32_t pid)
{
	struct arena *arena = &resolver->arena;
	void **slot = map_slot(arena, &resolver->processes, &pid, sizeof(pid));

	if (!*slot)
		*slot = arena_dup(arena,
				  &(struct user_process){ .map.pid = pid });
	return *slot;
}

void resolver_prepare(struct resolver *resolver)
{
	const struct unwind_loader *loader = resolver->unwind_loader;

	if (loader && loader->pool && loader->target) {
		resolver->target_map =
			&find_process(resolver, loader->target)->map;
		perfmap_hold(&resolver->arena, resolver->target_map);
	}
	kmodules_update(&resolver->arena, &resolver->modules, KMODULES_PATH);
}

void resolver_expire(struct resolver *resolver)
{
	resolver->generation++;
}

/* True once in each generation. @checked is that of the last check, plus one. */
static bool needs_check(const struct resolver *resolver, unsigned int *checked)
{
	bool due = *checked != resolver->generation + 1;

	*checked = resolver->generation + 1;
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

/* A frame has no time, so an address that two modules have used gets no name. */
static const struct ksym *find_in_module(struct resolver *resolver,
					 uint64_t address)
{
	struct kallsyms *kallsyms = resolver->kallsyms;
	const struct ksym *symbol;

	if (needs_check(resolver, &resolver->modules_checked) &&
	    kmodules_update(&resolver->arena, &resolver->modules,
			    KMODULES_PATH))
		vec_push(&resolver->arena, &resolver->reloads,
			 kallsyms_reopen(kallsyms));
	if (resolver->reloads.count)
		kallsyms = resolver->reloads.items[resolver->reloads.count - 1];
	symbol = kallsyms_find(kallsyms, address);
	if (symbol && symbol->module &&
	    kmodules_address_reused(&resolver->modules, address,
				    symbol->module))
		return NULL;
	return symbol;
}

struct frame resolve_kernel_address(struct resolver *resolver, uint64_t address,
				    bool is_return_address)
{
	uint64_t within = address - is_return_address;
	const struct ksym *symbol =
		is_in_core(resolver->kallsyms, within) ?
			kallsyms_find(resolver->kallsyms, within) :
			find_in_module(resolver, within);

	if (!symbol) {
		resolver->kernel_hidden = kallsyms_error(resolver->kallsyms);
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
	const char *link = arena_printf(arena, "/proc/self/fd/%d", fd);

	return symtab_clean_name(arena,
				 file_read_link(arena, link) ?: "unknown");
}

/* Returns false if the file was written to meanwhile. */
static bool read_symbols(struct resolver *resolver, struct user_file *file,
			 int fd, uint32_t number)
{
	struct unwind_loader *loader = resolver->unwind_loader;
	int debug_fd = loader ? unwind_loader_debug_file(loader, number) : -1;
	struct stat before = {}, after = {};
	Elf *elf;

	fstat(fd, &before);
	elf = elffile_open(fd);
	file->path = path_of(&resolver->arena, fd);
	if (debug_fd < 0)
		debug_fd = debugfile_open(
			elf, ".symtab", file->path,
			loader ? unwind_loader_mapper(loader, number) : 0);
	symtab_read(&resolver->arena, &file->symtab, elf, debug_fd);
	elf_end(elf);
	fstat(fd, &after);
	return before.st_size == after.st_size &&
	       before.st_mtim.tv_sec == after.st_mtim.tv_sec &&
	       before.st_mtim.tv_nsec == after.st_mtim.tv_nsec;
}

static void read_vdso(struct resolver *resolver, struct user_file *file)
{
	Elf *elf = elffile_open_vdso(&resolver->arena);

	file->path = "vdso";
	symtab_read(&resolver->arena, &file->symtab, elf,
		    debugfile_open(elf, ".symtab", NULL, 0));
	elf_end(elf);
}

static void read_file(struct resolver *resolver, struct user_file *file,
		      uint32_t number)
{
	int fd = resolver->open_file(resolver->context, number);
	bool changed = fd == -ESTALE;

	if (fd >= 0) {
		changed = !read_symbols(resolver, file, fd, number);
		close(fd);
	}
	if (changed) {
		*file = (struct user_file){ .path = "changed" };
		resolver->changed_files++;
	} else if (fd < 0) {
		file->path = "unknown";
		resolver->unreadable_files++;
	}
}

static const struct user_file *find_file(struct resolver *resolver,
					 uint32_t number)
{
	void **slot = map_slot(&resolver->arena, &resolver->files, &number,
			       sizeof(number));

	if (*slot)
		return *slot;
	*slot = arena_new(&resolver->arena, struct user_file);
	if (number == SONDE_FILE_VDSO)
		read_vdso(resolver, *slot);
	else
		read_file(resolver, *slot, number);
	return *slot;
}

/* Few of a file's symbols are ever shown, so only those are demangled. */
static void set_function(struct resolver *resolver, struct frame *frame,
			 const struct symtab_symbol *symbol)
{
	struct arena *arena = &resolver->arena;
	struct demangled_name *name;
	void **slot;

	if (!symbol)
		return;
	slot = map_slot(arena, &resolver->demangled_names, &symbol->name,
			sizeof(symbol->name));
	name = *slot;
	if (!name) {
		*slot = name = arena_new(arena, struct demangled_name);
		name->full = symtab_clean_name(
			arena, demangle(arena, symbol->name, true));
		name->brief = symtab_clean_name(
			arena, demangle(arena, symbol->name, false));
	}
	frame->function = name->full;
	frame->brief = name->brief;
	frame->offset = frame->address - symbol->address;
	frame->size = symbol->size;
}

struct frame resolve_user_frame(struct resolver *resolver, uint64_t frame,
				bool is_return_address)
{
	struct frame resolved = { .address = frame };
	const struct user_file *file;
	uint64_t within;

	if (!SONDE_FRAME_HAS_FILE(frame))
		return resolved;
	file = find_file(resolver, SONDE_FRAME_FILE(frame));
	resolved.module = file->path;
	resolved.address =
		symtab_address(&file->symtab, SONDE_FRAME_OFFSET(frame));
	within = resolved.address - is_return_address;
	set_function(resolver, &resolved, symtab_find(&file->symtab, within));
	if (!resolved.function && file->symtab.start_count)
		resolved.offset =
			resolved.address - symtab_start(&file->symtab, within);
	return resolved;
}

static struct frame resolve_jit_frame(struct resolver *resolver, uint32_t pid,
				      uint64_t address, bool is_return_address)
{
	struct user_process *process = find_process(resolver, pid);
	struct frame resolved = { .address = address };

	if (needs_check(resolver, &process->checked))
		perfmap_update(&resolver->arena, &process->map);
	set_function(resolver, &resolved,
		     perfmap_find(&process->map, address - is_return_address));
	if (resolved.function)
		resolved.module = process->map.path;
	return resolved;
}

/*
 * Whether the frame is a return address. A signal handler's return address, and
 * the frame after it, were not pushed by a call.
 */
static bool follows_call(struct resolver *resolver,
			 const struct sonde_stack *stack, unsigned int index)
{
	struct unwind_loader *loader = resolver->unwind_loader;

	if (!index || !loader)
		return index;
	return !unwind_loader_is_signal_return(loader, stack->frames[index]) &&
	       !unwind_loader_is_signal_return(loader,
					       stack->frames[index - 1]);
}

struct frame resolve_frame(struct resolver *resolver,
			   const struct sonde_stack *stack, unsigned int index)
{
	uint64_t frame = stack->frames[index];
	bool is_return_address;

	if (!(stack->flags & SONDE_STACK_USER))
		return resolve_kernel_address(resolver, frame, index > 0);
	is_return_address = follows_call(resolver, stack, index);
	if (!SONDE_FRAME_HAS_FILE(frame) && stack->pid)
		return resolve_jit_frame(resolver, stack->pid, frame,
					 is_return_address);
	return resolve_user_frame(resolver, frame, is_return_address);
}

bool frame_is_inexact(struct resolver *resolver,
		      const struct sonde_stack *stack, unsigned int index)
{
	uint64_t callee;

	if (!(stack->flags & SONDE_STACK_USER) || !index ||
	    index >= stack->depth)
		return false;
	callee = stack->frames[index - 1];
	if (!SONDE_FRAME_HAS_FILE(callee))
		return true;
	return resolver->unwind_loader &&
	       unwind_loader_lacks_cfi(resolver->unwind_loader,
				       callee - follows_call(resolver, stack,
							     index - 1));
}

void resolver_free(struct resolver *resolver)
{
	vec_for_each(kallsyms, &resolver->reloads)
		kallsyms_free(*kallsyms);
	if (resolver->target_map)
		perfmap_release(resolver->target_map);
	arena_free(&resolver->arena);
	*resolver = (struct resolver){};
}
