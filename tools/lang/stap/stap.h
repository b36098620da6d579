/* SPDX-License-Identifier: GPL-2.0 */
/* The SystemTap front end. */
#ifndef SONDE_LANG_STAP_STAP_H
#define SONDE_LANG_STAP_STAP_H

#include "base/diag.h"
#include "base/vec.h"
#include "compiler/front/environment.h"
#include "lang/stap/points/point.h"
#include "lang/stap/points/preset.h"

/* The release of SystemTap whose language this is. */
#define STAP_VERSION "4.8"

/* All that a script's meaning depends on. */
struct stap_options {
	struct environment env;
	const struct source *script;
	string_vec extras; /* more of the script, from -E */
	string_vec folders; /* of the user's tapsets, from -I */
	string_vec args; /* for $1, @1 and so on */
	bool *args_used; /* NULL, or set if the script uses or counts any */
	string_vec globals; /* "name=value", from -G */
	struct program_limits
		limits; /* the module's defaults, as changed by -D */
	bool skip_badvars; /* a $variable that is not there is 0, with a warning */
};

/*
 * Each of these reports the first error to @diag and returns NULL or -1.
 * What they give lives in @arena.
 */

struct program *stap_compile(struct arena *arena, struct diag *diag,
			     const struct stap_options *options);

/* Checks the syntax alone. */
int stap_parse(struct arena *arena, struct diag *diag,
	       const struct stap_options *options);

/* For -l and -L: the script is probe points alone, with aliases allowed. */
int stap_list(struct arena *arena, struct diag *diag,
	      const struct stap_options *options, struct site_list *all);

#endif
