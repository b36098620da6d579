/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The data that a handler can reach at a site: parameters, results and globals.
 *
 * Looking one up gives an object, which has a C type and a location. A front end
 * steps from there through members and elements, by its own language's rules,
 * and ends with object_load() or object_address(). The object's plan then
 * computes the value.
 */
#ifndef SONDE_COMPILER_PROBES_VARIABLE_H
#define SONDE_COMPILER_PROBES_VARIABLE_H

#include "compiler/probes/plan.h"
#include "compiler/probes/points.h"

struct syscall_arg;

enum object_storage {
	OBJECT_VALUE, /* at @offset in the value that the plan gives */
	OBJECT_MEMORY, /* at @offset from the address that the plan gives */
	OBJECT_ARGS, /* at @offset in the words of SONDE_OP_ARG, end to end */
	OBJECT_REGISTERS, /* at @offset in the two of those that @words names */
	OBJECT_RESULT, /* at @offset in the value that is being returned */
};

struct site_object {
	const struct ctype *type; /* NULL if it is not known */
	enum object_storage storage;
	int words[2]; /* ARCH_NO_WORD for a half that no probe can see */
	uint64_t offset; /* in bits */
	uint32_t bits; /* of a bit-field, or 0 */
	struct access_plan plan;
};

/* These work on objects that have types. Those that can fail return 0 or -1. */
void object_member(struct site_object *object, const struct member *member);
/* From a pointer to what it points to. */
int object_dereference(struct site_object *object, struct point_error *error);
/* Moves on by indexes[@slot] objects of its own type. */
int object_index(struct points *points, struct site_object *object,
		 unsigned int slot, struct point_error *error);
int object_load(struct site_object *object, struct point_error *error);
int object_address(struct site_object *object, struct point_error *error);

/* A parameter, or the result. */
struct site_variable {
	const char *name; /* NULL if it has none */
	unsigned int number; /* a parameter's position from 1, or 0 */
	bool is_result;
	const char *type; /* as C writes it */
};

NAMED_VEC(site_variables, struct site_variable);

/* Those that can be read at @site: the result first, then in order. */
struct site_variables site_list_variables(struct points *points,
					  const struct site *site);
/*
 * Finds the result, or else a parameter by @wanted's name or, failing that, its
 * number. Fails with REASON_NO_MATCH if the site has no such variable. With no
 * prototype to go by, a number gives the register, without a type.
 */
int site_find_variable(struct points *points, const struct site *site,
		       struct site_variable wanted, struct site_object *object,
		       struct point_error *error);

/*
 * Globals. Each fails with REASON_NO_MATCH if there is no such variable.
 *
 * A kernel variable is in @module, or "kernel". It has no type if BTF gives
 * none. With @this_cpu, a per-CPU variable is the current CPU's copy.
 */
int find_kernel_global(struct points *points, const char *module,
		       const char *name, bool this_cpu,
		       struct site_object *object, struct point_error *error);
/* The module, or "kernel", with a global that @site's code can see, or NULL. */
const char *site_global_owner(struct points *points, const struct site *site,
			      const char *name);
/*
 * In the program or library at @path, or with NULL in the one that @site is in.
 * @source picks among static variables by their file. It and @site may be NULL.
 */
int find_user_global(struct points *points, const struct site *site,
		     const char *path, const char *name, const char *source,
		     struct site_object *object, struct point_error *error);

/* Likewise for a type, of one of @kinds. NULL after an error. */
const struct ctype *find_user_type(struct points *points,
				   const struct site *site, const char *path,
				   const char *name, uint32_t kinds,
				   struct point_error *error);

/* The arguments of a system call. It has none if @site is for all calls. */
const struct syscall_args *site_syscall_args(struct points *points,
					     const struct site *site);
/* Whether they are unknown for lack of tracefs. Sets missed_tracefs. */
bool site_misses_tracefs(struct points *points, const struct site *site);
void plan_syscall_argument(struct access_plan *plan, const struct site *site,
			   const struct syscall_arg *arg);

#endif
