/* SPDX-License-Identifier: GPL-2.0 */
/* The search for the sites of one query. Each kind has a file in this folder. */
#ifndef SONDE_COMPILER_PROBES_FIND_SEARCH_H
#define SONDE_COMPILER_PROBES_FIND_SEARCH_H

#include "compiler/probes/points.h"
#include "host/kernel/kernel.h"
#include "host/process/binaries.h"

/* One file of a process to search. */
struct process_file {
	struct binary *binary;
	struct binary *executable; /* itself, or the program that loads it */
	const struct site_program *program;
};

struct site_search {
	struct points *points;
	struct arena *arena;
	const struct point_query *query;
	struct site_list sites;
	struct point_error *error;

	/* In processes. */
	uint32_t pid; /* whose hits count, or 0 for all */
	bool is_target; /* @pid is the session's target, and not from the query */
	VEC(struct process_file) files;
	struct buffer left_out; /* the first few matches, with the reasons */
	size_t left_out_count;
};

/* The result is valid until the next site is added. */
struct site *search_add(struct site_search *s, enum sonde_probe_kind kind);
void search_warn(struct site_search *s, const char *format, ...)
	PRINTF_LIKE(2, 3);
/* Whether the query covers @module, which is "kernel" for the kernel itself. */
bool search_covers(const struct site_search *s, const char *module);

/* Each adds at least one site and returns 0, or returns -1. */
int find_timer(struct site_search *s);
int find_perf_event(struct site_search *s);
int find_functions(struct site_search *s);
int find_tracepoints(struct site_search *s);
int find_syscalls(struct site_search *s);
int find_in_process(struct site_search *s);

/* process.c. Adds a site in @file, or in none. NULL if there are too many files. */
struct site *process_add(struct site_search *s, const struct process_file *file,
			 enum sonde_probe_kind kind);
/* Leaves out a match that cannot be probed. Unless @wild, that is an error. */
int process_reject(struct site_search *s, bool wild, const char *name,
		   const char *why, const char *hint);
/* "/bin/ls", or "any of 3 files", for messages. */
const char *process_files_text(const struct site_search *s);

int find_user_functions(struct site_search *s);
int find_marks(struct site_search *s);

/* user_hazards.c. Each gives NULL, or why a return probe would do harm. */
/* @symbol is the first of @aliases symbols at one address. */
const char *user_return_hazard(struct binary *binary,
			       const struct binary_symbol *symbol,
			       size_t aliases);
/* The checks that need only a name, which is all that a PLT stub has. */
const char *user_name_hazard(const char *name);
/* Something that the program may do, anywhere, and that would then kill it. */
const char *user_return_risk(struct binary *binary);

/* user_mappings.c. NULL, or why a probe at @address could never fire. */
const char *user_copy_hazard(struct site_search *s, const struct binary *binary,
			     uint64_t address);
#define USER_COPY_HINT \
	"restart it without its huge-page text, or look at it with 'sonde profile'"
/* Warns if the target processes have none of the search's files mapped. */
void user_warn_if_unmapped(struct site_search *s);

#endif
