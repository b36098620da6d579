// SPDX-License-Identifier: GPL-2.0
/*
 * Checks that a probe in a file can fire in the processes that it is meant for.
 * The kernel puts a breakpoint only where a process maps that very file.
 */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "compiler/probes/find/search.h"
#include "object/elf/symtab.h"

/* With no target, at most this many of a program's processes are checked. */
#define MOST_USERS 64

/* Anonymous executable memory in a process, in the file's own addresses. */
struct text_copy {
	pid_t pid;
	uint64_t start, end;
};

/* How the processes of interest map a file at present. */
struct file_use {
	size_t users;
	VEC(struct text_copy) copies;
	const char *namesake; /* a different file of that name that one maps */
};

/* Run-time addresses less the file's own, going by its lowest mapping. */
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
		if (binaries_is_mapping(points->binaries, binary, pid,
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
		    binaries_is_program(points->binaries, binary, *pid))
			add_user(points, use, binary, *pid);
	arena_free(&arena);
}

/* The process that the query itself names, or 0. */
static pid_t named_process(const struct site_search *s)
{
	return s->is_target ? 0 : (pid_t)s->pid;
}

static const struct file_use *use_of(struct site_search *s,
				     const struct binary *binary)
{
	struct points *points = s->points;
	int key[] = { binary->fd, named_process(s) };
	void **slot =
		map_slot(&points->arena, &points->file_uses, key, sizeof(key));
	struct file_use *use = *slot;

	if (use)
		return use;
	*slot = use = arena_new(&points->arena, struct file_use);
	if (named_process(s)) {
		add_user(points, use, binary, named_process(s));
	} else if (points->binaries->targets.tids.count) {
		vec_for_each(pid, &points->binaries->targets.tids)
			add_user(points, use, binary, *pid);
	} else if (!points->command && !points->cgroup) {
		add_users_on_host(points, use, binary);
	}
	return use;
}

/* The entry and the return, or a listing and the script, would repeat it. */
static void warn_once(struct site_search *s, const char *text)
{
	if (map_add(s->arena, &s->points->warned, text, strlen(text)))
		search_warn(s, "%s", text);
}

const char *user_copy_hazard(struct site_search *s, const struct binary *binary,
			     uint64_t address)
{
	const struct file_use *use = use_of(s, binary);
	const char *text;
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
			s->arena,
			"process %d runs a copy of that code in anonymous memory, where the kernel puts no probe",
			pid);
	if (!count)
		return NULL;
	text = arena_printf(
		s->arena,
		"process %d runs a copy of the code of %s in anonymous memory, where no probe fires",
		pid, symtab_clean_name(s->arena, binary->path));
	warn_once(s, text);
	return NULL;
}

void user_warn_if_unmapped(struct site_search *s)
{
	const struct thread_list *targets = &s->points->binaries->targets;
	pid_t pid = named_process(s);
	const struct binary *missing = NULL;
	const char *who, *namesake, *text;

	if (!pid && targets->tids.count)
		pid = *targets->tids.items;
	if (!pid || !s->sites.count)
		return;
	vec_for_each(file, &s->files) {
		missing = use_of(s, file->executable)->users ? file->binary :
							       file->executable;
		if (use_of(s, missing)->users)
			return;
	}
	/* An unprivileged user cannot see others' mappings; the module rejects those. */
	if (!missing || !procfs_mappings(s->arena, pid).all.count)
		return;
	who = s->pid ? arena_printf(s->arena, "process %d does not map", pid) :
		       "no process of the cgroup maps";
	namesake = use_of(s, missing)->namesake;
	text = arena_printf(
		s->arena,
		"%s %s, so there are no hits from it until that is loaded%s%s",
		who,
		s->files.count == 1 ? missing->path : process_files_text(s),
		namesake ? "; its own is " : "", namesake ?: "");
	warn_once(s, symtab_clean_name(s->arena, text));
}
