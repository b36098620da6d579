/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a session carries so that another tool can make sense of it, when the
 * script is gone and the tool that loaded it has been upgraded.
 *
 * The bytes are "sonde", the version, and the fields in the order of notes.c.
 * A number is LEB128, and a string or a list follows its length. A field that
 * is added later is read only from the version that brought it.
 */
#ifndef SONDE_SESSION_METADATA_H
#define SONDE_SESSION_METADATA_H

#include "host/kernel/kmodules.h"
#include "session/settings.h"

#define METADATA_VERSION 2

/*
 * Of the program's tables, only the arrays and the probes come back, and the
 * count of globals. Of the settings, only those that errors name.
 */
struct metadata {
	struct program program;
	struct settings settings;
	struct kmodules modules; /* as they were at the start */
};

/*
 * Unless it is @whole, there are no places in the script, and no formats but
 * the layouts of aggregations.
 */
struct buffer metadata_write(struct arena *arena,
			     const struct metadata *metadata, bool whole);
/*
 * Anyone who can load a session can write its notes, so nothing is trusted.
 * Returns 0, -EPROTONOSUPPORT for a later version, or -EBADMSG.
 */
int metadata_read(struct arena *arena, struct metadata *metadata,
		  const void *data, size_t size);

#endif
