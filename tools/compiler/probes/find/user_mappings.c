// SPDX-License-Identifier: GPL-2.0
/*
 * Whether a probe in a file can fire in the processes that it is meant for. A
 * breakpoint is only put where a process has that very file mapped.
 */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "compiler/probes/find/process.h"
#include "object/elf/symtab.h"

/* Of those that run a program, when no target says which are meant. */
#define MOST_USERS 64

/* Anonymous code in a process, by the addresses of the file that lies around it. */
struct text_copy {
	pid_t pid;
	uint64_t start, end;
};

/* How the processes that matter have a file now. */
struct file_use {
	size_t users;
	VEC(struct text_copy) copies;
	const char *namesake; /* another file that one of them maps */
};

/* What is added to the file's addresses, by its lowest mapping. */
static uint64_t load_bias(const struct binary *binary,
			  const struct procfs_mapping *first)
{
	uint64_t page = getpagesize(), address = 0;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD ||
		    segment.p_offset / page > first->offset / page)
			continue;
		address = segment.p_vaddr - segment.p_offset + first->offset;
		if (!first->offset)
			break;
	}
	return first->start - address;
}

static void add_user(struct points *points, struct file_use *use,
		     const struct binary *binary, pid_t pid)
{
	struct arena arena = {};
	struct procfs_mappings mappings = procfs_all_mappings(&arena, pid);
	const struct procfs_mapping *first = NULL;
	uint64_t bias;

	vec_for_each(mapping, &mappings.all) {
		if (binaries_is_mapping(&points->binaries, binary, pid,
					mapping)) {
			first = mapping;
			break;
		}
		if (mapping->executable && !use->namesake &&
		    !strcmp(basename(mapping->path), basename(binary->path)))
			use->namesake = arena_printf(
				&points->arena, "/proc/%d/root%s", pid,
				procfs_inner_path(pid, mapping->path));
	}
	use->users += !!first;
	bias = first ? load_bias(binary, first) : 0;
	vec_for_each(mapping, &mappings.all)
		if (first && mapping->anonymous && mapping->executable &&
		    mapping->end > bias)
			vec_push(&points->arena, &use->copies,
				 (struct text_copy){
					 pid, MAX(mapping->start, bias) - bias,
					 mapping->end - bias });
	arena_free(&arena);
}

static void add_users_on_host(struct points *points, struct file_use *use,
			      const struct binary *binary)
{
	struct thread_list all = {};
	struct arena arena = {};

	processes_of_host(&arena, &all);
	vec_for_each(pid, &all.tids)
		if (use->users < MOST_USERS &&
		    binaries_is_program(&points->binaries, binary, *pid))
			add_user(points, use, binary, *pid);
	arena_free(&arena);
}

/* The process that the point itself names, or 0. */
static pid_t named_process(const struct process_scope *scope)
{
	return scope->descendants ? 0 : (pid_t)scope->pid;
}

static const struct file_use *use_of(struct process_scope *scope,
				     const struct binary *binary)
{
	struct points *points = scope->q->points;
	int key[] = { binary->fd, named_process(scope) };
	void **slot =
		map_slot(&points->arena, &points->file_uses, key, sizeof(key));
	struct file_use *use = *slot;

	if (use)
		return use;
	*slot = use = arena_new(&points->arena, struct file_use);
	if (named_process(scope)) {
		add_user(points, use, binary, named_process(scope));
	} else if (points->binaries.targets.tids.count) {
		vec_for_each(pid, &points->binaries.targets.tids)
			add_user(points, use, binary, *pid);
	} else if (!points->command && !points->cgroup) {
		add_users_on_host(points, use, binary);
	}
	return use;
}

/* Entry and return, or a listing and then the script, would each say the same. */
static void warn_once(struct query *q, const char *text)
{
	if (map_get(&q->points->warned, text))
		return;
	map_put(q->arena, &q->points->warned, text, q);
	vec_push(q->arena, &q->warnings, text);
}

const char *user_copy_hazard(struct process_scope *scope,
			     const struct binary *binary, uint64_t address)
{
	const struct file_use *use = use_of(scope, binary);
	struct query *q = scope->q;
	size_t count = 0;
	pid_t pid = 0;

	vec_for_each(copy, &use->copies) {
		if (address < copy->start || address >= copy->end)
			continue;
		pid = pid ?: copy->pid;
		count++;
	}
	if (count && count == use->users)
		return arena_printf(
			q->arena,
			"process %d runs a copy of that code in anonymous memory, where the kernel puts no probe",
			pid);
	if (count)
		warn_once(
			q,
			arena_printf(
				q->arena,
				"process %d runs a copy of the code of %s in anonymous memory, where no probe fires",
				pid,
				symtab_clean_name(q->arena, binary->path)));
	return NULL;
}

/* A member's tool cannot see into another's process, and is refused later. */
static bool can_see(struct arena *arena, pid_t pid)
{
	return procfs_mappings(arena, pid).all.count;
}

void user_warn_if_unmapped(struct process_scope *scope)
{
	struct query *q = scope->q;
	const struct thread_list *targets = &q->points->binaries.targets;
	pid_t pid = named_process(scope);
	const struct binary *missing = NULL;
	const char *who, *namesake;

	if (!pid && targets->tids.count)
		pid = *targets->tids.items;
	if (!pid || !q->sites.count)
		return;
	vec_for_each(file, &scope->files) {
		missing = use_of(scope, file->user)->users ? file->binary :
							     file->user;
		if (use_of(scope, missing)->users)
			return;
	}
	if (!missing || !can_see(q->arena, pid))
		return;
	who = scope->pid ?
		      arena_printf(q->arena, "process %d does not map", pid) :
		      "no process of the cgroup maps";
	namesake = use_of(scope, missing)->namesake;
	warn_once(
		q,
		symtab_clean_name(
			q->arena,
			arena_printf(
				q->arena,
				"%s %s, so there are no hits from it until that is loaded%s%s",
				who,
				scope->files.count == 1 ?
					missing->path :
					process_files_text(scope),
				namesake ? "; its own is " : "",
				namesake ?: "")));
}
