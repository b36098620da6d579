/* SPDX-License-Identifier: GPL-2.0 */
/* One array, and a caller for each of its CPUs. */
#ifndef SONDE_UNIT_MODULE_ARRAY_H
#define SONDE_UNIT_MODULE_ARRAY_H

#include "runtime/memory.h"
#include "store/array.h"
#include "store/value.h"

#define MOST_CPUS 256

struct rig {
	struct sonde_store store;
	struct sonde_array array;
	struct sonde_caller callers[MOST_CPUS];
	void *shares[MOST_CPUS];
	void *memory;
	u32 cpus;
};

static inline int rig_refill(struct sonde_caller *caller, bool may_pause)
{
	return SONDE_FAULT_WORK;
}

static inline struct rig *rig_create(struct sonde_array_desc desc, u32 cpus)
{
	static const struct sonde_budget_ops budget = { rig_refill };
	struct rig *rig = sonde_alloc(sizeof(*rig));
	size_t share = 0;

	desc.walks = 1;
	desc.lock = 0;
	rig->memory =
		sonde_alloc(sonde_array_plan(&rig->array, 7, &desc, &share));
	sonde_array_init(&rig->array, rig->memory);
	rig->store.shares = rig->shares;
	rig->store.share_count = rig->cpus = cpus;
	for (u32 i = 0; i < cpus; i++) {
		rig->shares[i] = sonde_alloc(share);
		rig->callers[i].share = rig->shares[i];
		rig->callers[i].store = &rig->store;
		rig->callers[i].budget = &budget;
	}
	return rig;
}

static inline void rig_destroy(struct rig *rig)
{
	for (u32 i = 0; i < rig->cpus; i++)
		sonde_free(rig->shares[i]);
	sonde_free(rig->memory);
	sonde_free(rig);
}

/* With a fresh budget. */
static inline struct sonde_caller *rig_caller(struct rig *rig, u32 cpu)
{
	rig->callers[cpu].work = SONDE_WORK;
	return &rig->callers[cpu];
}

static inline struct sonde_caller *own(struct rig *rig, u32 cpu)
{
	struct sonde_caller *caller = rig_caller(rig, cpu);

	if (sonde_lock(caller, 0, 1))
		abort();
	return caller;
}

#endif
