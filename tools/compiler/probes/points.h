/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Resolves probe points to sites. A front end parses its own syntax into a
 * struct point_query; nothing here knows how a language spells one.
 *
 * A struct points holds what one compilation has read of the host: symbols,
 * types and open files, each loaded when first needed. Everything that is
 * returned lives as long as it does.
 */
#ifndef SONDE_COMPILER_PROBES_POINTS_H
#define SONDE_COMPILER_PROBES_POINTS_H

#include "compiler/ctype/ctype.h"
#include "compiler/probes/error.h"
#include "compiler/probes/site.h"

struct points {
	struct arena arena;
	struct kernel *kernel;
	struct ctypes types;
	uint32_t kretactive; /* the default for maxactive, or 0 to choose one */
	bool missed_tracefs; /* for a system call's arguments; it is not mounted */

	/* The rest is private to this folder. */
	uint32_t target;
	const char *command;
	const char *cgroup;
	struct binaries *binaries;
	struct map probed_files; /* by descriptor */
	struct map file_uses; /* see find/user_mappings.c */
	struct map warned; /* by text */
};

enum point_kind {
	POINT_BEGIN,
	POINT_END,
	POINT_ERROR,
	POINT_TIMER, /* on one CPU */
	POINT_PROFILE, /* on every CPU */
	POINT_PERF,
	POINT_FUNCTION, /* of the kernel or a module */
	POINT_TRACEPOINT,
	POINT_SYSCALL,
	POINT_USER_FUNCTION,
	POINT_PLT,
	POINT_MARK, /* USDT */
	POINT_PROCESS_BEGIN,
	POINT_PROCESS_END,
};

/* What is wanted. Names are globs. Fields that do not apply stay zero. */
struct point_query {
	enum point_kind kind;
	/* Of functions, tracepoints, marks or system calls; NULL for any call. */
	const char *name;
	const char *group; /* a tracepoint's system, or a mark's provider */
	bool returns; /* the return, not the entry */

	/* Functions. */
	const char *source; /* the file that defines them */
	bool exported; /* only those that are not static */
	bool has_offset; /* one instruction of one kernel function */
	uint64_t offset;
	uint32_t maxactive; /* calls that can await their return; 0 for default */

	/* Kernel functions and tracepoints. */
	bool in_kernel; /* search the kernel itself */
	const char *modules; /* and these modules */

	/* System calls. */
	const char *const *aliases; /* more names; the last is NULL */
	bool socketcalls; /* match what socketcall() multiplexes, by its name */

	/* Processes. With no program and no pid, the session's target is meant. */
	const char *program;
	bool has_pid;
	int64_t pid;
	const char *library; /* search these libraries of the program instead */
	bool without_children; /* hits in the target's descendants do not count */
	bool threads; /* POINT_PROCESS_BEGIN fires for each thread */

	/* Timers, in nanoseconds. A profile with no period uses the tick. */
	uint64_t period;
	uint64_t jitter;

	/* Performance events, as in struct perf_event_attr. */
	uint32_t event_type;
	uint64_t event_config;
	bool frequency; /* @rate is in Hz, and not in events per sample */
	int64_t rate;
};

/* Returns 0 with at least one site, or -1 with none and @error filled in. */
int points_find(struct points *points, const struct point_query *query,
		struct site_list *list, struct point_error *error);

bool point_is_glob(const char *pattern);
bool point_matches(const char *pattern, const char *name);

struct points *points_new(struct kernel *kernel, uint32_t kretactive);
/* Closes the files of process probes too, so it must follow SONDE_IOC_LOAD. */
void points_free(struct points *points);

/*
 * Limits process probes to @target and its descendants. @command is the program
 * that it is about to run, or NULL if it is running already.
 */
void points_filter_process(struct points *points, uint32_t target,
			   const char *command);
/* With no target, look names up as this cgroup's processes do. May be NULL. */
void points_filter_cgroup(struct points *points, const char *path);

#endif
