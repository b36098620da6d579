/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a session carries so that another tool can make sense of it, when the
 * script is gone and the tool that loaded it has been upgraded.
 *
 * The bytes are "sonde", the version, and the fields in the order of metadata.c.
 * A number is LEB128, and a string or a list follows its length. Any change to
 * the layout needs a new version.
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
	uint32_t language; /* the id of a struct language */
	struct program program;
	struct settings settings;
	struct kmodules modules; /* as they were at the start */
};

/*
 * Only a named session needs the @whole of it. Otherwise there are no positions
 * in the script, and no formats but the layouts of aggregations.
 */
struct buffer metadata_write(struct arena *arena,
			     const struct metadata *metadata, bool whole);
/*
 * Anyone who can load a session can write its metadata, so nothing is trusted.
 * Returns 0, -ESTALE for an earlier version, -EPROTONOSUPPORT for a later one, or
 * -EBADMSG.
 */
int metadata_read(struct arena *arena, struct metadata *metadata,
		  const void *data, size_t size);

#endif
