/* SPDX-License-Identifier: GPL-2.0 */
/* A session's limits: the module's defaults, and what the user changes. */
#ifndef SONDE_SESSION_SETTINGS_H
#define SONDE_SESSION_SETTINGS_H

#include "base/diag.h"
#include "compiler/ir/program.h"

enum setting {
	SETTING_MAXMAPENTRIES, /* 0 as in struct program_limits */
	SETTING_MAXSTRINGLEN,
	SETTING_MAXACTION, /* likewise */
	SETTING_MAXNESTING,
	SETTING_MAXBACKTRACE,
	SETTING_MAXTRACE,
	SETTING_MAXSKIPPED,
	SETTING_MAXERRORS,
	SETTING_KRETACTIVE, /* this and the rest: 0 lets the tool choose */
	SETTING_BUFFER_KB,
	SETTING_REPORT_KB,
	SETTING_MAXMAPPINGS,
	SETTING_MAXFILES,
	SETTING_UNWIND_KB, /* given as 0: follow frame pointers */
	SETTING_STP_NO_OVERLOAD, /* takes no value */
	SETTING_SAMPLE_CPUS, /* takes a list */
	SETTINGS
};

struct settings {
	uint32_t values[SETTINGS];
	bool given[SETTINGS];
	const char *sample_cpus; /* or NULL */
	uint32_t kernel_frames; /* as in struct program_limits */
};

void settings_init(struct settings *settings);
/* Takes "NAME=VALUE", which must last. Reports an error and returns -1. */
int settings_define(struct settings *settings, struct diag *diag,
		    const char *definition);
/* Sets a limit as if the user had given it. A value that is too low is raised. */
void settings_set(struct settings *settings, enum setting setting,
		  uint64_t value);
/* "NAME=" for each limit, or "NAME" if it takes no value; NULL after the last. */
const char *settings_name(struct arena *arena, size_t index);

/* Takes a loaded module's parameters as defaults, without opening a session. */
void settings_read_defaults(struct settings *settings);
/* Takes an open session's defaults. True if that changed the compiler's limits. */
bool settings_take_defaults(struct settings *settings,
			    const struct sonde_info *info);

/* MAXACTION, whether or not anybody gave it. */
uint32_t settings_actions(const struct settings *settings);
struct program_limits settings_for_compiler(const struct settings *settings);
struct sonde_limits settings_for_module(const struct settings *settings,
					const struct program *program);

#endif
