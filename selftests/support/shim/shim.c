// SPDX-License-Identifier: GPL-2.0
#include "shim.h"
#include "runtime/memory.h"

/* For the module's own value. */
#undef SONDE_WORK
#include "store/lock.h"

/* In the middle of a rename, so its name lacks the NUL. */
struct task_struct shim_task = { 42, 41, "sixteen-letters!" };
long shim_budget = SONDE_WORK;
const long shim_full_budget = SONDE_WORK;
__thread u64 shim_effort;
long shim_blocks;
u64 shim_bytes;

/* What -fsanitize-coverage calls. */
#define COUNTER(name, ...)                                              \
	__attribute__((no_sanitize(                                     \
		"address",                                              \
		"undefined"))) void __sanitizer_cov_##name(__VA_ARGS__) \
	{                                                               \
		shim_effort++;                                          \
	}
#ifndef SHIM_FUZZING
COUNTER(trace_pc, void)
#endif
COUNTER(load1, const void *address)
COUNTER(load2, const void *address)
COUNTER(load4, const void *address)
COUNTER(load8, const void *address)
COUNTER(load16, const void *address)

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
	shim_blocks++;
	shim_bytes += bytes;
	return memset(memory, 0, bytes);
}

void sonde_free(const void *memory)
{
	shim_blocks -= !!memory;
	free((void *)memory);
}
