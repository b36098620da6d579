// SPDX-License-Identifier: GPL-2.0
/* Finds USDT marks, the static probes of <sys/sdt.h>. */
#include "compiler/probes/find/search.h"
#include "object/demangle.h"
#include "object/elf/usdt.h"

static int add_mark(struct site_search *s, const struct process_file *file,
		    const struct usdt_mark *mark)
{
	bool wild = point_is_glob(s->query->name);
	uint64_t offset = binary_offset(file->binary, mark->address, PF_X);
	uint64_t semaphore = binary_offset(file->binary, mark->semaphore, PF_W);
	const struct binary_symbol *function;
	const char *hazard;
	struct site *site;

	/* The linker leaves the notes of the code that it has discarded. */
	if (!offset || !arch_is_usdt_nop(binary_insn(file->binary, offset)))
		return 0;
	if (mark->semaphore && (!semaphore || semaphore % 2))
		return process_reject(
			s, wild, mark->name,
			"its semaphore is not in the file's data",
			"define the semaphore in the section \".probes\"");
	hazard = user_copy_hazard(s, file->binary, mark->address);
	if (hazard)
		return process_reject(s, wild, mark->name, hazard,
				      USER_COPY_HINT);
	site = process_add(s, file, SONDE_PROBE_USER);
	if (!site)
		return -1;
	function = binary_function_at(file->binary, mark->address);
	site->desc.value = offset;
	site->desc.extra = mark->semaphore ? semaphore : 0;
	if (function)
		site->function = demangle(s->arena, function->name, false);
	site->address = mark->address;
	site->mark = mark;
	return 0;
}

int find_marks(struct site_search *s)
{
	const char *provider = s->query->group, *pattern = s->query->name;
	struct suggestion near = { .wanted = pattern };
	size_t known = 0;

	vec_for_each(file, &s->files) {
		struct usdt_marks list = {};

		usdt_read(file->binary, &list);
		known += list.marks.count;
		vec_for_each(mark, &list.marks) {
			if (!point_matches(provider ?: "*", mark->provider))
				continue;
			suggest(&near, mark->name);
			/* A script may write '-' where the name has "__". */
			if ((point_matches(pattern, mark->name) ||
			     point_matches(pattern, usdt_dashed(s->arena,
								mark->name))) &&
			    add_mark(s, file, mark))
				return -1;
		}
	}
	if (s->sites.count || s->left_out_count)
		return 0;
	point_fail_for(s->error, FIELD_NAME,
		       known ? REASON_NO_MATCH : REASON_NO_MARKS,
		       "no mark in %s matches '%s%s%s'", process_files_text(s),
		       provider ?: "", provider ? ":" : "", pattern);
	return point_suggest(s->error, near.best);
}
