/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hooks that follow processes for a session: their forks and their mappings.
 * Process context.
 */
#ifndef SONDE_PROBE_TRACK_TRACK_H
#define SONDE_PROBE_TRACK_TRACK_H

#include "probe/probe.h"

/* family.c. Without a family, these do nothing. */
size_t sonde_family_bytes(const struct sonde_limits *limits);
int sonde_family_create(struct sonde_run *run);
void sonde_family_destroy(struct sonde_family *family);
int sonde_family_start(struct sonde_family *family,
		       struct sonde_reason *reason);
void sonde_family_stop(struct sonde_family *family);

/* text_copies.c. The first is for any context under mmap_lock; the second takes it. */
bool sonde_is_text_copy(struct vm_area_struct *vma);
int sonde_add_text_copies(struct sonde_mappings *mappings,
			  struct mm_struct *mm);

/* mappings.c */
int sonde_count_mappings(const struct sonde_unpriv *unpriv, u64 *count);
int sonde_track_mappings_start(struct sonde_probes *set);
void sonde_track_mappings_stop(struct sonde_probes *set);

#endif
