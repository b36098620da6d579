// SPDX-License-Identifier: GPL-2.0
/*
 * The providers of a process: pidPID:FILE:FUNCTION:entry and :return, and its
 * USDT marks, as NAMEPID:FILE:FUNCTION:MARK.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/arch.h"
#include "host/process/procfs.h"
#include "lang/d/compiler.h"
#include "object/elf/usdt.h"

struct process {
	const char *prefix; /* of the provider, before the pid */
	uint32_t pid;
};

/* Splits the pid off. The name may end in digits too, as in python3$target. */
static struct process process_of(const struct search *s)
{
	const char *name = s->description->fields[D_PROVIDER];
	const char *digits = name + strlen(name), *target;
	struct compiler *c = s->c;

	while (digits > name && isdigit((unsigned char)digits[-1]))
		digits--;
	target = arena_printf(c->arena, "%u", c->env->target);
	if (c->env->target && strncmp(name, "pid", digits - name) != 0 &&
	    strlen(digits) > strlen(target) &&
	    !strcmp(name + strlen(name) - strlen(target), target))
		digits = name + strlen(name) - strlen(target);
	return (struct process){ arena_strndup(c->arena, name, digits - name),
				 strtoul(digits, NULL, 10) };
}

/* Suffixes may be left out: "libc" stands for "libc.so.6". */
static bool names_file(const struct search *s, const char *name)
{
	char *stem = arena_strdup(s->c->arena, name), *dot;

	while (!d_matches(s, D_MODULE, stem)) {
		dot = strrchr(stem, '.');
		if (!dot)
			return false;
		*dot = '\0';
	}
	return true;
}

/* Whether the description's module is the program's own name. */
static bool names_program(const struct search *s, uint32_t pid)
{
	const char *path = s->c->env->command;
	struct arena *arena = s->c->arena;
	int fd;

	if (!path || pid != s->c->env->target) {
		fd = procfs_open(0, procfs_path(arena, (pid_t)pid, "exe"), 0);
		if (fd < 0)
			return false;
		path = procfs_name(arena, fd);
		close(fd);
	}
	return path && d_matches(s, D_MODULE, basename(path)) &&
	       !point_is_glob(d_pattern(s, D_MODULE));
}

static void add_site(struct search *s, uint32_t pid, const struct site *site)
{
	const struct usdt_mark *mark = site->mark;
	struct arena *arena = s->c->arena;
	const char *const fields[] = {
		arena_printf(arena, "%s%u", mark ? mark->provider : "pid", pid),
		basename(site->module), site->function,
		mark ? usdt_dashed(arena, mark->name) :
		       d_side_name(site_returns(site))
	};

	if (!mark)
		d_add_match(s, fields, &d_pid_provider, site);
	else if (d_matches(s, D_FUNCTION, site->function))
		d_add_match(s, fields, &d_usdt_provider, site);
}

/* Runs @query in the program and then its libraries, as the module field asks. */
static void search_files(struct search *s, const struct process *process,
			 struct point_query query)
{
	const char *module = d_pattern(s, D_MODULE);
	bool only_program = !strcmp(module, "a.out");

	/* A command is not running yet, so its files are found by name. */
	query.has_pid = !s->c->env->command ||
			process->pid != s->c->env->target;
	query.pid = process->pid;
	query.without_children = true;
	for (int library = 0; library <= !only_program; library++) {
		struct site_list list;

		/* An error in the program does not matter if a library is meant. */
		s->named = library || only_program || !strcmp(module, "*") ||
			   names_program(s, process->pid);
		query.library = library ? module : NULL;
		list = d_find_sites(s, &query);
		vec_for_each(site, &list)
			if (library || d_matches(s, D_MODULE, "a.out") ||
			    names_file(s, basename(site->module)))
				add_site(s, process->pid, site);
	}
}

static void search_pid(struct search *s)
{
	struct process process = process_of(s);

	if (!strcmp(process.prefix, "pid*") && !process.pid)
		process.pid = s->c->env->target;
	else if (strcmp(process.prefix, "pid") != 0)
		return;
	s->known = true;
	s->hint =
		"write pid$target:FILE:FUNCTION:entry or :return; offsets are not supported, and a stripped file has few names";
	for (int returns = 0; process.pid && returns < 2; returns++) {
		struct point_query query = { .kind = POINT_USER_FUNCTION,
					     .name = d_pattern(s, D_FUNCTION),
					     .returns = returns };

		if (d_wants_side(s, returns))
			search_files(s, &process, query);
	}
}

/* 32-bit code has its arguments on the stack, and Go a convention of its own. */
static struct ir_value pid_argument(struct compiler *c, const struct site *site,
				    unsigned int n)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value sp;

	if (!site->foreign || site_returns(site))
		return d_function_argument(c, site, n);
	if (site->binary->is_go)
		d_fail(c, c->code.b.at, "read its registers with uregs[]",
		       "Go has a calling convention of its own, so argN is not supported");
	sp = ir_fetch(b, SONDE_OP_REGISTER, arch_register_sp);
	return ir_compute(
		b, IR_LONG, SONDE_OP_READ_USER, sizeof(uint32_t),
		IR_VALUES(ir_binary(b, IR_ADD, sp,
				    ir_number(arch_compat_argument(n)))));
}

const struct provider d_pid_provider = { .search = search_pid,
					 .raw = pid_argument,
					 .typed = d_function_typed };

static void search_marks(struct search *s)
{
	struct process process = process_of(s);
	struct point_query query = { .kind = POINT_MARK,
				     .name = d_pattern(s, D_NAME),
				     .group = process.prefix };
	size_t length = strlen(process.prefix);

	if (s->known || !length)
		return;
	/* "NAME*" means the target process, if there is one. */
	if (!process.pid && length > 1 && process.prefix[length - 1] == '*')
		process.pid = s->c->env->target;
	if (!process.pid)
		return;
	s->hint =
		"'sonde dtrace -l -P \"*$target\"', with -p or -c, lists a program's own probes";
	search_files(s, &process, query);
}

static bool mark_typed(struct compiler *c, const struct site *site,
		       unsigned int n, struct value *value)
{
	if (n >= site->mark->operands.count)
		return false;
	if (!d_site_variable(c, site, (struct site_variable){ .number = n + 1 },
			     &d_long, value))
		d_fail(c, c->code.b.at, NULL,
		       "argument %u of %s is where no probe can read it: %s", n,
		       site->mark->name, site->mark->operands.items[n]);
	return true;
}

static struct ir_value mark_argument(struct compiler *c,
				     const struct site *site, unsigned int n)
{
	struct value value = d_number(&d_long, 0);

	mark_typed(c, site, n, &value);
	return value.ir;
}

const struct provider d_usdt_provider = { .search = search_marks,
					  .raw = mark_argument,
					  .typed = mark_typed,
					  .raw_by_site = true };
