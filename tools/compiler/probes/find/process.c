// SPDX-License-Identifier: GPL-2.0
/* process(...): which files, and in which processes. */
#include "compiler/probes/find/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "object/elf/symtab.h"

#define NAMED_LEFT_OUT 3

/* A point, as it was written. */
struct process_point {
	const struct point_part *process;
	const struct point_part *library;
	const struct point_part *provider;
	const struct point_part *place; /* function, mark, begin or end */
	enum sonde_probe_kind kind;
	uint32_t maxactive;
	bool threads;
};

static int count_file(struct process_scope *scope, const struct binary *binary)
{
	struct points *points = scope->q->points;

	map_slot(&points->arena, &points->probed_files, &binary->fd,
		 sizeof(binary->fd));
	if (points->probed_files.count <= SONDE_MAX_PROBED_FILES)
		return 0;
	point_fail(scope->q->error, 0, "the script probes more than %d files",
		   SONDE_MAX_PROBED_FILES);
	return point_hint(scope->q->error, "narrow the wildcards");
}

struct site *process_add(struct process_scope *scope,
			 const struct process_file *file,
			 enum sonde_probe_kind kind)
{
	struct site *site;

	if (file && count_file(scope, file->binary))
		return NULL;
	site = query_add(scope->q, kind);
	site->desc.process = scope->pid;
	site->desc.flags = scope->flags;
	if (scope->descendants)
		site->desc.flags |= SONDE_PROBE_DESCENDANTS;
	if (file) {
		site->desc.file = file->binary->fd + 1;
		site->module = file->binary->path;
		site->binary = file->binary;
		site->program = file->program;
	}
	return site;
}

int process_refuse(struct process_scope *scope, bool wild, const char *name,
		   const char *why, const char *hint)
{
	struct query *q = scope->q;

	if (!wild) {
		point_fail(q->error, scope->index, "cannot probe %s: %s", name,
			   why);
		return point_hint(q->error, "%s", hint);
	}
	if (scope->left_out_count++ < NAMED_LEFT_OUT)
		buffer_printf(q->arena, &scope->left_out, "%s%s (%s)",
			      scope->left_out.length ? ", " : "", name, why);
	return 0;
}

static const char *path_of(struct query *q, const struct binary *binary)
{
	return symtab_clean_name(q->arena, binary->path);
}

const char *process_files_text(const struct process_scope *scope)
{
	if (scope->files.count == 1)
		return path_of(scope->q, scope->files.items->binary);
	return arena_printf(scope->q->arena, "any of %zu files",
			    scope->files.count);
}

static int no_file(struct query *q, const struct point_part *part,
		   const char *name, int error)
{
	int index = query_index(q, part);

	if (error == -ENOEXEC)
		return point_fail(q->error, index,
				  "%s is not a program or library for %s", name,
				  arch_family);
	if (error != -ENOENT && error != -ENOTDIR)
		return point_fail(q->error, index, "cannot open %s: %s", name,
				  strerror(-error));
	if (index) {
		point_absent(q->error, index,
			     "the program has no library that matches '%s'",
			     name);
		return point_hint(
			q->error,
			"one that it loads with dlopen() needs its path");
	}
	point_absent(q->error, index, "cannot find %s", name);
	if (!strpbrk(name, "/ "))
		point_hint(
			q->error,
			"a name is looked for in PATH; a library or a glob needs its folder");
	return -1;
}

/* The process whose own files are meant, or 0 if they go by name. */
static int64_t live_pid(const struct query *q, const struct point_part *process)
{
	if (process->argument == POINT_NUMBER)
		return process->number;
	if (process->argument == POINT_PLAIN && !q->points->command)
		return q->points->target;
	return 0;
}

static int find_programs(struct query *q, const struct point_part *process,
			 struct binary_list *list)
{
	struct binaries *binaries = &q->points->binaries;
	int64_t pid = live_pid(q, process);
	const char *name = q->points->command;
	int error = -ENOENT;

	if (process->argument == POINT_STRING)
		name = process->string;
	if (pid || process->argument == POINT_NUMBER) {
		name = arena_printf(q->arena, "the program of process %" PRId64,
				    pid);
		if (pid > 0 && pid <= INT32_MAX)
			error = binaries_of_process(binaries, (pid_t)pid, list);
	} else if (name) {
		error = binaries_find(binaries, name, list);
	} else {
		point_fail(q->error, 0, "this probe point needs a program");
		return point_hint(
			q->error,
			"write process(\"PATH\") or process(PID), or give -c or -x");
	}
	return error ? no_file(q, process, name, error) : 0;
}

