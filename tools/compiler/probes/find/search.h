/* SPDX-License-Identifier: GPL-2.0 */
/* What the families of probe points share. For point*.c and target*.c. */
#ifndef SONDE_COMPILER_PROBES_FIND_SEARCH_H
#define SONDE_COMPILER_PROBES_FIND_SEARCH_H

#include "base/diag.h"
#include "base/vec.h"
#include "compiler/probes/points.h"
#include "host/kernel/kernel.h"
#include "host/process/binaries.h"

struct points {
	struct arena arena;
	struct kernel *kernel;
	uint32_t kretactive;
	bool missed_tracefs;
	uint32_t target;
	const char *command;
	const char *cgroup;
	struct binaries binaries;
	struct map probed_files;
	struct map file_uses;
	struct map warned;
};

struct offer {
	const char *name;
	enum point_argument argument;
};

/*
 * A probe point being parsed. Whatever was tried in vain at the next component
 * is remembered, so the grammar also gives the hint for a mistake.
 */
struct query {
	struct points *points;
	struct arena *arena;
	const struct point_part *parts;
	size_t count;
	size_t next;
	VEC(struct offer) offers;
	VEC(struct site) sites;
	VEC(const char *) warnings;
	struct point_error *error;
	bool exported; /* the point has .exported */
};

/* Takes the next component if it is this one. */
const struct point_part *query_accept(struct query *q, const char *name,
				      enum point_argument argument);
/* Fails at the next component, or for the lack of one. */
int query_unexpected(struct query *q);
/* Fails unless all components were taken. */
int query_end(struct query *q);
/* Takes the rest of a function's point. @maxactive is 0 if it gives none. */
int query_call_suffix(struct query *q, bool *returns, uint32_t *maxactive);
/* Takes "@FILE" off *@pattern. *@file is NULL if there is none. */
int query_split_source(struct query *q, int index, const char **pattern,
		       const char **file);
/* Adds a site whose pp() is the point as written. Valid until the next. */
struct site *query_add(struct query *q, enum sonde_probe_kind kind);

static inline int query_index(const struct query *q,
			      const struct point_part *part)
{
	return (int)(part - q->parts);
}

void point_set_error(struct point_error *error, int index, bool absent,
		     const char *format, ...) PRINTF_LIKE(4, 5);
void point_set_hint(struct point_error *error, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* An analyser cannot see into variadic functions, so the -1 is given here. */
#define FAILING(call) \
	({            \
		call; \
		-1;   \
	})
#define point_fail(error, index, ...) \
	FAILING(point_set_error(error, index, false, __VA_ARGS__))
#define point_absent(error, index, ...) \
	FAILING(point_set_error(error, index, true, __VA_ARGS__))
#define point_hint(error, ...) FAILING(point_set_hint(error, __VA_ARGS__))

bool point_is_glob(const char *pattern);
bool point_matches(const char *pattern, const char *name);

/* The modules that a point looks in. */
struct module_scope {
	bool kernel;
	const char *modules; /* a glob, or NULL for none */
	bool kprobe; /* it was written with kprobe.function */
};

/* @module is "kernel" for the kernel's own code. */
bool scope_includes(const struct module_scope *scope, const char *module);

int point_timer(struct query *q);
int point_perf(struct query *q);
int point_process(struct query *q, const struct point_part *process);
int point_function(struct query *q, const struct module_scope *scope,
		   const struct point_part *function);
int point_trace(struct query *q, const struct module_scope *scope,
		const struct point_part *trace);
int point_syscall(struct query *q);
int point_syscall_any(struct query *q);

#endif
