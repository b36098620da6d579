/* SPDX-License-Identifier: GPL-2.0 */
/* The ready scripts, which come with sonde and are run by name. */
#ifndef SONDE_RUN_READY_H
#define SONDE_RUN_READY_H

#include "lang/run_options.h"

/*
 * What the comment at the head of NAME.stp says:
 *
 *	# NAME: the summary
 *	#
 *	# Usage: sonde run NAME [TARGET] [-d DURATION] FUNCTION
 *	# More about it.
 *	#
 *	# Examples:
 *	#   ...
 *
 * The usage decides what it takes. TARGET may lack its brackets or be left out,
 * FUNCTION may be left out, and a duration in place of DURATION is the default.
 */
struct ready {
	const char *name;
	const char *path;
	const char *summary;
	const char *usage; /* with what follows it */
	const char *examples;
	const char *duration; /* or NULL */
	bool takes_target;
	bool needs_target;
	bool needs_function;
};

typedef VEC(struct ready) ready_vec;

/* In the order of their names. */
ready_vec ready_all(struct tool *tool);
/* False if there is none of that name. */
bool ready_find(struct tool *tool, const char *name, struct ready *ready);

#endif
