/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Diagnostics about a script:
 *
 *	top.stp:4:19: error: struct task_struct has no member 'state'
 *	    if ($prev->state == 0)
 *	               ^~~~~
 *	hint: did you mean '__state'?
 *
 * One that has no position starts with "sonde:" and quotes nothing.
 */
#ifndef SONDE_BASE_DIAG_H
#define SONDE_BASE_DIAG_H

#include <stdio.h>

#include "base/source.h"

struct diag {
	FILE *out;
	bool colour;
	bool no_warnings;
	unsigned int errors;
	unsigned int warnings;
};

enum diag_level {
	DIAG_ERROR,
	DIAG_WARNING,
	DIAG_NOTE
};

void diag_vreport(struct diag *diag, enum diag_level level, struct position at,
		  const char *format, va_list args) PRINTF_LIKE(4, 0);
void diag_report(struct diag *diag, enum diag_level level, struct position at,
		 const char *format, ...) PRINTF_LIKE(4, 5);
#define diag_error(diag, ...) diag_report(diag, DIAG_ERROR, __VA_ARGS__)
#define diag_warning(diag, ...) diag_report(diag, DIAG_WARNING, __VA_ARGS__)
#define diag_note(diag, ...) diag_report(diag, DIAG_NOTE, __VA_ARGS__)
/* Reports an error that has no position, and returns -1. @hint may be NULL. */
int diag_fail(struct diag *diag, const char *hint, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Follows the message that it belongs to. */
void diag_hint(struct diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);

/*
 * "Did you mean": set @wanted, offer every known name, then look at @best. It
 * stays NULL if none was close enough.
 */
struct suggestion {
	const char *wanted;
	const char *best;
	unsigned int distance;
};

void suggest(struct suggestion *suggestion, const char *name);
/* The hint that names @best, or NULL. */
const char *did_you_mean(struct arena *arena, const struct suggestion *near);

#endif
