// SPDX-License-Identifier: GPL-2.0
/* Finds and reads a kernel's .config. */
#include "host/kernel/kconfig.h"

#include <string.h>
#include <zlib.h>

#include "base/vec.h"

const char *kconfig_read(struct arena *arena, const char *path)
{
	gzFile file = gzopen(path, "re");
	struct buffer text = {};
	char block[65536];
	int got;

	if (!file)
		return NULL;
	while ((got = gzread(file, block, sizeof(block))) > 0)
		buffer_add(arena, &text, block, got);
	gzclose(file);
	return text.data;
}

const char *kconfig_find(struct arena *arena, const char *root,
			 const char *release)
{
	const char *const places[] = {
		arena_printf(arena, "%s/proc/config.gz", root),
		arena_printf(arena, "%s/boot/config-%s", root, release),
		arena_printf(arena, "%s/lib/modules/%s/config", root, release),
		arena_printf(arena, "%s/lib/modules/%s/build/.config", root,
			     release),
	};
	const char *config = NULL;

	for (size_t i = 0; !config && i < ARRAY_SIZE(places); i++)
		config = kconfig_read(arena, places[i]);
	return config;
}

const char *kconfig_value(struct arena *arena, const char *config,
			  const char *name)
{
	const char *start = arena_printf(arena, "\nCONFIG_%s=", name);
	const char *value = strstr(config, start);

	if (!value)
		return NULL;
	value += strlen(start);
	value += *value == '"';
	return arena_strndup(arena, value, strcspn(value, "\"\n"));
}
