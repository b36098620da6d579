/* SPDX-License-Identifier: GPL-2.0 */
/* Following ->member and [index] through C types. For target*.c. */
#ifndef SONDE_COMPILER_PROBES_VARIABLES_OBJECT_H
#define SONDE_COMPILER_PROBES_VARIABLES_OBJECT_H

#include "compiler/probes/find/search.h"
#include "object/btf.h"

enum walk_place {
	WALK_ARGS, /* at @offset in the probe's arguments, end to end */
	WALK_RESULT, /* at @offset in the value being returned */
	WALK_VALUE, /* at @offset in the plan's value so far */
	WALK_MEMORY, /* at @offset from the plan's value so far */
};

/* An object of type @id, and the plan that leads to it. */
struct target_walk {
	struct points *points;
	struct types *types;
	struct debuginfo *debuginfo; /* whose types these are, for user data */
	const int *words; /* as in struct debug_value, or NULL if end to end */
	uint32_t id;
	enum walk_place place;
	uint64_t offset; /* in bits */
	uint32_t bits; /* of a bit-field, or 0 */
	int index; /* of the access that led here, or -1 */
	bool too_long;
	struct target_plan *plan;
	struct point_error *error;
};

/* Follows @path from the object, and ends the plan. */
int target_walk(struct target_walk *walk, const struct target_path *path);

/* target_show.c. The second tells whether "$" looks through this pointer. */
void target_show(struct target_walk *w, struct target_show *out);
bool target_shows_pointee(const struct target_walk *w);

/* False if the plan is full. */
bool plan_add(struct target_plan *plan, enum target_op op, int64_t n,
	      uint32_t m);

/* The variables of system calls, with the contracts of their namesakes. */
int target_syscall_variable(struct points *points, const struct site *site,
			    const char *name, const struct target_path *path,
			    struct target_plan *plan,
			    struct point_error *error);
size_t target_syscall_list(struct points *points, const struct site *site,
			   const struct target_name **names);

/* Likewise for user functions and marks. */
int target_user_variable(struct target_walk *w, const struct site *site,
			 const char *name, const struct target_path *path);
size_t target_user_list(struct points *points, const struct site *site,
			const struct target_name **names);
/* Makes the object one of the type @name, from the file at @path. */
int target_user_type(struct target_walk *w, const char *path, const char *name,
		     uint32_t kinds);

/* $name, where the site has no such parameter. */
int target_global(struct target_walk *w, const struct site *site,
		  const char *name, const struct target_path *path);
/* Fails for want of the DWARF of the file at @path. */
int target_no_dwarf(struct point_error *error, const char *path);

/* N for "argN", or else 0. */
unsigned int target_arg_number(const char *name);
/* Fails with the nearest of the site's variables as the hint. */
int target_unknown(struct points *points, const struct site *site,
		   const char *name, struct point_error *error);

static inline bool site_is_user_code(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_USER ||
	       site->desc.kind == SONDE_PROBE_USER_RETURN;
}

static inline bool site_is_syscall(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_SYSCALL ||
	       site->desc.kind == SONDE_PROBE_SYSCALL_RETURN;
}

#endif
