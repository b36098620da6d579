// SPDX-License-Identifier: GPL-2.0
/* The resolver's state, and the dispatch of a query to the code for its kind. */
#include <fnmatch.h>
#include <string.h>

#include "compiler/probes/find/search.h"

struct points *points_new(struct kernel *kernel, uint32_t kretactive)
{
	struct arena arena = {};
	struct points *points = arena_new(&arena, struct points);

	*points = (struct points){ .arena = arena,
				   .kernel = kernel,
				   .kretactive = kretactive };
	points->binaries = arena_new(&points->arena, struct binaries);
	points->binaries->arena = &points->arena;
	points->types.arena = &points->arena;
	points->types.kernel = kernel;
	return points;
}

void points_free(struct points *points)
{
	struct arena arena = points->arena;

	binaries_close(points->binaries);
	arena_free(&arena);
}

void points_filter_process(struct points *points, uint32_t target,
			   const char *command)
{
	points->target = target;
	points->command = command;
	if (!target && !command)
		return;
	points->binaries->targets.tids.count = 0;
	if (!command)
		vec_push(&points->arena, &points->binaries->targets.tids,
			 (pid_t)target);
}

void points_filter_cgroup(struct points *points, const char *path)
{
	points->cgroup = path;
	if (path)
		processes_of_cgroup(&points->arena, &points->binaries->targets,
				    path);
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

bool search_covers(const struct site_search *s, const char *module)
{
	if (!strcmp(module, "kernel"))
		return s->query->in_kernel;
	/* kallsyms lists generated code under the last two names. */
	if (!strcmp(module, "sonde") || !strcmp(module, "bpf") ||
	    !strncmp(module, "__builtin__", strlen("__builtin__")))
		return false;
	return s->query->modules && point_matches(s->query->modules, module);
}

struct site *search_add(struct site_search *s, enum sonde_probe_kind kind)
{
	struct site *site = vec_add(s->arena, &s->sites);

	site->desc.kind = kind;
	site->function = site->module = "";
	return site;
}

void search_warn(struct site_search *s, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vec_push(s->arena, &s->sites.warnings,
		 arena_vprintf(s->arena, format, args));
	va_end(args);
}

static int find(struct site_search *s)
{
	switch (s->query->kind) {
	case POINT_BEGIN:
		search_add(s, SONDE_PROBE_BEGIN);
		return 0;
	case POINT_END:
		search_add(s, SONDE_PROBE_END);
		return 0;
	case POINT_ERROR:
		search_add(s, SONDE_PROBE_ERROR);
		return 0;
	case POINT_TIMER:
	case POINT_PROFILE:
		return find_timer(s);
	case POINT_PERF:
		return find_perf_event(s);
	case POINT_FUNCTION:
		return find_functions(s);
	case POINT_TRACEPOINT:
		return find_tracepoints(s);
	case POINT_SYSCALL:
		return find_syscalls(s);
	default:
		return find_in_process(s);
	}
}

/* modprobe accepts '-' for '_', but the kernel lists only the underscore. */
static const char *with_underscores(struct arena *arena, const char *modules)
{
	char *name = arena_strdup(arena, modules);

	for (char *c = name; *c && *c != '['; c++)
		if (*c == '-')
			*c = '_';
	return name;
}

int points_find(struct points *points, const struct point_query *query,
		struct site_list *list, struct point_error *error)
{
	struct point_query q = *query;
	struct site_search s = { .points = points,
				 .arena = &points->arena,
				 .query = &q,
				 .error = error };

	*list = (struct site_list){};
	if (q.modules && !strcmp(q.modules, "sonde"))
		return point_fail(error, FIELD_OWNER, NULL,
				  "sonde cannot probe its own module");
	if (q.modules) {
		q.modules = with_underscores(s.arena, q.modules);
		q.in_kernel |= !strcmp(q.modules, "kernel");
	}
	if (find(&s))
		return -1;
	*list = s.sites;
	return 0;
}
