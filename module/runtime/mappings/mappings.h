/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which file each process has at which address.
 *
 * A handler cannot ask the kernel: mmap_lock may be held by the very code that
 * was interrupted, and not every kernel can look a mapping up without it. So a
 * session that takes user frames keeps its own list of executable mappings.
 *
 * Each address space has a list, newest first, and the first match counts.
 * An unmapped range is therefore not removed until another covers it or the
 * process ends, which is harmless: no code runs there. Entries never leave the
 * pool, so a handler reads without a lock and checks its chain's sequence count.
 *
 * A forked child shares its parent's list, and both add in front of what they
 * share. So a fork, and the child's exec or exit, cost the same however much
 * the parent has mapped.
 *
 * A list is walked under its space's lock, with interrupts on. The locks that
 * unrelated processes share are held for one entry at a time. The order is
 * space, then chain, then pools; or space, then files.
 */
#ifndef SONDE_RUNTIME_MAPPINGS_MAPPINGS_H
#define SONDE_RUNTIME_MAPPINGS_MAPPINGS_H

#include <linux/mm_types.h>

#include "runtime/mappings/files.h"
#include "runtime/helpers.h"

/* For the hooks that keep the list. In a task, and they do not sleep. */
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
