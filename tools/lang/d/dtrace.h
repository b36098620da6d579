/* SPDX-License-Identifier: GPL-2.0 */
/* The D front end. */
#ifndef SONDE_LANG_D_DTRACE_H
#define SONDE_LANG_D_DTRACE_H

#include "base/diag.h"
#include "compiler/ir/program.h"
#include "compiler/probes/point.h"
#include "lang/d/options.h"

/* The parts of a probe's name. */
enum d_field {
	D_PROVIDER,
	D_MODULE,
	D_FUNCTION,
	D_NAME,
	D_FIELDS
};

/* What one -s, -n, -f, -m or -P gave. */
struct d_input {
	const struct source *source;
	enum d_field last; /* that a description with fewer than four ends with */
	size_t matched; /* out: probes, summed over its descriptions */
};

/* For -C. */
struct d_preprocessing {
	bool wanted;
	const char *const *macros; /* as "DNAME", "DNAME=VALUE" or "UNAME" */
	size_t macro_count;
	const char *const *folders;
	size_t folder_count;
};

/**
 * struct d_request - all that a program's meaning depends on
 * @inputs: they make one program, in this order
 * @input_count: how many
 * @options: the inputs' pragmas change them
 * @cpp: the preprocessor's settings
 * @library: the folder of the library's *.d files
 * @points: finds the places to probe
 * @args: for $0, $1 and so on
 * @arg_count: how many, with $0
 * @target: the process of -c or -p, or 0
 * @command: the program that -c runs, or NULL
 * @aim: for targeted()
 * @member: the session will be confined as a group member's
 * @recording: it runs beside one
 */
struct d_request {
	struct d_input *inputs;
	size_t input_count;
	struct d_options *options;
	struct d_preprocessing cpp;
	const char *library;
	struct points *points;
	const char *const *args;
	size_t arg_count;
	uint32_t target;
	const char *command;
	int64_t target_filter[TARGET_FILTERS];
	bool member;
	bool recording;
};

struct d_listed {
	uint32_t id;
	const char *fields[D_FIELDS];
	const char *const *types; /* of its args[], if they were asked for */
	size_t type_count;
};

struct d_listing {
	const struct d_listed *items;
	size_t count;
};

/*
 * Each of these reports the first mistake to @diag and returns NULL or -1.
 * What they give lives in @arena.
 */
struct program *d_compile(struct arena *arena, struct diag *diag,
			  const struct d_request *request);

/* For -l: the probes that the inputs match, each once. Clauses are not checked. */
int d_list(struct arena *arena, struct diag *diag,
	   const struct d_request *request, bool with_types,
	   struct d_listing *listing);

#endif
