/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that all languages share: the intrinsics, and the functions in
 * tools/library. Those are written in SystemTap's language, so its front end
 * compiles them, into the unit of the front end that calls them.
 */
#ifndef SONDE_LANG_LIBRARY_H
#define SONDE_LANG_LIBRARY_H

#include "compiler/front/intrinsics.h"

struct library;

struct library_callee {
	const char *signature; /* as in struct intrinsic */
	/* NULL, or why only a SystemTap script can call it, as in "it prints". */
	const char *exclusive;
	const struct intrinsic *intrinsic; /* either this is set, */
	struct function *function; /* or this */
};

/* No file is read until it is needed. Errors go to the unit's failure. */
struct library *library_open(struct ir_unit *unit,
			     const struct environment *env);
/* False if no function has that name and arity. */
bool library_lookup(struct library *library, const char *name, size_t arity,
		    struct library_callee *callee);
struct ir_value library_call(struct library *library, struct ir_builder *b,
			     const struct library_callee *callee,
			     struct ir_values args);
/* Offers the name of each public function. */
void library_suggest(struct arena *arena, struct suggestion *near);

/* For a language's own files. This one fails if @path cannot be read. */
struct source *library_read(struct arena *arena, struct failure *failure,
			    const char *path);
/* Adds the files that match @pattern, in order. */
void library_glob(struct arena *arena, string_vec *paths, const char *pattern);

/* Whether only the library itself may use @name. */
static inline bool library_is_private(const char *name)
{
	return name[0] == '_' && name[1] == '_';
}

#endif
