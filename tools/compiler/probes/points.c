// SPDX-License-Identifier: GPL-2.0
/* The grammar of probe points, down to their families. */
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "compiler/probes/find/search.h"

struct points *points_new(struct kernel *kernel, uint32_t kretactive)
{
	struct arena arena = {};
	struct points *points = arena_new(&arena, struct points);

	*points = (struct points){ .arena = arena,
				   .kernel = kernel,
				   .kretactive = kretactive };
	points->binaries.arena = &points->arena;
	return points;
}

void points_free(struct points *points)
{
	struct arena arena = points->arena;

	binaries_close(&points->binaries);
	arena_free(&arena);
}

void points_set_kretactive(struct points *points, uint32_t kretactive)
{
	points->kretactive = kretactive;
}

struct kernel *points_kernel(const struct points *points)
{
	return points->kernel;
}

void points_filter_process(struct points *points, uint32_t target,
			   const char *command)
{
	points->target = target;
	points->command = command;
	if (!target && !command)
		return;
	points->binaries.targets.tids.count = 0;
	if (!command)
		vec_push(&points->arena, &points->binaries.targets.tids,
			 (pid_t)target);
}

void points_filter_cgroup(struct points *points, const char *path)
{
	points->cgroup = path;
	if (path)
		processes_of_cgroup(&points->arena, &points->binaries.targets,
				    path);
}

bool points_missed_tracefs(const struct points *points)
{
	return points->missed_tracefs;
}

void point_set_error(struct point_error *error, int index, bool absent,
		     const char *format, ...)
{
	va_list args;

	*error = (struct point_error){ .index = index, .absent = absent };
	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
}

void point_set_hint(struct point_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->hint, sizeof(error->hint), format, args);
	va_end(args);
}

bool point_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

bool point_matches(const char *pattern, const char *name)
{
	/* Most of a hundred thousand names differ at once; fnmatch() is slow. */
	for (; *pattern != '*' && *pattern != '?' && *pattern != '[';
	     pattern++, name++) {
		if (*pattern != *name)
			return false;
		if (!*pattern)
			return true;
	}
	return !strcmp(pattern, "*") || !fnmatch(pattern, name, 0);
}

bool scope_includes(const struct module_scope *scope, const char *module)
{
	if (!strcmp(module, "kernel"))
		return scope->kernel;
	/* kallsyms lists generated code under the last two names. */
	if (!strcmp(module, "sonde") || !strcmp(module, "bpf") ||
	    !strncmp(module, "__builtin__", strlen("__builtin__")))
		return false;
	return scope->modules && point_matches(scope->modules, module);
}

const struct point_part *query_accept(struct query *q, const char *name,
				      enum point_argument argument)
{
	const struct point_part *part = q->parts + q->next;

	if (q->next == q->count || part->argument != argument ||
	    strcmp(part->name, name) != 0) {
		vec_push(q->arena, &q->offers,
			 (struct offer){ name, argument });
		return NULL;
	}
	q->next++;
	q->offers.count = 0;
	return part;
}

