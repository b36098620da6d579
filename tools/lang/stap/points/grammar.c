// SPDX-License-Identifier: GPL-2.0
/* The top of the grammar of probe points, and what its families share. */
#include <inttypes.h>
#include <string.h>

#include "lang/stap/points/grammar.h"

const struct point_part *point_accept(struct point_parser *p, const char *name,
				      enum point_argument argument)
{
	const struct point_part *part = p->parts + p->next;

	if (p->next == p->count || part->argument != argument ||
	    strcmp(part->name, name) != 0) {
		vec_push(p->arena, &p->expected,
			 (struct point_part){ .name = name,
					      .argument = argument });
		return NULL;
	}
	p->next++;
	p->expected.count = 0;
	return part;
}

/* Lists the expected components that are called @name, or with NULL all. */
static const char *list_expected(struct point_parser *p, const char *name)
{
	static const char *const arguments[] = {
		[POINT_PLAIN] = "",
		[POINT_STRING] = "(\"NAME\")",
		[POINT_NUMBER] = "(N)",
	};
	struct buffer list = {};

	vec_for_each(part, &p->expected)
		if (!name || !strcmp(part->name, name))
			buffer_printf(p->arena, &list, "%s%s%s",
				      list.length ? ", " : "", part->name,
				      arguments[part->argument]);
	return list.data;
}

