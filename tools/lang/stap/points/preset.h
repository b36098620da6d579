/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Presets: the script variables that a syscall probe starts with, such as name,
 * retval and argstr. SystemTap's tapsets assign them in an alias for each call;
 * here they are derived from the call's prototype.
 */
#ifndef SONDE_LANG_STAP_POINTS_PRESET_H
#define SONDE_LANG_STAP_POINTS_PRESET_H

#include "lang/stap/points/target.h"

enum preset_kind {
	PRESET_NONE, /* an ordinary local variable */
	PRESET_TEXT, /* the string @text, which may differ from site to site */
	PRESET_NUMBER,
	PRESET_STRING,
};

/*
 * A number or a string is what @plan gives, unless there is a library @function.
 * That is called with @argument if @has_argument, and then with the plan's value if it
 * has steps. Sites that differ only in @text or @argument share their code.
 */
struct preset {
	const struct site *site;
	const char *name;
	enum preset_kind kind;
	const char *text;
	struct access_plan plan;
	const char *function;
	bool has_argument;
	int64_t argument;
};

/*
 * Finding a call's arguments may read a file from tracefs, so ask only about
 * the locals that may be read before they are assigned.
 */
struct preset target_preset(struct points *points, const struct site *site,
			    const char *name);
void list_presets(struct points *points, const struct site *site,
		  struct target_names *list);

#endif
