/* SPDX-License-Identifier: GPL-2.0 */
/* SystemTap's side of struct language: stap's flags, listings and hints. */
#ifndef SONDE_LANG_STAP_FLAGS_H
#define SONDE_LANG_STAP_FLAGS_H

#include "lang/language.h"
#include "lang/stap/stap.h"

struct stap_flags {
	struct run_options run; /* first, so that both tables fill one target */
	struct stap_options request; /* the part of it that flags give */
	bool warnings_are_errors;
};

extern const struct language stap_language;
extern const struct language_hints stap_hints;
extern const struct command_syntax stap_syntax;

int stap_finish_options(struct tool *tool, struct run_options *run,
			bool script_first);
/* Returns -1 if nothing matches. */
int stap_print_points(struct tool *tool, const struct run_options *options,
		      const struct stap_options *request);

#endif
