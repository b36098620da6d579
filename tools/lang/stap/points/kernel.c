// SPDX-License-Identifier: GPL-2.0
/* kernel.*, module("NAME").* and kprobe.*: functions and tracepoints. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "host/kernel/kernel.h"
#include "lang/stap/points/grammar.h"

/* What follows @prefix in @name, or NULL. */
static const char *after(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) ? NULL :
						       name + strlen(prefix);
}

static int add_function_hint(struct point_parser *p)
{
	const char *name = p->query.name, *call = strstr(name, "sys_");
	struct point_error *error = p->error;

	if (error->reason == REASON_NO_SOURCES)
		return point_hint(
			error,
			"install the kernel's -dbg package, or leave out the part from '@' on");
	if (error->reason == REASON_ELSEWHERE &&
	    !strcmp(error->subject, "kernel"))
		return point_hint(
			error, "it is built in: write kernel.function(\"%s\")",
			name);
	if (error->reason == REASON_ELSEWHERE)
		return point_hint(
			error,
			"it is in a module: write module(\"%s\").function(\"%s\")",
			error->subject, name);
	call = call ? after(call, "sys_") : NULL;
	if (error->absent && call && syscall_number(call, false) >= 0)
		return point_hint(
			error, "for the system call, write syscall.%s", call);
	if (error->reason == REASON_NO_MATCH)
		point_hint(
			error,
			"it may have been inlined; look for its callers with 'sonde list'");
	return -1;
}

/* Takes "+OFFSET" off the query's name. */
static int split_offset(struct point_parser *p, int index)
{
	const char *name = p->query.name, *plus = strchr(name, '+');
	char *end;

	if (!plus)
		return 0;
	p->query.name = arena_strndup(p->arena, name, plus - name);
	p->query.has_offset = true;
	p->query.offset = strtoull(plus + 1, &end, 0);
	if (plus[1] < '0' || plus[1] > '9' || *end)
		return point_fail(p->error, index, NULL,
				  "'%s' is not an offset", plus + 1);
	return 0;
}

static const char *function_name(struct point_parser *p,
				 const struct site *site, bool kprobe)
{
	const char *owner = kprobe ? "" : "kernel.", *offset = "";

	if (strcmp(site->module, "kernel") != 0)
		owner = arena_printf(p->arena, "module(\"%s\").", site->module);
	if (p->query.has_offset)
		offset = arena_printf(p->arena, "+0x%" PRIx64, p->query.offset);
	return arena_printf(p->arena, "%s%sfunction(\"%s%s\")%s",
			    kprobe ? "kprobe." : "", owner, site->function,
			    offset, point_return_text(p));
}

/* function("GLOB[+OFFSET][@FILE]") suffix */
static int point_function(struct point_parser *p,
			  const struct point_part *function, bool kprobe)
{
	p->query.kind = POINT_FUNCTION;
	if (point_function_suffix(p, function) ||
	    split_offset(p, point_index(p, function)))
		return -1;
	if (point_finish(p))
		return add_function_hint(p);
	vec_for_each(site, &p->list)
		site->name = function_name(p, site, kprobe);
	return 0;
}

static int add_trace_hint(struct point_parser *p)
{
	struct point_error *error = p->error;
	const char *name = p->query.name;

	if (error->reason == REASON_ELSEWHERE)
		return point_hint(error, "did you mean '%s:%s'?",
				  error->subject, name);
	if (error->reason != REASON_NO_MATCH &&
	    error->reason != REASON_MISSPELT)
		return -1;
	if (after(name, "sys_enter_"))
		return point_hint(error, "write syscall.%s",
				  after(name, "sys_enter_"));
	if (after(name, "sys_exit_"))
		return point_hint(error, "write syscall.%s.return",
				  after(name, "sys_exit_"));
	if (error->reason == REASON_NO_MATCH)
		point_hint(error,
			   "sonde list 'kernel.trace(\"*\")' names them; "
			   "a module's appear once it is loaded");
	return -1;
}

/* trace("[SYSTEM:]GLOB") */
static int point_trace(struct point_parser *p, const struct point_part *trace)
{
	const char *colon = strchr(trace->string, ':');

	p->query.kind = POINT_TRACEPOINT;
	p->query.name = colon ? colon + 1 : trace->string;
	p->origins[FIELD_NAME] = trace;
	if (colon)
		p->query.group = arena_strndup(p->arena, trace->string,
					       colon - trace->string);
	/* As in SystemTap, kernel.trace has the modules' tracepoints too. */
	p->query.modules = p->query.modules ?: "*";
	if (point_finish(p))
		return add_trace_hint(p);
	vec_for_each(site, &p->list) {
		const char *system = kernel_event_system(p->points->kernel,
							 site->tracepoint);

		site->name = arena_printf(p->arena, "kernel.trace(\"%s%s%s\")",
					  system ?: "", system ? ":" : "",
					  site->tracepoint);
	}
	return 0;
}

/* function | trace, after kernel, kprobe, or a @module that is not NULL */
int point_kernel(struct point_parser *p, const struct point_part *module,
		 bool kprobe)
{
	const struct point_part *part =
		point_accept(p, "function", POINT_STRING);

	p->query.in_kernel = !module;
	p->query.modules = module ? module->string : kprobe ? "*" : NULL;
	p->origins[FIELD_OWNER] = module;
	if (part)
		return point_function(p, part, kprobe);
	part = kprobe ? NULL : point_accept(p, "trace", POINT_STRING);
	return part ? point_trace(p, part) : point_unexpected(p);
}
