/* SPDX-License-Identifier: GPL-2.0 */
/* How each of sonde's programs begins and ends. */
#ifndef SONDE_BASE_STARTUP_H
#define SONDE_BASE_STARTUP_H

#include "base/diag.h"

/* Sets up @diag. Returns the program's folder, or NULL after an error. */
const char *startup_begin(struct arena *arena, struct diag *diag);
/* Frees @arena. Returns @status, or 1 if that is -1 or the output failed. */
int startup_end(struct arena *arena, struct diag *diag, int status);

/*
 * The path of another of sonde's programs: in @home in a build tree, and else
 * in @home/@installed.
 */
const char *startup_sibling(struct arena *arena, const char *home,
			    const char *name, const char *installed);

#endif
