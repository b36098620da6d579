/* SPDX-License-Identifier: GPL-2.0 */
/* What the searches for sites in processes share. */
#ifndef SONDE_COMPILER_PROBES_FIND_PROCESS_H
#define SONDE_COMPILER_PROBES_FIND_PROCESS_H

#include "compiler/probes/find/search.h"

/* One file to search. */
struct process_file {
	struct binary *binary;
	struct binary *executable; /* itself, or the program that loads it */
	const struct site_program *program;
};

/* The files and processes that a query covers. */
struct process_scope {
	struct site_search *search;
	uint32_t pid; /* whose hits count, or 0 for all */
	bool is_target; /* @pid is the session's target, and not from the query */
	VEC(struct process_file) files;
	struct buffer left_out; /* the first few matches, with the reasons */
	size_t left_out_count;
};

/* Adds a site in @file, which may be NULL. Fails if there are too many files. */
struct site *process_add(struct process_scope *scope,
			 const struct process_file *file,
			 enum sonde_probe_kind kind);
/* Leaves out a match that cannot be probed. Unless @wild, that is an error. */
int process_reject(struct process_scope *scope, bool wild, const char *name,
		   const char *why, const char *hint);
/* "/bin/ls", or "any of 3 files", for messages. */
const char *process_files_text(const struct process_scope *scope);

int find_user_functions(struct process_scope *scope);
int find_marks(struct process_scope *scope);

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
const char *user_copy_hazard(struct process_scope *scope,
			     const struct binary *binary, uint64_t address);
#define USER_COPY_HINT \
	"restart it without its huge-page text, or look at it with 'sonde profile'"
/* Warns if the target processes have none of the scope's files mapped. */
void user_warn_if_unmapped(struct process_scope *scope);

#endif
