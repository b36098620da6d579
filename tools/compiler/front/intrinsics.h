/* SPDX-License-Identifier: GPL-2.0 */
/* The built-in functions that cannot be written in a script language. */
#ifndef SONDE_COMPILER_FRONT_INTRINSICS_H
#define SONDE_COMPILER_FRONT_INTRINSICS_H

#include "compiler/front/environment.h"
#include "compiler/ir/ir.h"

struct intrinsic_call;

struct intrinsic {
	const char *name; /* private to the library if it starts with "__" */
	/*
	 * A letter for the result, a colon, and one for each parameter: s for a
	 * string, i for a 64-bit integer, d for a result like i that D types as
	 * int, and v for no result.
	 */
	const char *signature;
	unsigned int op; /* what it becomes, with the call's arguments */
	int64_t n; /* that instruction's constant, or a parameter for @lower */
	/* Writes its code, or is NULL if @op and @n say it all. */
	struct ir_value (*lower)(const struct intrinsic_call *call);
};

struct intrinsic_call {
	const struct intrinsic *self;
	struct ir_values args;
	struct ir_builder *b;
	const struct environment *env;
};

/* Those that every language has. A table ends with a NULL name. */
extern const struct intrinsic intrinsics[];

size_t intrinsic_arity(const struct intrinsic *intrinsic);
/* NULL if @table has none of that name and arity. */
const struct intrinsic *intrinsic_find(const struct intrinsic *table,
				       const char *name, size_t arity);
enum ir_kind signature_kind(char letter);
struct ir_value intrinsic_lower(const struct intrinsic_call *call);
/* Stands for a bad call. It is an error unless it proves to be dead code. */
struct ir_value intrinsic_reject(const struct intrinsic_call *call,
				 const char *text, const char *hint);

#endif
