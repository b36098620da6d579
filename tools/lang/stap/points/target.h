/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What SystemTap calls target variables: $name, @var() and @cast(), and the
 * chains of '->' and '[]' that follow them. This works on names and not on the
 * syntax tree, so an error's index is that of the access at fault, or -1.
 */
#ifndef SONDE_LANG_STAP_POINTS_TARGET_H
#define SONDE_LANG_STAP_POINTS_TARGET_H

#include "compiler/probes/variable.h"

/* Either @text, or what @plan gives, formatted by printf's @conversion. */
struct pretty_piece {
	const char *text;
	const struct access_plan *plan;
	char conversion;
	bool user; /* for 's': the string is known to be in user memory */
	uint32_t most; /* for 's': its greatest length */
};

/* An object as text. One without a type has no pieces, only its plan. */
struct pretty_text {
	unsigned int level; /* 0 for a number in hex, 1 for "$", 2 for "$$" */
	long left; /* characters; no pieces are added once it is used up */
	struct pretty_piece *items;
	size_t count, room; /* as in a VEC */
};

/* One lookup. Set the first group of fields, and zero the rest. */
struct target {
	struct points *points;
	const struct site *site; /* NULL if there is none */
	const char *const *members; /* ->member, or NULL for an [index] */
	size_t count;
	bool address; /* &$x->y */
	struct pretty_text *pretty; /* if set, gets the object as text */

	struct site_object object; /* in the end, its plan gives the value */
	const struct ctype *pointee; /* what that value points to, or NULL */
	struct point_error error;
};

/* $name, $return or $argN, at a site; @name comes without its '$'. */
int target_variable(struct target *t, const char *name);
/* @var("name[@file]"[, "module"]); @module may be NULL. */
int target_var(struct target *t, const char *text, const char *module);
/* @cast(x, "type"[, "module"]). The plan starts from the pointer x. */
int target_cast(struct target *t, const char *type, const char *module);
/* Likewise, from a pointer to an inferred @type, which is NULL if unknown. */
int target_follow(struct target *t, const struct ctype *type);

struct target_name {
	const char *name; /* "$count", or "name" for a preset */
	const char *type; /* "size_t"; "long" or "string" for a preset */
};

NAMED_VEC(target_names, struct target_name);

/* The variables of a site, for -L and $$parms. */
struct target_names target_list(struct points *points, const struct site *site);

/* N for "argN", or else 0. */
unsigned int target_arg_number(const char *name);

/* chain.c. Follows the chain from the object, or with @pointed_at its address. */
int follow_chain(struct target *t, bool pointed_at);

/* pretty.c. With @may_follow, "$" shows what a pointer points to. */
int pretty_print(struct target *t, bool may_follow);

#endif
