/* SPDX-License-Identifier: GPL-2.0 */
/* The D front end. */
#ifndef SONDE_LANG_D_DTRACE_H
#define SONDE_LANG_D_DTRACE_H

#include "base/diag.h"
#include "base/vec.h"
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
	char letter;
	const char *value; /* of the flag */
	const struct source *source;
	enum d_field last; /* that a description with fewer than four ends with */
	size_t matched; /* out: probes, summed over its descriptions */
};

/* For -C. */
struct d_preprocessing {
	bool wanted;
	string_vec macros; /* as "DNAME", "DNAME=VALUE" or "UNAME" */
	string_vec folders;
};

/* All that a program's meaning depends on. */
struct d_request {
	struct environment env;
	VEC(struct d_input) inputs; /* they make one program, in this order */
	struct d_options *options; /* the inputs' pragmas change them */
	struct d_preprocessing cpp;
	string_vec args; /* for $0, $1 and so on */
};

struct d_listed {
	uint32_t id;
	const char *fields[D_FIELDS];
	const char *const *types; /* of its args[], if they were asked for */
	size_t type_count;
};

NAMED_VEC(d_listing, struct d_listed);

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
