/* SPDX-License-Identifier: GPL-2.0 */
/* The D front end. */
#ifndef SONDE_LANG_D_DTRACE_H
#define SONDE_LANG_D_DTRACE_H

#include "base/diag.h"
#include "compiler/front/environment.h"
#include "compiler/probes/points.h"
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
 * @env: the host and the session
 * @inputs: they make one program, in this order
 * @input_count: how many
 * @options: the inputs' pragmas change them
 * @cpp: the preprocessor's settings
 * @args: for $0, $1 and so on
 * @arg_count: how many, with $0
 */
struct d_request {
	struct environment env;
	struct d_input *inputs;
	size_t input_count;
	struct d_options *options;
	struct d_preprocessing cpp;
	const char *const *args;
	size_t arg_count;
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
 * Each of these reports the first error to @diag and returns NULL or -1.
 * What they give lives in @arena.
 */
struct program *d_compile(struct arena *arena, struct diag *diag,
			  const struct d_request *request);

/* For -l: the probes that the inputs match, each once. Clauses are not checked. */
int d_list(struct arena *arena, struct diag *diag,
	   const struct d_request *request, bool with_types,
	   struct d_listing *listing);

#endif
