/* SPDX-License-Identifier: GPL-2.0 */
/* One array, and a caller for each of its CPUs. */
#ifndef SONDE_UNIT_MODULE_ARRAY_H
#define SONDE_UNIT_MODULE_ARRAY_H

#include "runtime/memory.h"
#include "store/array.h"
#include "store/value.h"

#define MOST_CPUS 256

struct array_env {
	struct sonde_store store;
	struct sonde_array array;
	struct sonde_caller callers[MOST_CPUS];
	void *cpu_blocks[MOST_CPUS];
	void *memory;
	u32 cpus;
};

static inline int array_env_refill(struct sonde_caller *caller, bool may_pause)
{
	return SONDE_FAULT_WORK;
}

static inline struct array_env *array_env_create(struct sonde_array_desc desc,
						 u32 cpus)
{
	static const struct sonde_budget_ops budget = { array_env_refill };
	struct array_env *env = sonde_alloc(sizeof(*env));
	size_t cpu_block = 0;

	desc.walks = 1;
	desc.lock = 0;
	env->memory = sonde_alloc(
		sonde_array_plan(&env->array, 7, &desc, &cpu_block));
	sonde_array_init(&env->array, env->memory);
	env->store.cpu_blocks = env->cpu_blocks;
	env->store.cpu_block_count = env->cpus = cpus;
	for (u32 i = 0; i < cpus; i++) {
		env->cpu_blocks[i] = sonde_alloc(cpu_block);
		env->callers[i].cpu_block = env->cpu_blocks[i];
		env->callers[i].store = &env->store;
		env->callers[i].budget = &budget;
	}
	return env;
}

static inline void array_env_destroy(struct array_env *env)
{
	for (u32 i = 0; i < env->cpus; i++)
		sonde_free(env->cpu_blocks[i]);
	sonde_free(env->memory);
	sonde_free(env);
}

/* With a fresh budget. */
static inline struct sonde_caller *array_env_caller(struct array_env *env,
						    u32 cpu)
{
	env->callers[cpu].work = SONDE_WORK;
	return &env->callers[cpu];
}

static inline struct sonde_caller *own(struct array_env *env, u32 cpu)
{
	struct sonde_caller *caller = array_env_caller(env, cpu);

	if (sonde_lock(caller, 0, 1))
		abort();
	return caller;
}

#endif
