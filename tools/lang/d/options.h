/* SPDX-License-Identifier: GPL-2.0 */
/* What -x and "#pragma D option" set. */
#ifndef SONDE_LANG_D_OPTIONS_H
#define SONDE_LANG_D_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum d_option {
	/* The first four are as enum order_setting. */
	D_AGGSORTKEY,
	D_AGGSORTREV,
	D_AGGSORTKEYPOS,
	D_AGGSORTPOS,
	D_AGGSIZE,
	D_ARGREF,
	D_BUFSIZE, /* 0 leaves it to the module */
	D_DEFAULTARGS,
	D_DESTRUCTIVE,
	D_DYNVARSIZE,
	D_FLOWINDENT,
	D_KRETACTIVE, /* 0 lets the tool choose */
	D_MAXMAPENTRIES, /* unless it is 0, in place of the two sizes */
	D_QUIET,
	D_SCRATCHSIZE,
	D_STACKFRAMES,
	D_STACKINDENT,
	D_STRSIZE,
	D_USTACKFRAMES,
	D_ZDEFS,
	/* The rest are the session's limits, and 0 lets the tool choose. */
	D_MAXFILES,
	D_MAXMAPPINGS,
	D_NOOVERLOAD,
	D_REPORTSIZE,
	D_SAMPLECPUS, /* its value is @sample_cpus */
	D_UNWINDSIZE, /* given as 0: follow frame pointers */
	D_OPTIONS
};

struct d_options {
	uint64_t values[D_OPTIONS];
	bool given[D_OPTIONS];
	bool pinned[D_OPTIONS]; /* by the command line, which beats a pragma */
	const char *sample_cpus; /* or NULL */
};

struct d_option_error {
	const char *text; /* NULL if there is none */
	const char *hint; /* or NULL */
};

void d_options_init(struct d_options *options);
/* The options that have an effect, by index and up to a NULL. */
const char *d_option_name(struct arena *arena, size_t index);
/* Takes "name" or "name=value". With @pin, no pragma can change it later. */
struct d_option_error d_options_set(struct arena *arena,
				    struct d_options *options, const char *text,
				    bool pin);

#endif
