// SPDX-License-Identifier: GPL-2.0
/* Works out which files a query on processes means, and whose hits count. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "arch/arch.h"
#include "compiler/probes/find/search.h"
#include "object/elf/symtab.h"

#define NAMED_LEFT_OUT 3

struct site *process_add(struct site_search *s, const struct process_file *file,
			 enum sonde_probe_kind kind)
{
	struct map *probed = &s->points->probed_files;
	struct site *site;

	if (file)
		map_add(s->arena, probed, &file->binary->fd, sizeof(int));
	if (file && probed->count > SONDE_MAX_PROBED_FILES) {
		point_fail(s->error, FIELD_OWNER, "narrow the wildcards",
			   "the script probes more than %d files",
			   SONDE_MAX_PROBED_FILES);
		return NULL;
	}
	site = search_add(s, kind);
	site->desc.process = s->pid;
	if (s->is_target && !s->query->without_children)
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

int process_reject(struct site_search *s, bool wild, const char *name,
		   const char *why, const char *hint)
{
	if (!wild)
		return point_fail(s->error, FIELD_NAME, hint,
				  "cannot probe %s: %s", name, why);
	if (s->left_out_count++ < NAMED_LEFT_OUT)
		buffer_printf(s->arena, &s->left_out, "%s%s (%s)",
			      s->left_out.length ? ", " : "", name, why);
	return 0;
}

const char *process_files_text(const struct site_search *s)
{
	if (s->files.count == 1)
		return symtab_clean_name(s->arena,
					 s->files.items->binary->path);
	return arena_printf(s->arena, "any of %zu files", s->files.count);
}

static int no_file(struct site_search *s, enum point_field field,
		   const char *name, int error)
{
	if (error == -ENOEXEC)
		return point_fail(s->error, field, NULL,
				  "%s is not a program or library for %s", name,
				  arch_family);
	if (error != -ENOENT && error != -ENOTDIR)
		return point_fail(s->error, field, NULL, "cannot open %s: %s",
				  name, strerror(-error));
	if (field == FIELD_LIBRARY)
		return point_absent(
			s->error, field,
			"one that it loads with dlopen() needs its path",
			"the program has no library that matches '%s'", name);
	point_absent(s->error, field, NULL, "cannot find %s", name);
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
	int64_t pid = live_pid(s);
	int error = -ENOENT;

	if (pid || s->query->has_pid) {
		name = arena_printf(s->arena, "the program of process %" PRId64,
				    pid);
		if (pid > 0 && pid <= INT32_MAX)
			error = binaries_of_process(s->points->binaries,
						    (pid_t)pid, list);
	} else if (name) {
		error = binaries_find(s->points->binaries, name, list);
	} else {
		return point_fail_for(s->error, FIELD_OWNER, REASON_NO_PROGRAM,
				      "this probe point needs a program");
	}
	return error ? no_file(s, FIELD_OWNER, name, error) : 0;
}

static struct site_program *identify(struct site_search *s, int fd,
				     const char *path)
{
	struct site_program *program = arena_new(s->arena, struct site_program);
	struct stat about = {};

	fstatat(fd, path, &about, AT_EMPTY_PATH);
	program->inode = (int64_t)about.st_ino;
	program->size = about.st_size;
	return program;
}

static void add_file(struct site_search *s, struct process_file file)
{
	vec_for_each(known, &s->files)
		if (known->binary == file.binary && !known->program)
			return;
	vec_push(s->arena, &s->files, file);
}

/* Adds @program, or its libraries. @pid runs it, or is 0. */
static int add_files_of(struct site_search *s, struct binary *program,
			pid_t pid)
{
	const struct site_program *only;
	struct binary_list list = {};
	int error;

	if (!s->query->library) {
		add_file(s, (struct process_file){ program, program, NULL });
		return 0;
	}
	only = pid ? NULL : identify(s, program->fd, "");
	error = binaries_libraries(s->points->binaries, program, pid,
				   s->query->library, &list);
	vec_for_each(library, &list.files)
		add_file(s, (struct process_file){ *library, program, only });
	return error;
}

/* Skips kernel threads and processes that have ended, which have no program. */
static int find_in_cgroup(struct site_search *s)
{
	struct binaries *binaries = s->points->binaries;

	vec_for_each(pid, &binaries->targets.tids) {
		struct binary_list program = {};
		int error = binaries_of_process(binaries, *pid, &program);

		if (!error)
			error = add_files_of(s, *program.files.items, *pid);
		if (error && error != -ENOENT && error != -ENOEXEC &&
		    error != -EACCES)
			return no_file(s, FIELD_OWNER, "the cgroup's files",
				       error);
	}
	if (s->files.count)
		return 0;
	if (s->query->library && binaries->targets.tids.count)
		return no_file(s, FIELD_LIBRARY, s->query->library, -ENOENT);
	return point_absent(s->error, FIELD_OWNER, "name the file by its path",
			    "no program is running in the cgroup");
}

static int find_files(struct site_search *s)
{
	const struct point_query *q = s->query;
	struct binary_list programs = {};
	int error = 0;

	if (!q->program && !q->has_pid && s->points->cgroup &&
	    !s->points->target)
		return find_in_cgroup(s);
	if (find_programs(s, &programs))
		return -1;
	vec_for_each(program, &programs.files) {
		error = add_files_of(s, *program, (pid_t)live_pid(s));
		if (error && error != -ENOENT)
			break;
	}
	if (!error || (error == -ENOENT && s->files.count))
		return 0;
	return no_file(s, FIELD_LIBRARY, q->library, error);
}

/* Until its exec, a command is a copy of this tool, which must not fire these. */
static int add_lifetime_site(struct site_search *s,
			     const struct process_file *file)
{
	bool begin = s->query->kind == POINT_PROCESS_BEGIN;
	bool awaits_exec = s->is_target && s->points->command;
	struct site *site = process_add(s, file,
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
static int find_lifetime(struct site_search *s)
{
	const struct point_query *q = s->query;

	if (q->has_pid && find_programs(s, &(struct binary_list){}))
		return -1;
	if (!q->program)
		return add_lifetime_site(s, NULL);
	if (find_files(s))
		return -1;
	vec_for_each(file, &s->files)
		if (add_lifetime_site(s, file))
			return -1;
	return 0;
}

static int report_left_out(struct site_search *s)
{
	size_t count = s->left_out_count;

	if (!count)
		return 0;
	if (!s->sites.count)
		return point_fail(s->error, FIELD_NAME, NULL,
				  "no match can be probed: %s",
				  s->left_out.data);
	search_warn(s, "%zu match%s left out: %s%s", count,
		    count == 1 ? " was" : "es were", s->left_out.data,
		    count > NAMED_LEFT_OUT ? ", and more" : "");
	return 0;
}

int find_in_process(struct site_search *s)
{
	const struct point_query *q = s->query;

	s->pid = q->has_pid ? q->pid : s->points->target;
	s->is_target = !q->has_pid && s->points->target;
	if (q->kind == POINT_PROCESS_BEGIN || q->kind == POINT_PROCESS_END)
		return find_lifetime(s);
	if (find_files(s) ||
	    (q->kind == POINT_MARK ? find_marks(s) : find_user_functions(s)))
		return -1;
	user_warn_if_unmapped(s);
	return report_left_out(s);
}
