// SPDX-License-Identifier: GPL-2.0
/* Finds USDT marks, the static probes of <sys/sdt.h>. */
#include <string.h>

#include "compiler/probes/find/process.h"
#include "object/demangle.h"
#include "object/elf/usdt.h"

/* A script may write '-' where the mark's name has "__". */
static bool names_mark(struct arena *arena, const char *pattern,
		       const char *name)
{
	return point_matches(pattern, name) ||
	       point_matches(pattern, usdt_dashed(arena, name));
}

static int add_mark(struct process_scope *scope,
		    const struct process_file *file,
		    const struct usdt_mark *mark, bool wild)
{
	uint64_t offset = binary_offset(file->binary, mark->address, PF_X);
	uint64_t semaphore = binary_offset(file->binary, mark->semaphore, PF_W);
	struct arena *arena = scope->search->arena;
	const struct binary_symbol *function;
	const char *hazard;
	struct site *site;

	/* The linker leaves the notes of the code that it has discarded. */
	if (!offset || !arch_is_usdt_nop(binary_insn(file->binary, offset)))
		return 0;
	if (mark->semaphore && (!semaphore || semaphore % 2))
		return process_reject(
			scope, wild, mark->name,
			"its semaphore is not in the file's data",
			"define the semaphore in the section \".probes\"");
	hazard = user_copy_hazard(scope, file->binary, mark->address);
	if (hazard)
		return process_reject(scope, wild, mark->name, hazard,
				      USER_COPY_HINT);
	site = process_add(scope, file, SONDE_PROBE_USER);
	if (!site)
		return -1;
	function = binary_function_at(file->binary, mark->address);
	site->desc.value = offset;
	site->desc.extra = mark->semaphore ? semaphore : 0;
	if (function)
		site->function = demangle(arena, function->name, false);
	site->address = mark->address;
	site->mark = mark;
	return 0;
}

int find_marks(struct process_scope *scope)
{
	const char *provider = scope->search->query->group;
	const char *pattern = scope->search->query->name;
	struct suggestion near = { .wanted = pattern };
	struct site_search *search = scope->search;
	size_t known = 0;

	vec_for_each(file, &scope->files) {
		struct usdt_marks list = {};

		usdt_read(file->binary, &list);
		known += list.marks.count;
		vec_for_each(mark, &list.marks) {
			if (!point_matches(provider ?: "*", mark->provider))
				continue;
			suggest(&near, mark->name);
			if (names_mark(search->arena, pattern, mark->name) &&
			    add_mark(scope, file, mark, point_is_glob(pattern)))
				return -1;
		}
	}
	if (search->sites.count || scope->left_out_count)
		return 0;
	point_absent(search->error, FIELD_NAME,
		     known ? REASON_NO_MATCH : REASON_NO_MARKS,
		     "no mark in %s matches '%s%s%s'",
		     process_files_text(scope), provider ?: "",
		     provider ? ":" : "", pattern);
	return point_suggest(search->error, near.best);
}
