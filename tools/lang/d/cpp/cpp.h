/* SPDX-License-Identifier: GPL-2.0 */
/* The C preprocessor of -C. It is built in, since a host may have no compiler. */
#ifndef SONDE_LANG_D_CPP_CPP_H
#define SONDE_LANG_D_CPP_CPP_H

#include "base/fail.h"
#include "base/vec.h"
#include "lang/d/dtrace.h"

/*
 * The output, in order: a piece up to each #include, the pieces of that file,
 * and so on. A piece has its file's name, and its lines keep their numbers.
 * Each holds whole declarations and clauses. Of the directives, only "#pragma"
 * and a first line's "#!" are left. An #include that adds only macros does not
 * end a piece, and there is always at least one piece.
 */
NAMED_VEC(cpp_pieces, const struct source *);

struct cpp_pieces cpp_run(struct arena *arena, struct failure *failure,
			  const struct d_preprocessing *settings,
			  const struct source *source);

#endif
