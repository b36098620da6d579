// SPDX-License-Identifier: GPL-2.0
/* Works out which files a query on processes means, and whose hits count. */
#include "compiler/probes/find/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "arch/arch.h"
#include "object/elf/symtab.h"

#define NAMED_LEFT_OUT 3

static int count_file(struct process_scope *scope, const struct binary *binary)
{
	struct points *points = scope->search->points;

	map_slot(&points->arena, &points->probed_files, &binary->fd,
		 sizeof(binary->fd));
	if (points->probed_files.count <= SONDE_MAX_PROBED_FILES)
		return 0;
	point_fail(scope->search->error, FIELD_OWNER,
		   "the script probes more than %d files",
		   SONDE_MAX_PROBED_FILES);
	return point_hint(scope->search->error, "narrow the wildcards");
}

struct site *process_add(struct process_scope *scope,
			 const struct process_file *file,
			 enum sonde_probe_kind kind)
{
	struct site *site;

	if (file && count_file(scope, file->binary))
		return NULL;
	site = search_add(scope->search, kind);
	site->desc.process = scope->pid;
	if (scope->is_target && !scope->search->query->without_children)
		site->desc.flags = SONDE_PROBE_DESCENDANTS;
	if (file) {
		site->desc.file = file->binary->fd + 1;
		site->module = file->binary->path;
		site->binary = file->binary;
		site->executable = file->executable;
		site->program = file->program;
	}
	return site;
}

int process_reject(struct process_scope *scope, bool wild, const char *name,
		   const char *why, const char *hint)
{
	struct site_search *search = scope->search;

	if (!wild) {
		point_fail(search->error, FIELD_NAME, "cannot probe %s: %s",
			   name, why);
		return point_hint(search->error, "%s", hint);
	}
	if (scope->left_out_count++ < NAMED_LEFT_OUT)
		buffer_printf(search->arena, &scope->left_out, "%s%s (%s)",
			      scope->left_out.length ? ", " : "", name, why);
	return 0;
}

static const char *path_of(struct site_search *search,
			   const struct binary *binary)
{
	return symtab_clean_name(search->arena, binary->path);
}

const char *process_files_text(const struct process_scope *scope)
{
	if (scope->files.count == 1)
		return path_of(scope->search, scope->files.items->binary);
	return arena_printf(scope->search->arena, "any of %zu files",
			    scope->files.count);
}

static int no_file(struct site_search *s, enum point_field field,
		   const char *name, int error)
{
	if (error == -ENOEXEC)
		return point_fail(s->error, field,
				  "%s is not a program or library for %s", name,
				  arch_family);
	if (error != -ENOENT && error != -ENOTDIR)
		return point_fail(s->error, field, "cannot open %s: %s", name,
				  strerror(-error));
	if (field == FIELD_LIBRARY) {
		point_absent(s->error, field, REASON_OTHER,
			     "the program has no library that matches '%s'",
			     name);
		return point_hint(
			s->error,
			"one that it loads with dlopen() needs its path");
	}
	point_absent(s->error, field, REASON_OTHER, "cannot find %s", name);
	if (!strpbrk(name, "/ "))
		point_hint(
			s->error,
			"a name is looked for in PATH; a library or a glob needs its folder");
	return -1;
}

/* The running process whose files are meant, or 0 if they go by name. */
static int64_t live_pid(const struct site_search *s)
{
	if (s->query->has_pid)
		return s->query->pid;
	return s->query->program || s->points->command ? 0 : s->points->target;
}

static int find_programs(struct site_search *s, struct binary_list *list)
{
	const char *name = s->query->program ?: s->points->command;
	struct binaries *binaries = &s->points->binaries;
	int64_t pid = live_pid(s);
	int error = -ENOENT;

	if (pid || s->query->has_pid) {
		name = arena_printf(s->arena, "the program of process %" PRId64,
				    pid);
		if (pid > 0 && pid <= INT32_MAX)
			error = binaries_of_process(binaries, (pid_t)pid, list);
	} else if (name) {
		error = binaries_find(binaries, name, list);
	} else {
		return FAILING(point_set_error(
			s->error, FIELD_OWNER, false, REASON_NO_PROGRAM,
			"this probe point needs a program"));
	}
	return error ? no_file(s, FIELD_OWNER, name, error) : 0;
}

static struct site_program *identify(struct site_search *search, int fd,
				     const char *path)
{
	struct site_program *program =
		arena_new(search->arena, struct site_program);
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
	vec_push(scope->search->arena, &scope->files, file);
}

