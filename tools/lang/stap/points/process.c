// SPDX-License-Identifier: GPL-2.0
/* process.*: functions, PLT stubs and marks, and a process's begin and end. */
#include <inttypes.h>

#include "lang/stap/points/grammar.h"
#include "object/binary.h"
#include "object/elf/symtab.h"
#include "object/elf/usdt.h"

/* [ thread . ] begin | end. False if the point is none of those. */
static bool parse_lifetime(struct point_parser *p)
{
	p->query.kind = POINT_PROCESS_BEGIN;
	if (point_accept(p, "begin", POINT_PLAIN))
		return true;
	p->query.threads = point_accept(p, "thread", POINT_PLAIN);
	if (p->query.threads)
		return point_accept(p, "begin", POINT_PLAIN);
	p->query.kind = POINT_PROCESS_END;
	return point_accept(p, "end", POINT_PLAIN);
}

/*
 * [ library("GLOB") . ] code
 * code: function("GLOB") suffix | plt[("GLOB")] suffix |
 *	 [ provider("GLOB") . ] mark("GLOB")
 */
static int parse_code(struct point_parser *p)
{
	const struct point_part *part;

	part = point_accept(p, "library", POINT_STRING);
	p->origins[FIELD_LIBRARY] = part;
	p->query.library = part ? part->string : NULL;

	p->query.kind = POINT_USER_FUNCTION;
	part = point_accept(p, "function", POINT_STRING);
	if (!part) {
		p->query.kind = POINT_PLT;
		part = point_accept(p, "plt", POINT_STRING) ?:
			       point_accept(p, "plt", POINT_PLAIN);
	}
	if (part)
		return point_function_suffix(p, part);

	p->query.kind = POINT_MARK;
	part = point_accept(p, "provider", POINT_STRING);
	p->query.group = part ? part->string : NULL;
	part = point_accept(p, "mark", POINT_STRING);
	if (!part)
		return point_unexpected(p);
	p->origins[FIELD_NAME] = part;
	p->query.name = part->string;
	return 0;
}

static int add_hint(struct point_parser *p)
{
	switch (p->error->reason) {
	case REASON_NO_PROGRAM:
		return point_hint(
			p->error,
			"write process(\"PATH\") or process(PID), or give -c or -x");
	case REASON_IN_LIBRARY:
		return point_hint(
			p->error,
			"it is in a library: write .library(\"*\").function(\"%s\")",
			p->query.name);
	case REASON_NO_MARKS:
		return point_hint(
			p->error,
			"it has none; .library(\"*\").mark(\"*\") looks in its libraries");
	case REASON_NO_MATCH:
		return point_hint(
			p->error,
			"'sonde list' with .provider(\"*\").mark(\"*\") shows them all");
	default:
		return -1;
	}
}

static const char *name_of(struct point_parser *p, const struct site *site)
{
	const struct point_query *q = &p->query;
	struct arena *arena = p->arena;
	const char *name;

	if (q->has_pid)
		name = arena_printf(arena, "process(%" PRId64 ")", q->pid);
	else
		name = arena_printf(arena, "process(\"%s\")",
				    symtab_clean_name(arena,
						      site->executable->path));
	if (q->library)
		name = arena_printf(arena, "%s.library(\"%s\")", name,
				    symtab_clean_name(arena, site->module));
	if (q->group)
		name = arena_printf(arena, "%s.provider(\"%s\")", name,
				    site->mark->provider);
	if (site->mark)
		return arena_printf(arena, "%s.mark(\"%s\")", name,
				    site->mark->name);
	if (site->signature)
		return arena_printf(arena, "%s.%s(\"%s\")%s", name,
				    site->stub ? "plt" : "function",
				    site->signature, point_return_text(p));
	return arena_printf(arena, "%s%s.%s", name, q->threads ? ".thread" : "",
			    q->kind == POINT_PROCESS_END ? "end" : "begin");
}

/* process | process("PATH") | process(PID), then a lifetime or code */
int point_process(struct point_parser *p, const struct point_part *process)
{
	p->origins[FIELD_OWNER] = process;
	p->query.has_pid = process->argument == POINT_NUMBER;
	p->query.pid = process->number;
	if (process->argument == POINT_STRING)
		p->query.program = process->string;
	if (!parse_lifetime(p) &&
	    (p->query.threads ? point_unexpected(p) : parse_code(p)))
		return -1;
	if (point_finish(p))
		return add_hint(p);
	vec_for_each(site, &p->list)
		if (site->binary)
			site->name = name_of(p, site);
	return 0;
}
