/* SPDX-License-Identifier: GPL-2.0 */
/* The SystemTap front end. */
#ifndef SONDE_LANG_STAP_STAP_H
#define SONDE_LANG_STAP_STAP_H

#include "base/diag.h"
#include "compiler/front/environment.h"
#include "lang/stap/points/point.h"
#include "lang/stap/points/preset.h"

/* The release of SystemTap whose language this is. */
#define STAP_VERSION "4.8"

/**
 * struct stap_options - all that a script's meaning depends on
 * @env: the host and the session
 * @script: the user's script
 * @extras: more of it, from -E
 * @extra_count: how many
 * @folders: of the user's tapsets, from -I
 * @folder_count: how many
 * @args: for $1, @1 and so on
 * @arg_count: how many
 * @args_used: NULL, or a flag to set if the script uses or counts any
 * @globals: "name=value", from -G
 * @global_count: how many
 * @limits: the module's defaults, as changed by -D
 * @skip_badvars: a $variable that is not there is 0, with a warning
 */
struct stap_options {
	struct environment env;
	const struct source *script;
	const char *const *extras;
	size_t extra_count;
	const char *const *folders;
	size_t folder_count;
	const char *const *args;
	size_t arg_count;
	bool *args_used;
	const char *const *globals;
	size_t global_count;
	struct program_limits limits;
	bool skip_badvars;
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
