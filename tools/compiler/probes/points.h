/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Probe points, and the variables that can be seen at them.
 *
 * Points are spelt as in SystemTap, which can name every kind. This works on
 * names and not on a syntax tree, so a failure says which component or step is at
 * fault and the front end adds the position. Symbols and types are read when
 * first needed. Whatever is returned lives as long as the struct points.
 */
#ifndef SONDE_COMPILER_PROBES_POINTS_H
#define SONDE_COMPILER_PROBES_POINTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/program.h"

struct binary;
struct debuginfo;
struct points;
struct types;
struct usdt_mark;

struct point_error {
	/* The component or access at fault; -1 for the whole, or the $name. */
	int index;
	/* Well formed but not there: what '?', '!' and @defined ask about. */
	bool absent;
	char text[256];
	char hint[256]; /* or "" */
};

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

/* A program, as a handler can tell it from others. */
struct site_program {
	int64_t inode;
	int64_t size;
	bool unwanted; /* all others count instead */
};

/* One place where a handler will run. */
struct site {
	/*
	 * The compiler adds handler, cookie and args, and for a tracepoint the
	 * index of @tracepoint as its value.
	 */
	struct sonde_probe_desc desc;
	const char *tracepoint;
	const char *pp; /* canonical, as pp() and -l give it */
	const char *function; /* for ppfunc(), or "" */
	const char *module; /* "kernel", a module's name, a path, or "" */
	const struct site_program *program; /* the only one whose hits count */
	const struct usdt_mark *mark;
	int64_t sequence; /* begin(N), end(N), error(N): the lowest runs first */
	bool oneshot; /* a begin probe that calls exit() when it is done */
	bool stub; /* of the PLT */
	bool foreign; /* ARG does not know its calling convention */
	bool socketcall; /* only its hits that stand for @subcall count */
	uint8_t subcall; /* as SYS_CONNECT; 0 for those that stand for none */
	bool never; /* check its handler, but attach nothing */

	/* For point*.c and target*.c alone. */
	const char *symbol;
	const char *syscall;
	bool past_entry; /* so the registers no longer hold the parameters */
	bool ambiguous; /* its module has other functions of that symbol */
	struct binary *binary;
	uint64_t address; /* in that file */
	bool clone; /* of a user function, with a signature of its own */
};

static inline bool site_returns(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_RETURN ||
	       site->desc.kind == SONDE_PROBE_USER_RETURN ||
	       site->desc.kind == SONDE_PROBE_SYSCALL_RETURN;
}

struct site_list {
	struct site *sites;
	size_t count;
	const char *const *warnings;
	size_t warning_count;
};

/* Gives at least one site and 0, or -1 and the reason. */
int point_resolve(struct points *points, const struct point_part *parts,
		  size_t count, struct site_list *list,
		  struct point_error *error);

/* Each step works on one integer. A variable's plan starts from 0. */
enum target_op {
	TARGET_ARG, /* x = ARG n; n may be SONDE_ARG_RESULT */
	TARGET_CONTEXT, /* x = CONTEXT n */
	TARGET_ARG_HIGH, /* x |= ARG n << 32 */
	TARGET_ADD, /* x += n */
	TARGET_INDEX, /* x += n * the value of accesses[m]'s index */
	TARGET_READ, /* x = the n bytes of kernel memory at x, >> m */
	TARGET_BITS, /* x = the m bits of x from bit n up, zero-extended */
	TARGET_SIGNED_BITS, /* likewise, sign-extended */
	TARGET_REGISTER, /* x += m * REGISTER n */
	TARGET_READ_USER, /* x = the n bytes of user memory at x, >> m */
	TARGET_SCALE, /* x *= n */
};

struct target_step {
	int64_t n;
	uint32_t m;
	uint32_t op; /* enum target_op */
};

#define TARGET_MAX_STEPS 40

/* Unused steps are zero, so memcmp() tells whether two plans are equal. */
struct target_plan {
	uint32_t count;
	uint32_t args; /* the least sonde_probe_desc.args that it needs */
	struct target_step steps[TARGET_MAX_STEPS];
};

