/* SPDX-License-Identifier: GPL-2.0 */
/* A session's memory, and the ceiling over all sessions. Process context. */
#ifndef SONDE_MEMORY_H
#define SONDE_MEMORY_H

#include <linux/types.h>

/*
 * Zeroed memory from single pages, near @node, or NULL. It reclaims the page
 * cache, but fails rather than wake the OOM killer.
 */
void *sonde_alloc_node(size_t bytes, int node);
void *sonde_alloc(size_t bytes);
void sonde_free(const void *memory);
/* What that takes from the host. */
size_t sonde_alloc_bytes(size_t bytes);

void sonde_memory_set_ceiling(u64 bytes);
/* Count @bytes against the ceiling. False, and nothing counted, if too many. */
bool sonde_memory_charge(u64 bytes);
void sonde_memory_refund(u64 bytes);
u64 sonde_memory_allowed(void);
u64 sonde_memory_available(void);

#endif
