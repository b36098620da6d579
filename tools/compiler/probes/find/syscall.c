// SPDX-License-Identifier: GPL-2.0
/* Finds system calls by name, in the tables for 64-bit and 32-bit programs. */
#include <string.h>

#include "arch/arch.h"
#include "compiler/probes/find/search.h"

static struct site *add_call(struct site_search *s, const char *name,
			     uint64_t number, bool compat)
{
	struct site *site = search_add(s, s->query->returns ?
						  SONDE_PROBE_SYSCALL_RETURN :
						  SONDE_PROBE_SYSCALL);

	site->desc.value = number;
	site->desc.flags = compat ? SONDE_PROBE_COMPAT : 0;
	site->syscall = name;
	site->module = "kernel";
	if (name)
		site->function = arena_printf(s->arena, "sys_%s", name);
	return site;
}

static bool is_wanted(const struct point_query *q, const char *name)
{
	for (const char *const *alias = q->aliases; alias && *alias; alias++)
		if (!strcmp(*alias, name))
			return true;
	return point_matches(q->name, name);
}

static void add_calls(struct site_search *s, bool compat)
{
	const struct point_query *q = s->query;

	for (unsigned int n = 0; n < SONDE_MAX_SYSCALLS; n++) {
		const char *name = syscall_name(n, compat);

		if (!name || !is_wanted(q, name))
			continue;
		/* A wildcard has sites for the subcalls, so must not count them twice. */
		add_call(s, name, n, compat)->socketcall =
			q->socketcalls && !strcmp(name, "socketcall") &&
			strcmp(q->name, name) != 0;
	}
}

static void add_subcalls(struct site_search *s)
{
	int number = syscall_number("socketcall", true);

	for (size_t i = 0; number >= 0 && arch_socketcalls[i]; i++) {
		struct site *site;

		if (!point_matches(s->query->name, arch_socketcalls[i]))
			continue;
		site = add_call(s, arch_socketcalls[i], number, true);
		site->socketcall = true;
		site->subcall = i + 1;
	}
}

static int no_such_call(struct site_search *s)
{
	struct suggestion near = { .wanted = s->query->name };

	for (int compat = 0; compat < 2; compat++)
		for (unsigned int n = 0; n < SONDE_MAX_SYSCALLS; n++)
			if (syscall_name(n, compat))
				suggest(&near, syscall_name(n, compat));
	point_fail_for(s->error, FIELD_NAME, REASON_NO_MATCH,
		       "no system call matches '%s'", near.wanted);
	return point_suggest(s->error, near.best);
}

int find_syscalls(struct site_search *s)
{
	if (!s->query->name) {
		add_call(s, NULL, SONDE_SYSCALL_ANY, false);
		return 0;
	}
	add_calls(s, false);
	add_calls(s, true);
	if (s->query->socketcalls)
		add_subcalls(s);
	return s->sites.count ? 0 : no_such_call(s);
}
