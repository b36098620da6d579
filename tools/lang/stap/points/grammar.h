/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parser of probe points. Each family of points, such as timer.*, takes its
 * components, fills in a query, runs it, and names the sites that it finds.
 */
#ifndef SONDE_LANG_STAP_POINTS_GRAMMAR_H
#define SONDE_LANG_STAP_POINTS_GRAMMAR_H

#include "lang/stap/points/point.h"

/*
 * Every component that was tried in vain at the current position is remembered,
 * so the grammar itself gives the hint after a syntax error.
 */
struct point_parser {
	struct points *points;
	struct arena *arena;
	const struct point_part *parts;
	size_t count;
	size_t next;
	VEC(struct point_part) expected;
	struct point_query query;
	const struct point_part *origins[POINT_FIELDS]; /* of its fields */
	struct site_list list;
	struct point_timing timing;
	struct point_error *error;
};

/* Takes the next component if it is this one. */
const struct point_part *point_accept(struct point_parser *p, const char *name,
				      enum point_argument argument);
/* Fails at the next component, or for the lack of one. */
int point_unexpected(struct point_parser *p);
/*
 * Fails unless all components were taken. Then runs the query, and names the
 * sites as the point was written.
 */
int point_finish(struct point_parser *p);
/* Takes what may follow function("NAME"), and "@FILE" off the name. */
int point_function_suffix(struct point_parser *p,
			  const struct point_part *function);

static inline int point_index(const struct point_parser *p,
			      const struct point_part *part)
{
	return part ? (int)(part - p->parts) : -1;
}

static inline const char *point_return_text(const struct point_parser *p)
{
	return p->query.returns ? ".return" : "";
}

/* The families. Each starts after the component that selects it. */
int point_timer(struct point_parser *p);
int point_perf(struct point_parser *p);
int point_kernel(struct point_parser *p, const struct point_part *module,
		 bool kprobe);
int point_syscall(struct point_parser *p);
int point_syscall_any(struct point_parser *p);
int point_process(struct point_parser *p, const struct point_part *process);

#endif
