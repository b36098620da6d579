// SPDX-License-Identifier: GPL-2.0
/* syscall.NAME and syscall_any, and their returns. */
#include <string.h>

#include "lang/stap/points/grammar.h"

/* The other calls that SystemTap's probe @name stands for, up to a NULL. */
static const char *const *variants_of(struct arena *arena, const char *name)
{
	static const char *const renamed[][2] = {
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
	static const char *const suffixes[] = { "32", "64", "_time64" };
	/* SystemTap has separate probes for the 64-bit forms of these. */
	bool separate = strstr(name, "statfs") || !strcmp(name, "ftruncate");
	VEC(const char *) all = {};

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(renamed[i][0], name))
			vec_push(arena, &all, renamed[i][1]);
	for (size_t i = 0; !separate && i < ARRAY_SIZE(suffixes); i++)
		vec_push(arena, &all,
			 arena_printf(arena, "%s%s", name, suffixes[i]));
	vec_push(arena, &all, NULL);
	return all.items;
}

static int add_hint(struct point_parser *p)
{
	enum point_reason reason = p->error->reason;

	if ((reason == REASON_NO_MATCH || reason == REASON_MISSPELT) &&
	    !strncmp(p->query.name, "compat_", strlen("compat_")))
		return point_hint(
			p->error,
			"a call's plain name stands for its 32-bit form too");
	if (reason == REASON_NO_MATCH)
		point_hint(p->error, "'sonde list syscall.*' names them all");
	return -1;
}

/* GLOB [ .return ] */
int point_syscall(struct point_parser *p)
{
	const struct point_part *call = p->parts + p->next;

	if (p->next == p->count || call->argument != POINT_PLAIN)
		return point_fail(p->error, -1,
				  "as in syscall.read or syscall.*",
				  "a system call's name must follow");
	p->next++;
	p->origins[FIELD_NAME] = call;
	p->query.kind = POINT_SYSCALL;
	p->query.name = call->name;
	p->query.aliases = variants_of(p->arena, call->name);
	p->query.socketcalls = true;
	p->query.returns = point_accept(p, "return", POINT_PLAIN);
	if (point_finish(p))
		return add_hint(p);
	vec_for_each(site, &p->list)
		site->name = arena_printf(p->arena, "%s.%s%s", p->parts[0].name,
					  site->syscall, point_return_text(p));
	return 0;
}

/* [ .return ] */
int point_syscall_any(struct point_parser *p)
{
	p->query.kind = POINT_SYSCALL;
	p->query.returns = point_accept(p, "return", POINT_PLAIN);
	return point_finish(p);
}
