/* SPDX-License-Identifier: GPL-2.0 */
/* What a script's meaning depends on in any language, besides its text. */
#ifndef SONDE_COMPILER_FRONT_ENVIRONMENT_H
#define SONDE_COMPILER_FRONT_ENVIRONMENT_H

#include "compiler/ir/program.h"

/* The host, and the session that a script is compiled for. */
struct environment {
	const char *library; /* its folder */
	struct points *points; /* finds probe points and their variables */
	uint32_t target; /* the process of -c, -x or -p, or 0 */
	const char *command; /* the program that -c runs, or NULL */
	int64_t target_filter[TARGET_FILTERS]; /* what targeted() tests */
	uint32_t hz; /* the kernel's ticks in a second */
	uint32_t cpus; /* how many are online */
	bool unprivileged; /* the module confines it to its user's processes */
	bool recording; /* the script runs beside a recording of "sonde trace" */
};

#endif
