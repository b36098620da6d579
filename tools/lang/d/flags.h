/* SPDX-License-Identifier: GPL-2.0 */
/* D's side of struct language: dtrace's flags, its reports of drops, and hints. */
#ifndef SONDE_LANG_D_FLAGS_H
#define SONDE_LANG_D_FLAGS_H

#include "lang/d/dtrace.h"
#include "lang/language.h"

struct d_flags {
	struct run_options run; /* first, so that both tables fill one target */
	struct d_request request;
	struct d_options options;
};

extern const struct language d_language;
extern const struct language_hints d_hints;
extern const struct command_syntax d_syntax;

bool d_claims_option(struct arena *arena, char letter, const char *value);
int d_finish_options(struct tool *tool, struct run_options *run,
		     bool script_first);
void d_report_drops(struct diag *diag, struct session *session,
		    struct reported_drops *reported);

#endif