/* Adds @program, or its libraries. @pid runs it, or is 0. */
static int add_files_of(struct process_scope *scope, struct binary *program,
			pid_t pid)
{
	struct site_search *s = scope->search;
	const struct site_program *only;
	struct binary_list list = {};
	int error;

	if (!s->query->library) {
		add_file(scope,
			 (struct process_file){ program, program, NULL });
		return 0;
	}
	only = pid ? NULL : identify(s, program->fd, "");
	error = binaries_libraries(&s->points->binaries, program, pid,
				   s->query->library, &list);
	vec_for_each(library, &list.files)
		add_file(scope,
			 (struct process_file){ *library, program, only });
	return error;
}

/* Skips kernel threads and processes that have ended, which have no program. */
static int find_in_cgroup(struct process_scope *scope)
{
	struct site_search *s = scope->search;
	struct binaries *binaries = &s->points->binaries;

	vec_for_each(pid, &binaries->targets.tids) {
		struct binary_list program = {};
		int error = binaries_of_process(binaries, *pid, &program);

		if (!error)
			error = add_files_of(scope, *program.files.items, *pid);
		if (error && error != -ENOENT && error != -ENOEXEC &&
		    error != -EACCES)
			return no_file(s, FIELD_OWNER, "the cgroup's files",
				       error);
	}
	if (scope->files.count)
		return 0;
	if (s->query->library && binaries->targets.tids.count)
		return no_file(s, FIELD_LIBRARY, s->query->library, -ENOENT);
	point_absent(s->error, FIELD_OWNER, REASON_OTHER,
		     "no program is running in the cgroup");
	return point_hint(s->error, "name the file by its path");
}

static int find_files(struct process_scope *scope)
{
	struct site_search *s = scope->search;
	const struct point_query *q = s->query;
	struct binary_list programs = {};
	int error = 0;

	if (!q->program && !q->has_pid && s->points->cgroup &&
	    !s->points->target)
		return find_in_cgroup(scope);
	if (find_programs(s, &programs))
		return -1;
	vec_for_each(program, &programs.files) {
		error = add_files_of(scope, *program, (pid_t)live_pid(s));
		if (error && error != -ENOENT)
			break;
	}
	if (!error || (error == -ENOENT && scope->files.count))
		return 0;
	return no_file(s, FIELD_LIBRARY, q->library, error);
}

/* Until its exec, a command is a copy of this tool, which must not fire these. */
static int add_lifetime_site(struct process_scope *scope,
			     const struct process_file *file)
{
	struct site_search *s = scope->search;
	bool begin = s->query->kind == POINT_PROCESS_BEGIN;
	bool awaits_exec = scope->is_target && s->points->command;
	struct site *site = process_add(scope, file,
					begin ? SONDE_PROBE_PROCESS_BEGIN :
						SONDE_PROBE_PROCESS_END);
	struct site_program *tool;

	if (!site)
		return -1;
	if (s->query->threads)
		site->desc.flags |= SONDE_PROBE_THREADS;
	if (begin && !awaits_exec)
		site->desc.flags |= SONDE_PROBE_EXISTING;
	if (!begin && awaits_exec && !file) {
		site->program = tool = identify(s, AT_FDCWD, "/proc/self/exe");
		tool->excluded = true;
	}
	return 0;
}

/* Only a path limits these to one program, since a pid survives an exec. */
static int find_lifetime(struct process_scope *scope)
{
	const struct point_query *q = scope->search->query;

	if (q->has_pid && find_programs(scope->search, &(struct binary_list){}))
		return -1;
	if (!q->program)
		return add_lifetime_site(scope, NULL);
	if (find_files(scope))
		return -1;
	vec_for_each(file, &scope->files)
		if (add_lifetime_site(scope, file))
			return -1;
	return 0;
}

static int report_left_out(const struct process_scope *scope)
{
	size_t count = scope->left_out_count;
	struct site_search *search = scope->search;

	if (!count)
		return 0;
	if (!search->sites.count)
		return point_fail(search->error, FIELD_NAME,
				  "no match can be probed: %s",
				  scope->left_out.data);
	vec_push(search->arena, &search->warnings,
		 arena_printf(search->arena, "%zu match%s left out: %s%s",
			      count, count == 1 ? " was" : "es were",
			      scope->left_out.data,
			      count > NAMED_LEFT_OUT ? ", and more" : ""));
	return 0;
}

int find_in_process(struct site_search *s)
{
	const struct point_query *q = s->query;
	struct process_scope scope = {
		.search = s,
		.pid = q->has_pid ? q->pid : s->points->target,
		.is_target = !q->has_pid && s->points->target,
	};

	if (q->kind == POINT_PROCESS_BEGIN || q->kind == POINT_PROCESS_END)
		return find_lifetime(&scope);
	if (find_files(&scope) ||
	    (q->kind == POINT_MARK ? find_marks(&scope) :
				     find_user_functions(&scope)))
		return -1;
	user_warn_if_unmapped(&scope);
	return report_left_out(&scope);
}
