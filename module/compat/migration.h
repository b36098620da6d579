/* SPDX-License-Identifier: GPL-2.0 */
/* The page table entry of a page that is being moved. */
#ifndef SONDE_COMPAT_MIGRATION_H
#define SONDE_COMPAT_MIGRATION_H

#include <linux/swap.h>
#include <linux/swapops.h>

#include "sonde_features.h"

#ifndef HAVE_SWAPOPS_MIGRATION
#include <linux/leafops.h>
#endif

/* The frame that the page is being copied from, or 0 for any other entry. */
static inline unsigned long sonde_migrating_pfn(pte_t pte)
{
#ifdef HAVE_SWAPOPS_MIGRATION
	swp_entry_t entry = pte_to_swp_entry(pte);

	if (!is_swap_pte(pte) || !is_migration_entry(entry))
		return 0;
	return swp_offset_pfn(entry);
#else
	softleaf_t entry = softleaf_from_pte(pte);

	return softleaf_is_migration(entry) ? softleaf_to_pfn(entry) : 0;
#endif
}

#endif