/* The offers that are called @name, or with NULL all of them. */
static const char *list_offers(struct query *q, const char *name)
{
	static const char *const arguments[] = {
		[POINT_PLAIN] = "",
		[POINT_STRING] = "(\"NAME\")",
		[POINT_NUMBER] = "(N)",
	};
	struct buffer list = {};

	for (size_t i = 0; i < q->offers.count; i++) {
		const struct offer *offer = &q->offers.items[i];

		if (!name || !strcmp(offer->name, name))
			buffer_printf(q->arena, &list, "%s%s%s",
				      list.length ? ", " : "", offer->name,
				      arguments[offer->argument]);
	}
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

int query_unexpected(struct query *q)
{
	struct suggestion near = {};
	const char *name, *hint;
	int index = (int)q->next;

	if (q->next == q->count) {
		point_fail(q->error, -1, "this probe point is incomplete");
		return point_hint(q->error, "it goes on with one of: %s",
				  list_offers(q, NULL));
	}
	name = q->parts[index].name;
	hint = unsupported_hint(name);
	if (index && (!strcmp(name, "process") || !strcmp(name, "syscall")))
		hint = "use the point for all processes, and test pid() or in_family(target())";
	if (hint) {
		point_fail(q->error, index, "'%s%s' probes are not supported",
			   index ? "." : "", name);
		return point_hint(q->error, "%s", hint);
	}
	hint = list_offers(q, name);
	if (hint) {
		point_fail(q->error, index, "wrong argument for '%s'", name);
		return point_hint(q->error, "write it as %s", hint);
	}
	if (index)
		point_absent(q->error, index,
			     "no probe point has '%s' after '%s'", name,
			     q->parts[index - 1].name);
	else
		point_absent(q->error, index, "unknown probe point '%s'", name);
	near.wanted = name;
	for (size_t i = 0; i < q->offers.count; i++)
		suggest(&near, q->offers.items[i].name);
	if (near.best)
		return point_hint(q->error, "did you mean '%s'?", near.best);
	if (q->offers.count)
		point_hint(q->error, "expected one of: %s",
			   list_offers(q, NULL));
	return -1;
}

int query_end(struct query *q)
{
	return q->next == q->count ? 0 : query_unexpected(q);
}

/* [ .exported ] [ .call | .return [ .maxactive(N) ] ] */
int query_call_suffix(struct query *q, bool *returns, uint32_t *maxactive)
{
	const struct point_part *most;

	q->exported = query_accept(q, "exported", POINT_PLAIN);
	if (query_accept(q, "call", POINT_PLAIN))
		return query_end(q);
	*returns = query_accept(q, "return", POINT_PLAIN);
	most = *returns ? query_accept(q, "maxactive", POINT_NUMBER) : NULL;
	if (most && (most->number < 1 || most->number > SONDE_MAX_ACTIVE))
		return point_fail(q->error, query_index(q, most),
				  "maxactive is from 1 to %d",
				  SONDE_MAX_ACTIVE);
	*maxactive = most ? most->number : 0;
	return query_end(q);
}

int query_split_source(struct query *q, int index, const char **pattern,
		       const char **file)
{
	const char *at = strchr(*pattern, '@');

	*file = NULL;
	if (!at)
		return 0;
	*pattern = arena_strndup(q->arena, *pattern, at - *pattern);
	/* Every function is from some file. */
	if (strcmp(at, "@*") != 0)
		*file = at + 1;
	if (!strchr(at, ':'))
		return 0;
	point_fail(q->error, index,
		   "choosing functions by line is not supported");
	return point_hint(
		q->error,
		"name the function, and leave out the part from ':' on");
}

static const char *point_text(struct query *q)
{
	struct buffer text = {};

	for (size_t i = 0; i < q->count; i++) {
		const struct point_part *part = &q->parts[i];

		buffer_printf(q->arena, &text, "%s%s", i ? "." : "",
			      part->name);
		if (part->argument == POINT_STRING)
			buffer_printf(q->arena, &text, "(\"%s\")",
				      part->string);
		else if (part->argument == POINT_NUMBER)
			buffer_printf(q->arena, &text, "(%" PRId64 ")",
				      part->number);
	}
	return buffer_text(&text);
}

struct site *query_add(struct query *q, enum sonde_probe_kind kind)
{
	const char *pp = q->sites.count ? q->sites.items[0].pp : point_text(q);
	struct site *site = vec_add(q->arena, &q->sites);

	*site = (struct site){
		.desc.kind = kind, .pp = pp, .function = "", .module = ""
	};
	return site;
}

/* NAME | NAME(N) */
static bool accept_control(struct query *q, const char *name,
			   enum sonde_probe_kind kind)
{
	const struct point_part *part =
		query_accept(q, name, POINT_PLAIN) ?:
			query_accept(q, name, POINT_NUMBER);
	struct site *site;

	if (!part)
		return false;
	site = query_add(q, kind);
	if (part->argument == POINT_NUMBER)
		site->sequence = part->number;
	return true;
}

/* function("GLOB") ... | trace("GLOB") */
static int point_code(struct query *q, struct module_scope scope)
{
	const struct point_part *part;

	part = query_accept(q, "function", POINT_STRING);
	if (part)
		return point_function(q, &scope, part);
	part = scope.kprobe ? NULL : query_accept(q, "trace", POINT_STRING);
	if (!part)
		return query_unexpected(q);
	/* As in SystemTap, kernel.trace has the modules' tracepoints too. */
	if (!scope.modules)
		scope.modules = "*";
	return point_trace(q, &scope, part);
}

static int point_module(struct query *q, const struct point_part *module,
			bool kprobe)
{
	char *name = arena_strdup(q->arena, module->string);

	if (!strcmp(name, "sonde"))
		return point_fail(q->error, query_index(q, module),
				  "sonde cannot probe its own module");
	/* modprobe takes either; the kernel knows only the underscore. */
	for (char *c = name; *c && *c != '['; c++)
		if (*c == '-')
			*c = '_';
	return point_code(q, (struct module_scope){
				     .kernel = !strcmp(name, "kernel"),
				     .modules = name,
				     .kprobe = kprobe,
			     });
}

static int point_kprobe(struct query *q)
{
	const struct point_part *part = query_accept(q, "module", POINT_STRING);

	if (part)
		return point_module(q, part, true);
	return point_code(q, (struct module_scope){ true, "*", true });
}

static int point_family(struct query *q)
{
	const struct point_part *module, *process;

	if (accept_control(q, "begin", SONDE_PROBE_BEGIN) ||
	    accept_control(q, "end", SONDE_PROBE_END) ||
	    accept_control(q, "error", SONDE_PROBE_ERROR))
		return query_end(q);
	if (query_accept(q, "oneshot", POINT_PLAIN)) {
		query_add(q, SONDE_PROBE_BEGIN)->oneshot = true;
		return query_end(q);
	}
	if (query_accept(q, "never", POINT_PLAIN)) {
		query_add(q, SONDE_PROBE_BEGIN)->never = true;
		return query_end(q);
	}
	if (query_accept(q, "timer", POINT_PLAIN))
		return point_timer(q);
	if (query_accept(q, "kernel", POINT_PLAIN))
		return point_code(q, (struct module_scope){ .kernel = true });
	module = query_accept(q, "module", POINT_STRING);
	if (module)
		return point_module(q, module, false);
	if (query_accept(q, "kprobe", POINT_PLAIN))
		return point_kprobe(q);
	if (query_accept(q, "syscall", POINT_PLAIN) ||
	    query_accept(q, "nd_syscall", POINT_PLAIN) ||
	    query_accept(q, "tp_syscall", POINT_PLAIN))
		return point_syscall(q);
	if (query_accept(q, "syscall_any", POINT_PLAIN))
		return point_syscall_any(q);
	if (query_accept(q, "perf", POINT_PLAIN))
		return point_perf(q);
	process = query_accept(q, "process", POINT_PLAIN)	   ?:
			  query_accept(q, "process", POINT_STRING) ?:
			  query_accept(q, "process", POINT_NUMBER);
	if (process)
		return point_process(q, process);
	return query_unexpected(q);
}

int point_resolve(struct points *points, const struct point_part *parts,
		  size_t count, struct site_list *list,
		  struct point_error *error)
{
	struct query q = { .points = points,
			   .arena = &points->arena,
			   .parts = parts,
			   .count = count,
			   .error = error };

	*list = (struct site_list){};
	if (point_family(&q))
		return -1;
	*list = (struct site_list){ q.sites.items, q.sites.count,
				    q.warnings.items, q.warnings.count };
	return 0;
}