static const char *process_pp(struct query *q, const struct point_part *process,
			      const struct binary *program)
{
	if (process->argument == POINT_NUMBER)
		return arena_printf(q->arena, "process(%" PRId64 ")",
				    process->number);
	return arena_printf(q->arena, "process(\"%s\")", path_of(q, program));
}

static struct site_program *identify(struct query *q, int fd, const char *path)
{
	struct site_program *program = arena_new(q->arena, struct site_program);
	struct stat about = {};

	fstatat(fd, path, &about, AT_EMPTY_PATH);
	program->inode = (int64_t)about.st_ino;
	program->size = about.st_size;
	return program;
}

static void add_file(struct process_scope *scope, struct process_file file)
{
	vec_for_each(known, &scope->files)
		if (known->binary == file.binary && !known->program)
			return;
	vec_push(scope->q->arena, &scope->files, file);
}

static int add_libraries(struct process_scope *scope,
			 const struct process_point *point,
			 struct binary *program, pid_t pid)
{
	struct query *q = scope->q;
	const struct site_program *only = pid ? NULL :
						identify(q, program->fd, "");
	const char *pp = process_pp(q, point->process, program);
	struct binary_list list = {};
	int error = binaries_libraries(&q->points->binaries, program, pid,
				       point->library->string, &list);

	vec_for_each(library, &list.files)
		add_file(scope,
			 (struct process_file){
				 *library, program,
				 arena_printf(q->arena, "%s.library(\"%s\")",
					      pp, path_of(q, *library)),
				 only });
	return error;
}

/* @pid runs @program, or is 0. */
static int add_files_of(struct process_scope *scope,
			const struct process_point *point,
			struct binary *program, pid_t pid)
{
	if (point->library)
		return add_libraries(scope, point, program, pid);
	add_file(scope,
		 (struct process_file){
			 .binary = program,
			 .user = program,
			 .pp = process_pp(scope->q, point->process, program) });
	return 0;
}

/* Those that end meanwhile, or are the kernel's, have no program. */
static int find_in_cgroup(struct process_scope *scope,
			  const struct process_point *point)
{
	struct query *q = scope->q;
	struct binaries *binaries = &q->points->binaries;

	vec_for_each(pid, &binaries->targets.tids) {
		struct binary_list program = {};
		int error = binaries_of_process(binaries, *pid, &program) ?:
				    add_files_of(scope, point,
						 *program.files.items, *pid);

		if (error && error != -ENOENT && error != -ENOEXEC &&
		    error != -EACCES)
			return no_file(q, point->process, "the cgroup's files",
				       error);
	}
	if (scope->files.count)
		return 0;
	if (point->library && binaries->targets.tids.count)
		return no_file(q, point->library, point->library->string,
			       -ENOENT);
	point_absent(q->error, 0, "no program is running in the cgroup");
	return point_hint(q->error, "name the file by its path");
}

static int find_files(struct process_scope *scope,
		      const struct process_point *point)
{
	struct binary_list programs = {};
	struct query *q = scope->q;
	int error = 0;

	if (point->process->argument == POINT_PLAIN && q->points->cgroup &&
	    !q->points->target)
		return find_in_cgroup(scope, point);
	if (find_programs(q, point->process, &programs))
		return -1;
	vec_for_each(program, &programs.files) {
		error = add_files_of(scope, point, *program,
				     (pid_t)live_pid(q, point->process));
		if (error && error != -ENOENT)
			break;
	}
	if (!point->library || !error ||
	    (error == -ENOENT && scope->files.count))
		return 0;
	return no_file(q, point->library, point->library->string, error);
}

/* Until its exec, a command is a copy of this tool, whose end is no news. */
static int add_any_program(struct process_scope *scope,
			   enum sonde_probe_kind kind)
{
	struct site *site = process_add(scope, NULL, kind);
	struct site_program *tool;

	if (site && kind == SONDE_PROBE_PROCESS_END && scope->descendants &&
	    scope->q->points->command) {
		site->program = tool =
			identify(scope->q, AT_FDCWD, "/proc/self/exe");
		tool->unwanted = true;
	}
	return 0;
}

