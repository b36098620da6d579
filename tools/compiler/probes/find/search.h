/* SPDX-License-Identifier: GPL-2.0 */
/* The search for the sites of one query. Each kind has a file in this folder. */
#ifndef SONDE_COMPILER_PROBES_FIND_SEARCH_H
#define SONDE_COMPILER_PROBES_FIND_SEARCH_H

#include "compiler/probes/state.h"

struct site_search {
	struct points *points;
	struct arena *arena;
	const struct point_query *query;
	VEC(struct site) sites;
	VEC(const char *) warnings;
	struct point_error *error;
};

/* The result is valid until the next site is added. */
struct site *search_add(struct site_search *s, enum sonde_probe_kind kind);
/* Whether the query covers @module, which is "kernel" for the kernel itself. */
bool search_covers(const struct site_search *s, const char *module);

/* Each adds at least one site and returns 0, or returns -1. */
int find_timer(struct site_search *s);
int find_perf_event(struct site_search *s);
int find_functions(struct site_search *s);
int find_tracepoints(struct site_search *s);
int find_syscalls(struct site_search *s);
int find_in_process(struct site_search *s);

#endif
