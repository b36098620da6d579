/* SPDX-License-Identifier: GPL-2.0 */
/* SystemTap's probe points: from a list of components to sites. */
#ifndef SONDE_LANG_STAP_POINTS_POINT_H
#define SONDE_LANG_STAP_POINTS_POINT_H

#include "base/vec.h"
#include "compiler/probes/points.h"

enum point_argument {
	POINT_PLAIN,
	POINT_STRING,
	POINT_NUMBER,
};

/* One component: name, name("string") or name(number). A name may be a glob. */
struct point_part {
	const char *name;
	enum point_argument argument;
	const char *string;
	int64_t number;
};

/* What a point says about when its handler runs, apart from its sites. */
struct point_timing {
	int64_t sequence; /* begin(N), end(N), error(N): the lowest runs first */
	bool oneshot; /* a begin probe that calls exit() when it is done */
	bool never; /* check its handler, but attach nothing */
};

struct resolved_point {
	struct site_list list; /* each site is named as pp() and -l show it */
	struct point_timing timing;
};

/*
 * Returns 0 with at least one site, or -1. The error's index is that of the
 * component at fault, or -1 for the whole point.
 */
int point_resolve(struct points *points, const struct point_part *parts,
		  size_t count, struct resolved_point *resolved,
		  struct point_error *error);

/* Appends @part as a script writes it, after a dot unless @text is empty. */
void point_spell_part(struct arena *arena, struct buffer *text,
		      const struct point_part *part);

#endif
