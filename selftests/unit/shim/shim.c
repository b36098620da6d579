// SPDX-License-Identifier: GPL-2.0
#include "shim.h"
#include "runtime/memory.h"

struct task_struct shim_task = { 42, 41, "shim" };

/* Seeded by srandom(), so that a failure can be repeated. */
u64 get_random_u64(void)
{
	return (u64)random() << 33 ^ (u64)random() << 16 ^ random();
}

u64 ktime_get_mono_fast_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

/* Exactly the size that was asked for, so that ASan sees any excess. */
void *sonde_alloc(size_t bytes)
{
	void *memory;

	if (posix_memalign(&memory, 64, bytes))
		return NULL;
	return memset(memory, 0, bytes);
}

void sonde_free(const void *memory)
{
	free((void *)memory);
}