/* ->member, or with a NULL member [index], whose value the compiler has. */
struct target_access {
	const char *member;
};

/* A C type. Without @types, it is not known. */
struct target_type {
	struct types *types;
	struct debuginfo *debuginfo; /* whose types these are, for user data */
	uint32_t id;
};

/* Either @text, or what @plan gives, by printf's @conversion. */
struct target_piece {
	const char *text;
	const struct target_plan *plan;
	char conversion;
	bool user; /* for 's', where the string lies */
	uint32_t most; /* and the most bytes that it has */
};

/* An object as text. With no pieces, it has no type, and the plan is all. */
struct target_show {
	unsigned int level; /* 0 for a number in hex, 1 for "$", 2 for "$$" */
	long left; /* in characters; pieces stop once it is surely used up */
	struct target_piece *items;
	size_t count;
	size_t room;
};

struct target_path {
	const struct target_access *accesses;
	size_t count;
	bool address; /* &$x->y */
	bool in_place; /* the plan gives the object's address, as it is used */
	struct target_type *pointee; /* if set, gets what the result points to */
	struct target_type *type; /* if set, gets the object's own type */
	struct target_show *show; /* if set, gets the object as text */
};

/* $name, $return or $argN; @name comes without its '$'. */
int target_variable(struct points *points, const struct site *site,
		    const char *name, const struct target_path *path,
		    struct target_plan *plan, struct point_error *error);

/*
 * @cast(x, "type"[, "module"]); @site and @module may be NULL. This plan starts
 * from the pointer that the script gave.
 */
int target_cast(struct points *points, const struct site *site,
		const char *type, const char *module,
		const struct target_path *path, struct target_plan *plan,
		struct point_error *error);

/* Likewise, from a pointer to a @type that an earlier plan gave. */
int target_follow(struct points *points, struct target_type type,
		  const struct target_path *path, struct target_plan *plan,
		  struct point_error *error);
bool target_same_type(struct target_type a, struct target_type b);
struct target_type target_task_type(struct points *points);

/* @var("name[@file]"[, "module"]); @site and @module may be NULL. */
int target_var(struct points *points, const struct site *site, const char *text,
	       const char *module, const struct target_path *path,
	       struct target_plan *plan, struct point_error *error);

enum preset_kind {
	PRESET_NONE, /* an ordinary local variable */
	PRESET_TEXT, /* the string @text, which may differ from site to site */
	PRESET_NUMBER,
	PRESET_STRING,
};

/*
 * A number or a string is what @plan gives, or else what the library's @function
 * makes of @detail and of that, where there are such. Sites that differ only in
 * @text or @detail share their code.
 */
struct preset {
	enum preset_kind kind;
	const char *text;
	struct target_plan plan;
	const char *function;
	bool detailed;
	int64_t detail;
};

/*
 * Whether the site gives the script variable @name a first value, as system
 * calls do with name, retval and their arguments. Finding the arguments reads
 * a file for each call, so ask only about locals that may be read unassigned.
 */
enum preset_kind target_preset(struct points *points, const struct site *site,
			       const char *name, struct preset *preset);

struct target_name {
	const char *name; /* "$count", or "name" for a preset */
	const char *type; /* "size_t"; "long" or "string" for a preset */
};

/* The variables of a site, for -L and $$parms. Returns how many. */
size_t target_list(struct points *points, const struct site *site,
		   const struct target_name **names);

struct kernel;

/* @kretactive is -D KRETACTIVE, or 0. */
struct points *points_new(struct kernel *kernel, uint32_t kretactive);
/* Closes the files of process probes too, so it must follow SONDE_IOC_LOAD. */
void points_free(struct points *points);

void points_set_kretactive(struct points *points, uint32_t kretactive);
struct kernel *points_kernel(const struct points *points);

/* Keeps process probes to @target's family. @command is its program, or NULL. */
void points_filter_process(struct points *points, uint32_t target,
			   const char *command);
/* Without a target, names mean the files of this cgroup's processes. May be NULL. */
void points_filter_cgroup(struct points *points, const char *path);

/* A script asked for a system call's argument, and tracefs was not there. */
bool points_missed_tracefs(const struct points *points);

#endif
