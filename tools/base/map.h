/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from bytes to a pointer, kept in an arena. It starts zeroed. */
#ifndef SONDE_BASE_MAP_H
#define SONDE_BASE_MAP_H

#include <stdbool.h>

#include "base/arena.h"

struct map {
	struct map_entry *entries;
	size_t count;
	size_t room;
};

/*
 * Returns the address of the key's value, which is valid until the next key is
 * added. The value is NULL if the key is new. The key is copied.
 */
void **map_slot(struct arena *arena, struct map *map, const void *key,
		size_t size);

/* For a map that is used as a set. Returns whether the key is new. */
bool map_add(struct arena *arena, struct map *map, const void *key,
	     size_t size);

/* As map_slot(), for keys that are strings. */
void map_put(struct arena *arena, struct map *map, const char *name,
	     void *value);
void *map_get(const struct map *map, const char *name);

#endif
