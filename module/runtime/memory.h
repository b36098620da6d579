/* SPDX-License-Identifier: GPL-2.0 */
/* A session's memory. Process context. */
#ifndef SONDE_RUNTIME_MEMORY_H
#define SONDE_RUNTIME_MEMORY_H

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

/* What the host can spare. */
u64 sonde_memory_available(void);

#endif
