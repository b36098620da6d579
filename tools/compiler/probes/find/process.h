/* SPDX-License-Identifier: GPL-2.0 */
/* What the probe points that begin with "process" share. */
#ifndef SONDE_COMPILER_PROBES_FIND_PROCESS_H
#define SONDE_COMPILER_PROBES_FIND_PROCESS_H

#include "compiler/probes/find/search.h"

/* One file that a point looks in. */
struct process_file {
	struct binary *binary;
	struct binary
		*user; /* the program, if this is its library; else itself */
	const char *pp; /* up to the component that picks the places */
	const struct site_program *program;
};

struct process_scope {
	struct query *q;
	int index; /* of the component that picks the places */
	uint32_t pid; /* whose hits count, or 0 */
	bool descendants;
	uint16_t flags; /* that each site has besides */
	bool stubs; /* the point is about the PLT */
	VEC(struct process_file) files;
	struct buffer left_out; /* the first few, with their reasons */
	size_t left_out_count;
};

/* Adds a site in @file, which may be NULL. Fails if there are too many files. */
struct site *process_add(struct process_scope *scope,
			 const struct process_file *file,
			 enum sonde_probe_kind kind);
/* Notes a match that cannot be probed. Without @wild, that is a failure. */
int process_refuse(struct process_scope *scope, bool wild, const char *name,
		   const char *why, const char *hint);
/* "/bin/ls", or "any of 3 files", for messages. */
const char *process_files_text(const struct process_scope *scope);

int point_user_function(struct process_scope *scope, const char *pattern,
			bool returns, uint32_t maxactive);
/* @provider is NULL unless the point names one. */
int point_mark(struct process_scope *scope, const char *provider,
	       const char *pattern);

/* point_user_safety.c. These two give NULL, or why a probe would do harm. */
const char *user_entry_hazard(const struct binary *binary, uint64_t offset);
/* @symbol is the first of @aliases at one address. */
const char *user_return_hazard(struct binary *binary,
			       const struct binary_symbol *symbol,
			       size_t aliases);
/* The part of that which goes by name, and so suits a stub of the PLT. */
const char *user_name_hazard(const char *name);
/* NULL, or what the program could do that return probes do not survive. */
const char *user_return_risk(struct binary *binary);

/* point_user_reach.c. NULL, or why no probe at @address could fire. */
const char *user_copy_hazard(struct process_scope *scope,
			     const struct binary *binary, uint64_t address);
#define USER_COPY_HINT \
	"restart it without its huge-page text, or look at it with 'sonde profile'"
/* Warns if the targets have none of the scope's files mapped. */
void user_warn_if_unmapped(struct process_scope *scope);

#endif
