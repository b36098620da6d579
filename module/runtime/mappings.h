/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which file each process has at which address.
 *
 * A handler cannot ask the kernel: mmap_lock may be held by the very code that
 * was interrupted, and not every kernel can look a mapping up without it. So a
 * session that takes user frames keeps its own list of executable mappings.
 *
 * They are chained by address space, newest first, and the first match counts.
 * An unmapped range is therefore not removed until another covers it or the
 * process ends, which is harmless: no code runs there. Entries never leave the
 * pool, so a handler reads without a lock and checks its chain's sequence count.
 */
#ifndef SONDE_MAPPINGS_H
#define SONDE_MAPPINGS_H

#include <linux/mm_types.h>

#include "runtime/files.h"
#include "runtime/helpers.h"

/* For the hooks that keep the list. Not from an NMI. */
void sonde_mappings_add(struct sonde_mappings *mappings,
			struct vm_area_struct *vma, bool by_current);
void sonde_mappings_fork(struct sonde_mappings *mappings,
			 const struct mm_struct *parent,
			 const struct mm_struct *child);
void sonde_mappings_exit(struct sonde_mappings *mappings,
			 const struct mm_struct *mm);

/* Process context. */
size_t sonde_mappings_bytes(const struct sonde_limits *limits);
struct sonde_mappings *sonde_mappings_create(struct sonde_run *run);
void sonde_mappings_destroy(struct sonde_mappings *mappings);
u64 sonde_mappings_lost(const struct sonde_mappings *mappings);

/* Any context. */
struct sonde_files *sonde_files_of(struct sonde_mappings *mappings);

#endif
