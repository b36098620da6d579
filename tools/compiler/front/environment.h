/* SPDX-License-Identifier: GPL-2.0 */
/* What a script's meaning depends on in any language, besides its text. */
#ifndef SONDE_COMPILER_FRONT_ENVIRONMENT_H
#define SONDE_COMPILER_FRONT_ENVIRONMENT_H

#include "compiler/ir/program.h"

/**
 * struct environment - the host, and the session that a script is compiled for
 * @library: the folder of the library
 * @points: finds probe points and their variables
 * @target: the process of -c, -x or -p, or 0
 * @command: the program that -c runs, or NULL
 * @target_filter: what targeted() tests, by enum target_filter
 * @hz: the kernel's ticks in a second
 * @cpus: how many are online
 * @unprivileged: the module will confine the session to its user's processes
 * @recording: the script runs beside a recording of "sonde trace"
 */
struct environment {
	const char *library;
	struct points *points;
	uint32_t target;
	const char *command;
	int64_t target_filter[TARGET_FILTERS];
	uint32_t hz;
	uint32_t cpus;
	bool unprivileged;
	bool recording;
};

#endif
