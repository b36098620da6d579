// SPDX-License-Identifier: GPL-2.0
#include "stap/point_query.h"

static enum sonde_probe_kind accept_return(struct query *q)
{
	return query_accept(q, "return", POINT_PLAIN) ?
		       SONDE_PROBE_SYSCALL_RETURN :
		       SONDE_PROBE_SYSCALL;
}

static void add_call(struct query *q, enum sonde_probe_kind kind,
		     unsigned int number, bool compat)
{
	struct site *site = query_add(q, kind);

	site->desc.value = number;
	if (compat)
		site->desc.flags = SONDE_PROBE_COMPAT;
	site->syscall = syscall_name(number, compat);
	site->function = arena_printf(q->arena, "sys_%s", site->syscall);
	site->module = "kernel";
	site->pp = arena_printf(q->arena, "%s.%s%s", q->parts[0].name,
				site->syscall,
				kind == SONDE_PROBE_SYSCALL ? "" : ".return");
}

static int no_such_call(struct query *q, const struct point_part *call)
{
	struct suggestion near = { .wanted = call->name };

	for (unsigned int number = 0; number < SONDE_MAX_SYSCALLS; number++)
		if (syscall_name(number, false))
			suggest(&near, syscall_name(number, false));
	point_absent(q->error, query_index(q, call),
		     "no system call matches '%s'", call->name);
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
	for (int compat = 0; compat < 2; compat++) {
		for (unsigned int n = 0; n < SONDE_MAX_SYSCALLS; n++) {
			const char *name = syscall_name(n, compat);

			if (name && point_matches(call->name, name))
				add_call(q, kind, n, compat);
		}
	}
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