static const char *unsupported_hint(const char *name)
{
	static const char *const hints[][2] = {
		{ "counter", "count the event's hits in a probe of its own" },
		{ "thread",
		  "write process.thread.begin or process.thread.end, and test pid() or execname()" },
		{ "insn", "sample the program with timer.profile" },
		{ "procfs",
		  "print from a timer probe, and set globals with -G" },
		{ "netfilter",
		  "probe the kernel's functions or net tracepoints" },
		{ "statement",
		  "kernel.function(\"NAME+OFFSET\") probes one instruction" },
		{ "data", "probe the functions that write to it" },
		{ "inline", "inlined code has no symbol; probe its caller" },
		{ "label",
		  "kernel.function(\"NAME+OFFSET\") probes one instruction" },
		{ "callee", "name the called function itself" },
		{ "callees", "name the called functions themselves" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
		if (!strcmp(hints[i][0], name))
			return hints[i][1];
	return NULL;
}

int point_unexpected(struct point_parser *p)
{
	struct suggestion near = {};
	const char *name, *hint;
	int index = (int)p->next;

	if (p->next == p->count) {
		point_fail(p->error, -1, NULL,
			   "this probe point is incomplete");
		return point_hint(p->error, "it goes on with one of: %s",
				  list_expected(p, NULL));
	}
	name = p->parts[index].name;
	hint = unsupported_hint(name);
	if (index && (!strcmp(name, "process") || !strcmp(name, "syscall")))
		hint = "use the point for all processes, and test pid() or in_family(target())";
	if (hint)
		return point_fail(p->error, index, hint,
				  "'%s%s' probes are not supported",
				  index ? "." : "", name);
	hint = list_expected(p, name);
	if (hint) {
		point_fail(p->error, index, NULL, "wrong argument for '%s'",
			   name);
		return point_hint(p->error, "write it as %s", hint);
	}
	if (index)
		point_absent(p->error, index, NULL,
			     "no probe point has '%s' after '%s'", name,
			     p->parts[index - 1].name);
	else
		point_absent(p->error, index, NULL, "unknown probe point '%s'",
			     name);
	near.wanted = name;
	vec_for_each(part, &p->expected)
		suggest(&near, part->name);
	if (near.best)
		return point_hint(p->error, "did you mean '%s'?", near.best);
	if (p->expected.count)
		point_hint(p->error, "expected one of: %s",
			   list_expected(p, NULL));
	return -1;
}

void point_spell_part(struct arena *arena, struct buffer *text,
		      const struct point_part *part)
{
	if (text->length)
		buffer_putc(arena, text, '.');
	buffer_puts(arena, text, part->name);
	if (part->argument == POINT_STRING)
		buffer_printf(arena, text, "(\"%s\")", part->string);
	if (part->argument == POINT_NUMBER)
		buffer_printf(arena, text, "(%" PRId64 ")", part->number);
}

int point_finish(struct point_parser *p)
{
	struct point_error *error = p->error;
	struct buffer text = {};

	if (p->next < p->count)
		return point_unexpected(p);
	if (points_find(p->points, &p->query, &p->list, error)) {
		if (error->index != FIELD_NONE)
			error->index = point_index(p, p->origins[error->index]);
		return -1;
	}
	for (size_t i = 0; i < p->count; i++)
		point_spell_part(p->arena, &text, &p->parts[i]);
	vec_for_each(site, &p->list)
		site->name = text.data;
	return 0;
}

/* suffix: [ .exported ] [ .call | .return [ .maxactive(N) ] ] */
int point_function_suffix(struct point_parser *p,
			  const struct point_part *function)
{
	const char *name = function->string ?: "*", *at = strchrnul(name, '@');
	struct point_query *q = &p->query;
	const struct point_part *most;

	q->exported = point_accept(p, "exported", POINT_PLAIN);
	q->returns = !point_accept(p, "call", POINT_PLAIN) &&
		     point_accept(p, "return", POINT_PLAIN);
	most = q->returns ? point_accept(p, "maxactive", POINT_NUMBER) : NULL;
	if (most && (most->number < 1 || most->number > SONDE_MAX_ACTIVE))
		return point_fail(p->error, point_index(p, most), NULL,
				  "maxactive is from 1 to %d",
				  SONDE_MAX_ACTIVE);
	q->maxactive = most ? most->number : 0;
	if (p->next < p->count)
		return point_unexpected(p);

	p->origins[FIELD_NAME] = function;
	q->name = arena_strndup(p->arena, name, at - name);
	/* Every function is from some file, so "@*" needs no debuginfo. */
	if (*at && strcmp(at, "@*") != 0)
		q->source = at + 1;
	if (!strchr(at, ':'))
		return 0;
	return point_fail(
		p->error, point_index(p, function),
		"name the function, and leave out the part from ':' on",
		"choosing functions by line is not supported");
}

/* NAME | NAME(N) */
static bool accept_control(struct point_parser *p, const char *name,
			   enum point_kind kind)
{
	const struct point_part *part =
		point_accept(p, name, POINT_PLAIN) ?:
			point_accept(p, name, POINT_NUMBER);

	if (!part)
		return false;
	p->query.kind = kind;
	if (part->argument == POINT_NUMBER)
		p->timing.sequence = part->number;
	return true;
}

static int point_family(struct point_parser *p)
{
	const struct point_part *module, *process;

	if (accept_control(p, "begin", POINT_BEGIN) ||
	    accept_control(p, "end", POINT_END) ||
	    accept_control(p, "error", POINT_ERROR))
		return point_finish(p);
	p->timing.oneshot = point_accept(p, "oneshot", POINT_PLAIN);
	p->timing.never = !p->timing.oneshot &&
			  point_accept(p, "never", POINT_PLAIN);
	if (p->timing.oneshot || p->timing.never) {
		p->query.kind = POINT_BEGIN;
		return point_finish(p);
	}
	if (point_accept(p, "timer", POINT_PLAIN))
		return point_timer(p);
	if (point_accept(p, "kernel", POINT_PLAIN))
		return point_kernel(p, NULL, false);
	module = point_accept(p, "module", POINT_STRING);
	if (module)
		return point_kernel(p, module, false);
	if (point_accept(p, "kprobe", POINT_PLAIN))
		return point_kernel(p, point_accept(p, "module", POINT_STRING),
				    true);
	if (point_accept(p, "syscall", POINT_PLAIN) ||
	    point_accept(p, "nd_syscall", POINT_PLAIN) ||
	    point_accept(p, "tp_syscall", POINT_PLAIN))
		return point_syscall(p);
	if (point_accept(p, "syscall_any", POINT_PLAIN))
		return point_syscall_any(p);
	if (point_accept(p, "perf", POINT_PLAIN))
		return point_perf(p);
	process = point_accept(p, "process", POINT_PLAIN)	   ?:
			  point_accept(p, "process", POINT_STRING) ?:
			  point_accept(p, "process", POINT_NUMBER);
	if (process)
		return point_process(p, process);
	return point_unexpected(p);
}

int point_resolve(struct points *points, const struct point_part *parts,
		  size_t count, struct resolved_point *resolved,
		  struct point_error *error)
{
	struct point_parser p = { .points = points,
				  .arena = &points->arena,
				  .parts = parts,
				  .count = count,
				  .error = error };

	*resolved = (struct resolved_point){};
	if (point_family(&p))
		return -1;
	*resolved = (struct resolved_point){ p.list, p.timing };
	return 0;
}
