// SPDX-License-Identifier: GPL-2.0
/* A hash table with open addressing. */
#include "base/map.h"

#include <stdint.h>
#include <string.h>

struct map_entry {
	const void *key;
	size_t size;
	void *value;
};

/* FNV-1a */
static size_t hash(const unsigned char *key, size_t size)
{
	uint64_t sum = 0xcbf29ce484222325;

	while (size--)
		sum = (sum ^ *key++) * 0x100000001b3;
	return sum ^ sum >> 32;
}

static struct map_entry *find(const struct map *map, const void *key,
			      size_t size)
{
	for (size_t i = hash(key, size);; i++) {
		struct map_entry *entry = &map->entries[i & (map->room - 1)];

		if (!entry->key ||
		    (entry->size == size && !memcmp(entry->key, key, size)))
			return entry;
	}
}

static void grow(struct arena *arena, struct map *map)
{
	struct map old = *map;

	map->room = old.room ? 2 * old.room : 16;
	map->entries = arena_array(arena, struct map_entry, map->room);
	for (size_t i = 0; i < old.room; i++) {
		const struct map_entry *entry = &old.entries[i];

		if (entry->key)
			*find(map, entry->key, entry->size) = *entry;
	}
}

void **map_slot(struct arena *arena, struct map *map, const void *key,
		size_t size)
{
	struct map_entry *entry;

	if (2 * map->count >= map->room)
		grow(arena, map);
	entry = find(map, key, size);
	if (!entry->key) {
		entry->key = arena_strndup(arena, key, size);
		entry->size = size;
		map->count++;
	}
	return &entry->value;
}

bool map_add(struct arena *arena, struct map *map, const void *key, size_t size)
{
	void **slot = map_slot(arena, map, key, size);
	bool added = !*slot;

	*slot = map;
	return added;
}

void map_put(struct arena *arena, struct map *map, const char *name,
	     void *value)
{
	*map_slot(arena, map, name, strlen(name)) = value;
}

void *map_get(const struct map *map, const char *name)
{
	return map->room ? find(map, name, strlen(name))->value : NULL;
}
