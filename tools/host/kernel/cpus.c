// SPDX-License-Identifier: GPL-2.0
/* Checks the form of CPU lists, and reads which CPUs are isolated. */
#include "host/kernel/cpus.h"

#include <string.h>

#include "base/file.h"
#include "uapi/sonde.h"

#define LIST_CHARACTERS "0123456789,-"

bool cpus_is_list(const char *text)
{
	size_t length = strspn(text, LIST_CHARACTERS);

	return length && !text[length] &&
	       length < sizeof((struct sonde_sampling){}.cpus);
}

/* An empty list reads as an empty line, or as "(null)". */
static const char *read_list(struct arena *arena, const char *path)
{
	const char *text = file_read(arena, path);
	size_t length = text ? strspn(text, LIST_CHARACTERS) : 0;

	return length ? arena_strndup(arena, text, length) : NULL;
}

const char *cpus_isolated(struct arena *arena)
{
	const char *unscheduled =
		read_list(arena, "/sys/devices/system/cpu/isolated");
	const char *tickless =
		read_list(arena, "/sys/devices/system/cpu/nohz_full");

	if (unscheduled && tickless && strcmp(unscheduled, tickless) != 0)
		return arena_printf(arena, "%s and %s", unscheduled, tickless);
	return unscheduled ?: tickless;
}
