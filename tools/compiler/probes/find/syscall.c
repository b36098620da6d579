// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "arch/arch.h"
#include "compiler/probes/find/search.h"

static enum sonde_probe_kind accept_return(struct query *q)
{
	return query_accept(q, "return", POINT_PLAIN) ?
		       SONDE_PROBE_SYSCALL_RETURN :
		       SONDE_PROBE_SYSCALL;
}

static struct site *add_call(struct query *q, enum sonde_probe_kind kind,
			     const char *name, unsigned int number, bool compat)
{
	struct site *site = query_add(q, kind);

	site->desc.value = number;
	if (compat)
		site->desc.flags = SONDE_PROBE_COMPAT;
	site->syscall = name;
	site->function = arena_printf(q->arena, "sys_%s", name);
	site->module = "kernel";
	site->pp = arena_printf(q->arena, "%s.%s%s", q->parts[0].name, name,
				kind == SONDE_PROBE_SYSCALL ? "" : ".return");
	return site;
}

/* Whether SystemTap's probe @wanted stands for the call @name as well. */
static bool is_variant(const char *wanted, const char *name)
{
	static const char *const variants[][2] = {
		{ "epoll_create", "epoll_create1" },
		{ "eventfd", "eventfd2" },
		{ "fstatat", "newfstatat" },
		{ "getrlimit", "ugetrlimit" },
		{ "inotify_init", "inotify_init1" },
		{ "llseek", "_llseek" },
		{ "pipe", "pipe2" },
		{ "select", "_newselect" },
		{ "signalfd", "signalfd4" },
		{ "sysctl", "_sysctl" },
		{ "umount", "umount2" },
	};
	const char *suffix;

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++)
		if (!strcmp(variants[i][1], name))
			return !strcmp(variants[i][0], wanted);
	if (strncmp(name, wanted, strlen(wanted)) != 0)
		return false;
	/* These have probes of their own there. */
	if (strstr(name, "statfs64") || !strcmp(name, "ftruncate64"))
		return false;
	suffix = name + strlen(wanted);
	return !strcmp(suffix, "32") || !strcmp(suffix, "64") ||
	       !strcmp(suffix, "_time64");
}

/* A wildcard meets each socketcall() once, by the name of what it stands for. */
static void add_calls(struct query *q, enum sonde_probe_kind kind,
		      const char *wanted, bool compat)
{
	for (unsigned int n = 0; n < SONDE_MAX_SYSCALLS; n++) {
		const char *name = syscall_name(n, compat);

		if (!name ||
		    (!point_matches(wanted, name) && !is_variant(wanted, name)))
			continue;
		add_call(q, kind, name, n, compat)->socketcall =
			!strcmp(name, "socketcall") &&
			strcmp(wanted, name) != 0;
	}
}

static void add_subcalls(struct query *q, enum sonde_probe_kind kind,
			 const char *wanted)
{
	for (size_t i = 0; arch_socketcalls[i]; i++) {
		struct site *site;

		if (!point_matches(wanted, arch_socketcalls[i]))
			continue;
		site = add_call(q, kind, arch_socketcalls[i],
				syscall_number("socketcall", true), true);
		site->socketcall = true;
		site->subcall = i + 1;
	}
}

static int no_such_call(struct query *q, const struct point_part *call)
{
	struct suggestion near = { .wanted = call->name };

	for (unsigned int number = 0; number < SONDE_MAX_SYSCALLS; number++)
		if (syscall_name(number, false))
			suggest(&near, syscall_name(number, false));
	point_absent(q->error, query_index(q, call),
		     "no system call matches '%s'", call->name);
	if (!strncmp(call->name, "compat_", strlen("compat_")))
		return point_hint(
			q->error,
			"a call's plain name stands for its 32-bit form too");
	if (near.best)
		return point_hint(q->error, "did you mean '%s'?", near.best);
	return point_hint(q->error, "'sonde list syscall.*' names them all");
}

/* GLOB [ .return ] */
int point_syscall(struct query *q)
{
	const struct point_part *call = q->parts + q->next;
	enum sonde_probe_kind kind;

	if (q->next == q->count || call->argument != POINT_PLAIN) {
		point_fail(q->error, -1, "a system call's name must follow");
		return point_hint(q->error, "as in syscall.read or syscall.*");
	}
	q->next++;
	kind = accept_return(q);
	if (query_end(q))
		return -1;
	add_calls(q, kind, call->name, false);
	add_calls(q, kind, call->name, true);
	add_subcalls(q, kind, call->name);
	return q->sites.count ? 0 : no_such_call(q, call);
}

/* [ .return ] */
int point_syscall_any(struct query *q)
{
	struct site *site = query_add(q, accept_return(q));

	site->desc.value = SONDE_SYSCALL_ANY;
	site->module = "kernel";
	return query_end(q);
}
