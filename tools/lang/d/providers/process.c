// SPDX-License-Identifier: GPL-2.0
/* pidPID:FILE:FUNCTION:entry and :return, and a program's own NAMEPID:FILE:FUNCTION:MARK. */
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
	const char *digits;
	uint32_t pid;
};

/* A provider's own name may end in digits too, as "python3" and then the target. */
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
				 digits, strtoul(digits, NULL, 10) };
}

static const char *file_name(const struct site *site)
{
	return basename(site->module);
}

/* As "libc" stands for "libc.so.6". */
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
	const struct d_request *request = s->c->request;
	const char *path = request->env.command;
	struct arena *arena = s->c->arena;
	int fd;

	if (!path || pid != request->env.target) {
		fd = procfs_open(0, procfs_path(arena, (pid_t)pid, "exe"), 0);
		if (fd < 0)
			return false;
		path = procfs_name(arena, fd);
		close(fd);
	}
	return path && d_matches(s, D_MODULE, basename(path)) &&
	       !strpbrk(d_pattern(s, D_MODULE), "*?[");
}

/* Calls @offer for each site of the point that ends in @tail. */
static void search_files(struct search *s, const struct process *process,
			 const struct point_part *tail, size_t count,
			 void (*offer)(struct search *s,
				       const struct process *process,
				       const struct site *site))
{
	const struct d_request *request = s->c->request;
	const char *module = d_pattern(s, D_MODULE);
	struct point_part parts[4] = { { .name = "process",
					 .argument = POINT_NUMBER,
					 .number = process->pid } };

	/* A command has not been run yet, so its files go by name. */
	if (request->env.command && process->pid == request->env.target)
		parts[0].argument = POINT_PLAIN;
	for (size_t library = 0; library <= !!strcmp(module, "a.out");
	     library++) {
		struct site_list list;

		/* What the program refuses is no matter if a library is meant. */
		s->named = library || !strcmp(module, "*") ||
			   !strcmp(module, "a.out") ||
			   names_program(s, process->pid);
		memcpy(parts + 1 + library, tail, count * sizeof(*tail));
		if (library)
			parts[1] =
				(struct point_part){ .name = "library",
						     .argument = POINT_STRING,
						     .string = module };
		list = d_resolve_point(s, parts, 1 + library + count);
		for (size_t i = 0; i < list.count; i++) {
			list.sites[i].desc.flags &= ~SONDE_PROBE_DESCENDANTS;
			if (library || d_matches(s, D_MODULE, "a.out") ||
			    names_file(s, file_name(&list.sites[i])))
				offer(s, process, &list.sites[i]);
		}
	}
}

static void offer_function(struct search *s, const struct process *process,
			   const struct site *site)
{
	const char *const fields[] = {
		arena_printf(s->c->arena, "pid%u", process->pid),
		file_name(site), site->function,
		site_returns(site) ? "return" : "entry"
	};

	d_offer(s, fields,
		(struct probe_site){ .site = *site,
				     .provider = &d_pid_provider });
}

static void search_pid(struct search *s)
{
	static const char *const sides[] = { "entry", "return" };
	struct process process = process_of(s);

	if (!strcmp(process.prefix, "pid*") && !process.pid)
		process.pid = s->c->env->target;
	else if (strcmp(process.prefix, "pid") != 0)
		return;
	s->known = true;
	s->hint =
		"write pid$target:FILE:FUNCTION:entry or :return; offsets are not supported, and a stripped file has few names";
	for (size_t i = 0; process.pid && i < ARRAY_SIZE(sides); i++) {
		const struct point_part tail[] = {
			{ .name = "function",
			  .argument = POINT_STRING,
			  .string = d_pattern(s, D_FUNCTION) },
			{ .name = i ? "return" : "call" },
		};

		if (d_matches(s, D_NAME, sides[i]))
			search_files(s, &process, tail, ARRAY_SIZE(tail),
				     offer_function);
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
		       "Go passes arguments in its own way");
	sp = ir_compute(b, IR_LONG, SONDE_OP_REGISTER, arch_register_sp,
			IR_NO_VALUES);
	return ir_compute(
		b, IR_LONG, SONDE_OP_READ_USER, sizeof(uint32_t),
		IR_VALUES(ir_binary(b, IR_ADD, sp,
				    ir_number(arch_compat_argument(n)))));
}

const struct provider d_pid_provider = { .name = NULL,
					 .search = search_pid,
					 .raw = pid_argument,
					 .typed = d_function_typed };

static void offer_mark(struct search *s, const struct process *process,
		       const struct site *site)
{
	struct arena *arena = s->c->arena;
	const char *const fields[] = {
		arena_printf(arena, "%s%u", site->mark->provider, process->pid),
		file_name(site), site->function,
		usdt_dashed(arena, site->mark->name)
	};

	if (d_matches(s, D_FUNCTION, site->function))
		d_offer(s, fields,
			(struct probe_site){ .site = *site,
					     .provider = &d_usdt_provider });
}

static void search_marks(struct search *s)
{
	struct process process = process_of(s);
	const struct point_part tail[] = {
		{ .name = "provider",
		  .argument = POINT_STRING,
		  .string = process.prefix },
		{ .name = "mark",
		  .argument = POINT_STRING,
		  .string = d_pattern(s, D_NAME) },
	};
	size_t length = strlen(process.prefix);

	if (s->known || !length)
		return;
	/* With a target, "NAME*" means its. */
	if (!process.pid && length > 1 && process.prefix[length - 1] == '*')
		process.pid = s->c->env->target;
	if (!process.pid)
		return;
	s->hint =
		"'sonde dtrace -l -P \"*$target\"', with -p or -c, lists a program's own probes";
	search_files(s, &process, tail, ARRAY_SIZE(tail), offer_mark);
}

static bool mark_typed(struct compiler *c, const struct site *site,
		       unsigned int n, struct value *value)
{
	if (n >= site->mark->operands.count)
		return false;
	if (!d_site_variable(c, site, arena_printf(c->arena, "arg%u", n + 1),
			     value))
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

const struct provider d_usdt_provider = { .name = NULL,
					  .search = search_marks,
					  .raw = mark_argument,
					  .typed = mark_typed,
					  .raw_by_site = true };
