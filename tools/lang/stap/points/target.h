/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What SystemTap calls target variables: $name, @var() and @cast(), and the
 * chains of '->' and '[]' that follow them. This works on names and not on the
 * syntax tree, so an error's index is that of the access at fault, or -1.
 */
#ifndef SONDE_LANG_STAP_POINTS_TARGET_H
#define SONDE_LANG_STAP_POINTS_TARGET_H

#include "compiler/probes/variable.h"

/* ->member, or with a NULL member [index], whose value the compiler has. */
struct target_access {
	const char *member;
};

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
	size_t count;
	size_t room;
};

struct target_path {
	const struct target_access *accesses;
	size_t count;
	bool address; /* &$x->y */
	const struct ctype **pointee; /* if set, gets what the result points to */
	struct pretty_text *pretty; /* if set, gets the object as text */
};

/* $name, $return or $argN; @name comes without its '$'. */
int target_variable(struct points *points, const struct site *site,
		    const char *name, const struct target_path *path,
		    struct access_plan *plan, struct point_error *error);

/* @var("name[@file]"[, "module"]); @site and @module may be NULL. */
int target_var(struct points *points, const struct site *site, const char *text,
	       const char *module, const struct target_path *path,
	       struct access_plan *plan, struct point_error *error);

/*
 * @cast(x, "type"[, "module"]); @site and @module may be NULL. This plan starts
 * from the pointer that the script gave.
 */
int target_cast(struct points *points, const struct site *site,
		const char *type, const char *module,
		const struct target_path *path, struct access_plan *plan,
		struct point_error *error);

/* Likewise, from a pointer to an inferred @type, which is NULL if unknown. */
int target_follow(struct points *points, const struct ctype *type,
		  const struct target_path *path, struct access_plan *plan,
		  struct point_error *error);

struct target_name {
	const char *name; /* "$count", or "name" for a preset */
	const char *type; /* "size_t"; "long" or "string" for a preset */
};

NAMED_VEC(target_names, struct target_name);

/* The variables of a site, for -L and $$parms. Returns how many. */
size_t target_list(struct points *points, const struct site *site,
		   const struct target_name **names);

/* N for "argN", or else 0. */
unsigned int target_arg_number(const char *name);

/* chain.c. Follows @path from @object, or with @pointed_at from its address. */
int follow_chain(struct points *points, struct site_object *object,
		 bool pointed_at, const struct target_path *path,
		 struct access_plan *plan, struct point_error *error);

/* pretty.c. With @may_follow, "$" shows what a pointer points to. */
int pretty_print(struct points *points, struct site_object *object,
		 bool may_follow, struct pretty_text *out,
		 struct point_error *error);

#endif
