/* SPDX-License-Identifier: GPL-2.0 */
/* A session's limits: the module's defaults, and what -D makes of them. */
#ifndef SONDE_SESSION_SETTINGS_H
#define SONDE_SESSION_SETTINGS_H

#include "base/diag.h"
#include "compiler/ir/program.h"
#include "lang/d/options.h"

enum setting {
	SETTING_MAXMAPENTRIES, /* 0 as in struct program_limits */
	SETTING_MAXSTRINGLEN,
	SETTING_MAXACTION, /* likewise */
	SETTING_MAXNESTING,
	SETTING_MAXBACKTRACE,
	SETTING_MAXTRACE,
	SETTING_MAXSKIPPED,
	SETTING_MAXERRORS,
	SETTING_KRETACTIVE, /* this and the rest: 0 leaves the choice open */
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
};

void settings_init(struct settings *settings);
/* Takes "NAME=VALUE", which must last. Reports a mistake and returns -1. */
int settings_define(struct settings *settings, struct diag *diag,
		    const char *definition);
/* The limits of a D session, which ends for no skipped hit and no error. */
void settings_take_options(struct settings *settings,
			   const struct d_options *options);

/* A loaded module's parameters, without opening a session. */
void settings_read_defaults(struct settings *settings);
/* Returns whether that changed what a script is compiled with. */
bool settings_take_defaults(struct settings *settings,
			    const struct sonde_info *info);

/* MAXACTION, whether or not anybody gave it. */
uint32_t settings_actions(const struct settings *settings);
struct program_limits settings_for_compiler(const struct settings *settings);
struct sonde_limits settings_for_module(const struct settings *settings,
					const struct program *program);

#endif