/* Only a path narrows these to a program: a process keeps its pid in exec. */
static int point_lifetime(struct process_scope *scope,
			  const struct process_point *point)
{
	struct binary_list ignored = {};
	struct query *q = scope->q;

	if (point->threads)
		scope->flags |= SONDE_PROBE_THREADS;
	/* A command is there already, but only as a copy of this tool. */
	if (point->kind == SONDE_PROBE_PROCESS_BEGIN &&
	    !(scope->descendants && q->points->command))
		scope->flags |= SONDE_PROBE_EXISTING;
	if (point->process->argument == POINT_NUMBER &&
	    find_programs(q, point->process, &ignored))
		return -1;
	if (point->process->argument != POINT_STRING)
		return add_any_program(scope, point->kind);
	if (find_files(scope, point))
		return -1;
	vec_for_each(file, &scope->files) {
		struct site *site = process_add(scope, file, point->kind);

		if (!site)
			return -1;
		site->pp = arena_printf(q->arena, "%s%s.%s", file->pp,
					point->threads ? ".thread" : "",
					point->place->name);
	}
	return 0;
}

/*
 * [ thread . ] begin | end | [ library("GLOB") . ] code
 * code: function("GLOB") ... | plt[("GLOB")] ... | [ provider("GLOB") . ] mark("GLOB")
 */
static int parse(struct query *q, struct process_point *point)
{
	bool returns = false;

	point->kind = SONDE_PROBE_PROCESS_BEGIN;
	point->place = query_accept(q, "begin", POINT_PLAIN);
	if (!point->place && query_accept(q, "thread", POINT_PLAIN)) {
		point->threads = true;
		point->place = query_accept(q, "begin", POINT_PLAIN);
		return point->place ? query_end(q) : query_unexpected(q);
	}
	if (!point->place) {
		point->kind = SONDE_PROBE_PROCESS_END;
		point->place = query_accept(q, "end", POINT_PLAIN);
	}
	if (point->place)
		return query_end(q);
	point->library = query_accept(q, "library", POINT_STRING);
	point->place = query_accept(q, "function", POINT_STRING)    ?:
			       query_accept(q, "plt", POINT_STRING) ?:
			       query_accept(q, "plt", POINT_PLAIN);
	if (point->place && query_call_suffix(q, &returns, &point->maxactive))
		return -1;
	point->kind = returns ? SONDE_PROBE_USER_RETURN : SONDE_PROBE_USER;
	if (point->place)
		return 0;
	point->provider = query_accept(q, "provider", POINT_STRING);
	point->place = query_accept(q, "mark", POINT_STRING);
	return point->place ? query_end(q) : query_unexpected(q);
}

static int add_sites(struct process_scope *scope,
		     const struct process_point *point)
{
	scope->stubs = !strcmp(point->place->name, "plt");
	if (point->place->argument == POINT_PLAIN && !scope->stubs)
		return point_lifetime(scope, point);
	if (find_files(scope, point))
		return -1;
	if (!strcmp(point->place->name, "mark"))
		return point_mark(
			scope, point->provider ? point->provider->string : NULL,
			point->place->string);
	return point_user_function(scope, point->place->string ?: "*",
				   point->kind == SONDE_PROBE_USER_RETURN,
				   point->maxactive);
}

static int tell_left_out(const struct process_scope *scope)
{
	size_t count = scope->left_out_count;
	struct query *q = scope->q;

	if (!count)
		return 0;
	if (!q->sites.count)
		return point_fail(q->error, scope->index,
				  "no match can be probed: %s",
				  scope->left_out.data);
	vec_push(q->arena, &q->warnings,
		 arena_printf(q->arena, "%zu match%s left out: %s%s", count,
			      count == 1 ? " was" : "es were",
			      scope->left_out.data,
			      count > NAMED_LEFT_OUT ? ", and more" : ""));
	return 0;
}

int point_process(struct query *q, const struct point_part *process)
{
	struct process_point point = { .process = process };
	struct process_scope scope = { .q = q };

	if (parse(q, &point) || !point.place)
		return -1;
	scope.index = query_index(q, point.place);
	if (process->argument == POINT_NUMBER) {
		scope.pid = process->number;
	} else {
		scope.pid = q->points->target;
		scope.descendants = scope.pid;
	}
	if (add_sites(&scope, &point))
		return -1;
	if (point.kind == SONDE_PROBE_USER ||
	    point.kind == SONDE_PROBE_USER_RETURN)
		user_warn_if_unmapped(&scope);
	return tell_left_out(&scope);
}
