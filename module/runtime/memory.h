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
/* The bytes that such an allocation really takes. */
size_t sonde_alloc_bytes(size_t bytes);

/* The bytes that can be allocated without endangering the host. */
u64 sonde_memory_available(void);

#endif
